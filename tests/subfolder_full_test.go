//go:build full

package tests

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The names have characters that Git and Argo CD take, and that a careless step on the way would evaluate.
func TestAProjectInASubfolderOfItsRepository(t *testing.T) {
	const (
		folder   = "infra/größe [eks]"
		revision = "@acme/fix#1\"'`{$x}<&>@1.0.0"
		source   = `repo: "https://git.example.com/platform.git", revision: "@acme/fix#1\"'` + "`" + `{$x}<&>@1.0.0"`
	)
	p, pulls := newSandbox(t), &forge{}
	api := httptest.NewServer(pulls)
	t.Cleanup(api.Close)
	root := &project{t: t, dir: t.TempDir(), env: append(p.env, "GIT_CONFIG_GLOBAL="+os.DevNull)}
	root.write(".deploy/my web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	root.write(".deploy/my web/values.yaml", "{kind: Deployment, podAnnotations: {}, image: {repository: none, tag: none}}")
	root.write(".deploy/my web/templates/all.yaml", webChart)
	root.write("envs/dev/web.yaml", "from: root")
	root.write("envs/shop.yaml", "by: variable")
	root.write("envs/web-pr-7.yaml", "by: preview")
	root.runGit("init", "--quiet")
	root.commitAll()
	must(t, os.CopyFS(filepath.Join(root.dir, folder), os.DirFS(p.dir)))
	p.dir = filepath.Join(root.dir, folder)
	t.Cleanup(func() { p.ok("sandbox", "down") }) // while the folder is still there
	p.set("dev", "gitops: {"+source+"}", `clusters: {hub: {version: "1.35", delivery: argocd}}`, "addons: {cert-manager: {email: one@example.com}}",
		`teams: {shop: {repos: ["https://git.example.com/*"], namespaces: [shop]}}`,
		`apps: {web: {team: shop, type: helm, path: ".deploy/my web", valueFiles: ["/envs/dev/*.yaml", "../../envs/${ARGOCD_APP_NAMESPACE}.yaml"],
			previews: {gitlab: example/web, api: "`+api.URL+`", label: preview, pollSeconds: 2}}}`)

	p.step("without its path, up says which line to add", func(*testing.T) {
		p.startUp("dev").exits(1, "lacks the chart", `write path: "`+folder+`"`)
	})
	p.set("dev", "gitops: {"+source+`, path: "`+folder+`"}`)
	p.up("dev")
	hub := p.cluster("dev", "hub")
	p.step("add-ons' objects and applications arrive", func(t *testing.T) {
		if values := hub.values("shop", "web"); values["from"] != "root" || values["by"] != "variable" || issuerEmail(hub) != "one@example.com" {
			t.Errorf("web rendered with %v, and the issuer has %q", values, issuerEmail(hub))
		}
		for _, name := range []string{"dev.hub", "dev.hub.cert-manager.objects", "dev.hub.app.web"} {
			if got := hub.text(applications+name, "spec", "source", "targetRevision"); got != revision {
				t.Errorf("%s follows %q", name, got)
			}
		}
	})
	p.step("so does a preview, which is one row of the status", func(t *testing.T) {
		pulls.setHead(hub.text(applications+"dev.hub.app.web", "status", "sync", "revision"))
		eventually(t, "the preview runs", func() bool { return hub.has(deployment("web-pr-7", "web")) })
		if status := p.ok("status", "dev", "--sandbox"); strings.Count(status, "web#7") != 1 {
			t.Errorf("the status is\n%s", status)
		}
	})
}
