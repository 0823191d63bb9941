//go:build full

package tests

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/base/tree"
	definition "github.com/keelson-platform/keelson/internal/client/crds"
)

func TestTheExampleDatabaseWaitsForTheAddonThatArgoCDInstalls(t *testing.T) {
	p := newSandbox(t)
	p.env = append(p.env, withExamples+"=1")
	definitions := filepath.Join(fixture.Upstream(t), "external-secrets", "crds")
	p.set("dev", `clusters: {hub: {version: "1.35", delivery: argocd}}`, `addons: {external-secrets: {}}`,
		exampleDatabase)
	p.up("dev") // the kinds exist only once Argo CD has installed the add-on

	hub := p.cluster("dev", "hub")
	hub.againstRealCRD(definitions, "secretstores")
	wantDatabaseSecret(t, p, hub.againstRealCRD(definitions, "externalsecrets"))
	p.wantNoChanges("dev")
}

// againstRealCRD has the API server validate and default one of the database's objects by External Secrets' own CRD.
// That goes into another group, beside the stand-in's: Argo CD needs minutes of CPU for all of the chart's CRDs.
func (c cluster) againstRealCRD(dir, plural string) object {
	c.p.t.Helper()
	const group, other = "external-secrets.io", "real.external-secrets.io"
	content, err := os.ReadFile(filepath.Join(dir, plural+"."+group+".yaml"))
	must(c.p.t, err)
	var crd object
	must(c.p.t, yaml.Unmarshal(content, &crd))
	crd = tree.Merge(crd, object{"metadata": object{"name": plural + "." + other}, "spec": object{"group": other}})
	must(c.p.t, definition.Establish(c.p.t.Context(), c.client, []object{crd}))

	rest := "/v1/namespaces/orders/" + plural + "/database"
	deployed := c.get("/apis/" + group + rest)
	if deployed == nil {
		c.p.t.Fatalf("the cluster has no %s", rest)
	}
	c.apply("/apis/"+other+rest, object{"apiVersion": other + "/v1", "kind": deployed["kind"], "metadata": object{"name": "database"}, "spec": deployed["spec"]})
	return c.get("/apis/" + other + rest)
}
