package tests

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/stackfile"
)

func TestAPreviewThatCannotStartIsACommentToo(t *testing.T) {
	p := newOffline(t)
	if out := p.start("preview", "prod", "--markdown").exits(1); !strings.HasPrefix(out, "### Preview of `prod`\n\n**It failed**") || !strings.Contains(out, "keelson bootstrap prod") {
		t.Errorf("got\n%s", out)
	}
	p.start("preview", "prod", "--markdown", "--json").exits(1, "either --json or --markdown")
	p.start("preview", "prod", "--markdown", "--max-size", "10").exits(1, "must be 1000 or more")
	p.start("up", "prod", "--allow-delete", "shop").exits(1, "such as cluster/shop")
}

func TestAPullRequestIsPreviewedAndNotApplied(t *testing.T) {
	const previewer = "arn:aws:iam::" + account + ":role/keelson-dev-preview"
	p := newSandbox(t)
	addons := func(note string) string {
		return `addons: {metrics-server: {values: {note: "` + note + `"}},
	argo-cd: {values: {note: "` + note + `", token: {secure: "v1:cipher"}}, repositories: {git: {url: "https://git.example.com/` + note + `", password: {secure: "v1:cipher"}}}}}`
	}
	p.set("dev", `ci: {github: example/platform}`, `dns: {zone: dev.example.com, certificate: false}`, addons("first"))
	p.up("dev")
	hub := p.cluster("dev", "hub")
	if hub.values("argocd", "argo-cd")["token"] != stackfile.Placeholder {
		t.Fatal("the secret has not reached the release")
	}
	p.set("dev", `dns: {}`, addons("second"))

	p.step("the preview role sees the change, and its comment no secret", func(t *testing.T) {
		out := p.ok("preview", "dev", "--sandbox", "--markdown", "--as", previewer)
		t.Log(out)
		rest := out
		for _, want := range []string{
			"### Preview of `dev`", "--allow-delete zone", "#### Delete", "- dns (aws:route53/zone:Zone)", "#### Update",
			"~ hub/argo-cd/objects/Secret", "[secret]", "~ hub/argo-cd/release", "[secret]", "~ hub/metrics-server/release", `values.note: "first"`, `values.note: "second"`,
		} {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%q is missing or out of order", want)
			}
		}
		if strings.Contains(out, stackfile.Placeholder) || strings.Contains(out, "git.example.com/second") {
			t.Error("it shows a secret, or a Secret's data")
		}
	})
	p.step("the cluster lets it read Secrets, and write nothing", func(*testing.T) {
		p.inShell("dev", `eval "$(keelson sandbox env dev --as `+previewer+`)"
			aws eks update-kubeconfig --name dev-hub --kubeconfig as-previewer
			export KUBECONFIG=as-previewer
			kubectl get secrets --all-namespaces --selector owner=helm
			! kubectl --namespace kube-system create secret generic sh.helm.release.v1.metrics-server.v2
			! kubectl --namespace kube-system patch configmap metrics-server-values --patch '{"data": {"values.json": "{}"}}'`).
			exits(0, "sh.helm.release.v1.metrics-server.v1", `cannot create resource "secrets"`, `cannot patch resource "configmaps"`)
	})
	p.step("a refused preview is a comment too", func(t *testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.34"}}`)
		if out := p.start("preview", "dev", "--sandbox", "--markdown", "--as", previewer).exits(1); !strings.Contains(out, "would be a downgrade") {
			t.Errorf("got\n%s", out)
		}
		p.set("dev", `clusters: {hub: {version: "1.35"}}`)
	})
	p.step("up deletes only what is named", func(t *testing.T) {
		p.startUp("dev", "--as", previewer, "--allow-delete", "zone").exits(1, "not among the admins")
		p.set("dev", `hub: {cluster: next}`, `clusters: {next: {version: "1.35"}}`, `network: {cidr: 10.20.0.0/16, zones: [us-east-1a, us-east-1b]}`)
		p.startUp("dev", "--yes", "--allow-delete", "zone").exits(1, "this would delete cluster/hub, replace vpc", "--allow-delete cluster/hub,vpc,zone")
		if note := hub.values("kube-system", "metrics-server")["note"]; note != "first" {
			t.Errorf("the release has %v", note)
		}
		p.set("dev", `hub: {cluster: hub}`, `clusters: {hub: {version: "1.35"}}`, `network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}`)
		p.startUp("dev", "--allow-delete", "zone").exits(0, "aws:route53:Zone dns deleted")
	})
}
