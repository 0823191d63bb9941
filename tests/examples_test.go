package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/examples"
	"github.com/keelson-platform/keelson/internal/base/tree"
	definition "github.com/keelson-platform/keelson/internal/client/crds"
	"github.com/keelson-platform/keelson/stacks"
)

const withExamples = "KEELSON_TEST_WITH_EXAMPLES"

// program is what the test binary runs as the keelson command.
func program() stacks.Program {
	if os.Getenv(withExamples) != "" {
		return examples.Program()
	}
	return stacks.New()
}

func TestTheCommandsSeeATeamsAdditions(t *testing.T) {
	p := newProject(t)
	content, err := os.ReadFile("../examples/Pulumi.dev.yaml")
	must(t, err)
	p.write("Pulumi.dev.yaml", string(content))
	p.start("check", "dev").exits(1, "keelson:addons.queue-operator: unknown add-on", "keelson:extensions.database: unknown extension")

	p.env = append(p.env, withExamples+"=1")
	p.ok("check", "dev")
	p.start("plan", "dev").exits(0, "aws:rds/instance:Instance", "queue-operator/objects")
	p.ok("render", "dev", "--out", "out")
	for file, text := range map[string]string{"extension-database.yaml": "refreshInterval: 5m", "queue-operator/objects.yaml": "replicas: 4"} {
		if rendered := p.read("out/clusters/shop/" + file); !strings.Contains(rendered, text) {
			t.Errorf("%s lacks %q:\n%s", file, text, rendered)
		}
	}
}

func TestTheExampleDatabaseComesUpWithItsSecret(t *testing.T) {
	p := newSandbox(t)
	p.env = append(p.env, withExamples+"=1")
	definitions := filepath.Join(upstream(t), "external-secrets", "crds")
	p.set("dev", `clusters: {hub: {version: "1.35", delivery: argocd}}`, `addons: {external-secrets: {}}`,
		`extensions: {database: {cluster: hub, namespace: orders}}`)
	p.up("dev") // the kinds exist only once Argo CD has installed the add-on

	hub := p.cluster("dev", "hub")
	hub.againstRealCRD(definitions, "secretstores")
	secret := hub.againstRealCRD(definitions, "externalsecrets")
	if tree.Get[string](secret, "spec", "target", "creationPolicy") != "Owner" {
		t.Fatalf("the real CRD has not given the ExternalSecret its defaults: %v", secret)
	}
	if got := tree.Get[string](secret, "spec", "refreshInterval"); got != "1m" {
		t.Errorf("its refresh interval is %q", got)
	}
	key := tree.Get[string](tree.Get[[]any](secret, "spec", "dataFrom")[0], "extract", "key")
	p.env = append(p.env, "KEY="+key)
	p.inShell("dev", `aws secretsmanager get-secret-value --secret-id "$KEY" --query SecretString --output text`).exits(0, `"password":`)

	policy := p.inShell("dev", `
		id=$(aws eks list-pod-identity-associations --cluster-name dev-hub --namespace external-secrets --query 'associations[0].associationId' --output text)
		role=$(aws eks describe-pod-identity-association --cluster-name dev-hub --association-id "$id" --query association.roleArn --output text)
		aws iam get-role-policy --role-name "${role##*/}" --policy-name database --query 'PolicyDocument.Statement[0]' --output json`)
	policy.exits(0, `"Allow"`, `"secretsmanager:GetSecretValue"`, `"`+key+`"`)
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
