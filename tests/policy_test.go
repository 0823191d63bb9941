package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/offline/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

const deploymentWithoutRequests = `# The shop.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: app
          image: ghcr.io/shop/web:1.0
`

func TestCheckRunsTheStacksPoliciesOnManifests(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Kyverno's CLI")
	}
	kyverno, err := toolchain.EnsureKyverno(t.Context(), t.Output())
	must(t, err)
	p := newProject(t)
	dir := filepath.Join(p.dir, "manifests")
	check := func(flags ...string) *run {
		return p.start(append([]string{"check", "dev", "--manifests", dir}, flags...)...)
	}
	p.write("manifests/shop/web.yaml", deploymentWithoutRequests)

	p.env = append(p.env, "PATH="+t.TempDir())
	p.set("dev")
	check().exits(1, "there are no policies to run")
	p.set("dev", "addons: {kyverno: {}}",
		`clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}, lab: {version: "1.35", addons: {kyverno: {policies: {requests: {enabled: false}}}}}}`)
	check().exits(1, "brew install kyverno")
	check("--cluster", "shp").exits(1, "did you mean shop?")
	check("--manifests", "").exits(1, "--manifests needs a file")

	p.env = append(p.env, "PATH="+filepath.Dir(kyverno)+string(os.PathListSeparator)+os.Getenv("PATH"))
	failed := check()
	failed.exits(1)
	for _, want := range []string{
		"shop/web.yaml:2: Deployment web: keelson-requests: set resources.requests.cpu",
		"hub, shop: objects checked: 1 of 1, violations: 1.", "lab: objects checked: 1 of 1, violations: 0.",
	} {
		if !strings.Contains(failed.stdout.String(), want) {
			t.Errorf("%q is not in\n%s", want, &failed.stdout)
		}
	}
	failed = check("--json", "--cluster", "shop")
	failed.exits(1)
	report := decode[struct {
		OK        bool
		Manifests struct{ Results []policy.Result }
	}](t, failed.stdout.String())
	if results := report.Manifests.Results; report.OK || len(results) != 1 || len(results[0].Violations) != 1 {
		t.Errorf("got %+v", report)
	}
	check("--cluster", "shop", "--namespace", "kube-system").exits(1, "nothing was checked")

	p.write("manifests/shop/web.yaml", deploymentWithoutRequests+"          resources: {requests: {cpu: 100m, memory: 64Mi}}\n")
	check("--cluster", "shop").exits(0)
}
