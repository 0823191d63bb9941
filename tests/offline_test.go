package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/stacks"
)

// newOffline gives commands no program to run: neither Pulumi nor the AWS CLI.
func newOffline(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.env = append(p.env, "PATH="+t.TempDir())
	return p
}

func TestShippedStacksHaveNoProblems(t *testing.T) {
	p := newOffline(t)
	for _, stack := range []string{"dev", "stage", "prod"} {
		p.start("check", stack, "--json").exits(0, `"ok": true`)
		p.start("plan", stack).exits(0, "wave 0")
		first := p.ok("plan", stack, "--json")
		for range 8 {
			if p.ok("plan", stack, "--json") != first {
				t.Fatalf("two plans of %s differ", stack)
			}
		}
	}
}

func TestCheckReportsEveryProblemAndOtherCommandsRefuse(t *testing.T) {
	p := newOffline(t)
	p.set("dev", `clusters: {hub: {version: 1.40}}`, `addons: {cert-manger: {}}`)
	problems := decode[struct{ Problems []stacks.Problem }](t, p.start("check", "dev", "--json").exits(1)).Problems
	if len(problems) != 2 || problems[0].Line == 0 || !strings.Contains(problems[0].Fix, "cert-manager") || problems[1].Key != "keelson:clusters.hub.version" {
		t.Errorf("got %+v", problems)
	}
	for _, command := range []string{"check", "plan", "graph", "env", "preview", "up", "destroy", "bootstrap"} {
		if out := p.start(command, "dev").exits(1, "Pulumi.dev.yaml:", "did you mean cert-manager?"); out != "" {
			t.Errorf("%s printed a result: %s", command, out)
		}
	}
	p.start("check", "prd").exits(1, "did you mean prod?")
	p.start("-C", t.TempDir(), "check", "dev").exits(1, "has no stack files")
	p.start("sandbox", "dwon").exits(1, "dwon")
}

func TestCommandsOnAWSWantRealValuesAndABootstrappedStack(t *testing.T) {
	p := newOffline(t)
	for _, command := range []string{"bootstrap", "preview", "up"} {
		p.start(command, "prod").exits(1, "keelson:account: 333333333333 is an example's", "keelson:backend: ", "keelson:access.publicCidrs[0]: EKS refuses",
			"keelson:ci.github: ", "keelson:dns.zone: ", "keelson:gitops.repo: ", "keelson:addons.cert-manager.email: ")
	}
	p.start("check", "prod").exits(0, "prod is in order", "warning: keelson:access.publicCidrs[0]", "only in the sandbox")
	p.start("destroy", "prod", "--yes").exits(1, "run `keelson bootstrap prod`")
	p.start("status", "prod", "--sandbox").exits(1, "the sandbox is not running")
	p.start("env", "prod").exits(0, "export PULUMI_BACKEND_URL='s3://example-keelson-prod'\n", "export PULUMI_STACK='prod'\n")
}

func TestPlanTurnsEveryEdgeIntoADependency(t *testing.T) {
	p := newOffline(t)
	p.set("dev", wholeCatalogue, `dns: {zone: dev.example.com, delegated: true}`)
	planned := decode[plan.Plan](t, p.ok("plan", "dev", "--json"))
	needs := func(name, needed string) bool {
		return slices.ContainsFunc(planned.Resources, func(r plan.Resource) bool {
			return strings.HasPrefix(r.Name, name) && slices.ContainsFunc(r.DependsOn, func(urn string) bool { return strings.HasSuffix(urn, "::"+needed) })
		})
	}
	stack, err := stacks.New().Load(p.dir, "dev")
	must(t, err)
	for _, step := range stack.Clusters[0].Helm.Steps {
		if !slices.Contains(planned.Clusters["hub"].Waves[step.Wave], step.String()) {
			t.Errorf("%s is not in wave %d", step, step.Wave)
		}
		for _, needed := range step.Needs {
			if !needs("hub/"+step.String(), "hub/"+needed.String()) {
				t.Errorf("%s does not depend on %s", step, needed)
			}
		}
	}
	if !needs("hub/cert-manager/release", "hub/kube-prometheus-stack/crds") || needs("hub/cert-manager/release", "hub/kube-prometheus-stack/release") {
		t.Error("cert-manager must wait for Prometheus's CRDs, and not for its pods")
	}
}

func TestGraphDrawsEdges(t *testing.T) {
	p := newOffline(t)
	p.set("dev", `clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}}`, `addons: {cert-manager: {}}`)
	p.start("graph", "dev", "--cluster", "shop").exits(0, "flowchart LR", `s0["cert-manager/release"]`, `s1["cert-manager/objects"]`, "s0 --> s1")
	p.start("graph", "dev", "--cluster", "shop", "--format", "dot").exits(0, "digraph", `label="wave 1"`, "s0 -> s1")
	p.start("graph", "dev", "--cluster", "shpo").exits(1, "did you mean shop?")
}

func TestRenderWritesValuesAndObjectsWithoutSecrets(t *testing.T) {
	p := newOffline(t)
	p.set("dev", `clusters: {hub: {version: "1.35"}, shop: {version: "1.35", addons: {cert-manager: {values: {replicaCount: 0, affinity: null}}}}}`,
		`addons: {cert-manager: {}, kyverno: {}, argo-cd: {repositories: {git: {url: "https://git.example.com/", password: {secure: "v1:cipher"}}}}}`)
	p.ok("render", "dev", "--out", "out")
	values := yamlDocuments(t, p.read("out/clusters/shop/cert-manager/values.yaml"))[0]
	if affinity, kept := values["affinity"]; values["replicaCount"] != 0 || !kept || affinity != nil {
		t.Errorf("shop's values are %v", values)
	}
	if issuers := yamlDocuments(t, p.read("out/clusters/hub/cert-manager/objects.yaml")); len(issuers) != 2 || issuers[0]["kind"] != "ClusterIssuer" {
		t.Errorf("the hub's objects are %v", issuers)
	}
	if set := yamlDocuments(t, p.read("out/argocd/applicationset-dev.infra-charts.yaml"))[0]; tree.Get[[]any](set, "spec", "generators") == nil {
		t.Errorf("the ApplicationSet is %v", set)
	}
	if secret := p.read("out/clusters/hub/argo-cd/objects.yaml"); !strings.Contains(secret, "password: (secret keelson:addons.argo-cd") {
		t.Errorf("the credential is rendered as %s", secret)
	}

	p.set("dev", `addons: {cert-manager: {}}`)
	p.ok("render", "dev", "--out", "out")
	if _, err := os.Stat(filepath.Join(p.dir, "out/clusters/shop/kyverno")); err == nil {
		t.Error("a removed add-on's files are left")
	}
	p.write("clusters/mine.yaml", "mine")
	p.start("render", "dev", "--out", ".").exits(1, "keelson render did not write it")
	p.read("clusters/mine.yaml")
}

func TestChartsPullTakesEveryChartFromTheMirror(t *testing.T) {
	p := newSandbox(t)
	p.inShell("stage", `KEELSON_CHARTS=pulled keelson charts pull stage; KEELSON_CHARTS=pulled keelson charts pull stage; ls pulled`).
		exits(0, "pulled  cert-manager v1.21.1", "present cert-manager v1.21.1", "external-dns-1.21.1.tgz")
	p.start("charts", "pull").exits(1, "set KEELSON_CHARTS")
}
