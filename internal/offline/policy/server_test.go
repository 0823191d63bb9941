package policy_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
)

const admissionAPI = "admissionregistration.k8s.io/v1"

// server is a real API server, on which no Kyverno runs.
type server struct {
	t            *testing.T
	kubectl, dir string
}

func (s server) try(stdin string, args ...string) error {
	cmd := exec.CommandContext(s.t.Context(), s.kubectl, args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), []string{"HOME=" + s.dir, "KUBECONFIG=" + filepath.Join(s.dir, "kubeconfig")}
	if out, err := cmd.CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(out)))
	}
	return nil
}

func (s server) create(text string, flags ...string) error {
	return s.try("---\n"+text, append([]string{"create", "-f", "-"}, flags...)...)
}

func (s server) apply(objects ...addon.Object) error {
	list, err := json.Marshal(addon.Object{"apiVersion": "v1", "kind": "List", "items": objects})
	must(s.t, err)
	return s.try(string(list), "apply", "--server-side", "--validate=strict", "-f", "-")
}

// awaitRefusal waits until the API server's admission has caught up.
func (s server) awaitRefusal(text, want string) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	for ; ; time.Sleep(200 * time.Millisecond) {
		if err := s.create(text, "--dry-run=server"); err != nil && strings.Contains(err.Error(), want) {
			return
		} else if ctx.Err() != nil {
			s.t.Fatalf("got %v, want %s", err, want)
		}
	}
}

// The CLI knows only creation, so the API server's own CEL engine judges the other requests.
func TestOnARealAPIServer(t *testing.T) {
	crds, tools := fixture.Upstream(t, "kyverno", "crds"), realServers(t)
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Dir: t.TempDir(), Tools: tools, Bare: true})
	must(t, err)
	defer func() { must(t, plane.Stop()) }()
	dir := writeFiles(t, map[string]string{"kubeconfig": string(plane.Kubeconfig())})
	step := func(name string, run func(*testing.T, server)) {
		if !t.Run(name, func(t *testing.T) { run(t, server{t, tools.Path("kubectl"), dir}) }) {
			t.FailNow()
		}
	}
	const settings = "policies: {registries: {allowed: [ghcr.io]}, labels: {required: [team]}, own: {shop: {path: own.yaml}}}"
	own := ownPolicy("mine", "", "services", "true")
	policies := policiesOf(t, production(), settings, own)
	finalized := func(name, kind string) string {
		return strings.Replace(workload(kind, "shop", bare), "name: web,", "name: "+name+", finalizers: [example.com/wait],", 1)
	}
	const unfinalize = `{"metadata": {"finalizers": null}}`

	step("the real CRD accepts every policy, strictly", func(t *testing.T, s server) {
		must(t, s.try("", "create", "-f", filepath.Join(crds, "validatingpolicies.policies.kyverno.io.yaml")))
		must(t, s.try("", "wait", "--for=condition=Established", "--timeout=3m", "crd", "--all"))
		must(t, s.apply(policies...))
		must(t, s.apply(policiesOf(t, addon.Cluster{}, settings, own)...))
		if err := s.apply(tree.Merge(policies[0], tree.Nest("spec.failurPolicy", "Fail"))); err == nil {
			t.Error("an unknown field passes")
		}
		var before []string
		for _, namespace := range []string{"shop", "kyverno", "argocd", "flux-system"} {
			before = append(before, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
		}
		for _, namespace := range []string{"shop", "kyverno", "argocd", "flux-system", "kube-system"} {
			before = append(before, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: "+namespace+"}}")
		}
		before = append(before, finalized("old", "Deployment"), finalized("old", "Pod"), finalized("older", "Pod"))
		must(t, s.create(strings.Join(before, "\n---\n")))
	})
	step("what was there before can be scaled and deleted, but not changed for the worse", func(t *testing.T, s server) {
		for _, p := range policies {
			must(t, s.apply(asNative(p)...))
		}
		s.awaitRefusal(workload("Deployment", "shop", bare), "above zero in these containers: app")
		s.awaitRefusal(pod(withImage("ghcr.io/a")), "other than latest")
		must(t, s.create(pod(good)))
		must(t, s.try("", "-n", "shop", "patch", "deployment", "old", "-p", `{"spec": {"replicas": 0}}`))
		must(t, s.try("", "-n", "shop", "patch", "pod", "old", "--type=merge", "-p", unfinalize))
		if err := s.try("", "-n", "shop", "set", "image", "deployment/old", "app=ghcr.io/a:2"); err == nil || !strings.Contains(err.Error(), "keelson-requests") {
			t.Errorf("a new image without requests gives %v", err)
		}
		debug := func(profile string) error {
			return s.try("", "-n", "shop", "debug", "web", "--image=ghcr.io/a:1", "--profile="+profile)
		}
		must(t, debug("general"))
		if err := debug("sysadmin"); err == nil || !strings.Contains(err.Error(), "keelson-privileged") {
			t.Errorf("a privileged ephemeral container gives %v", err)
		}
		must(t, s.try("", "-n", "shop", "delete", "deployment", "old", "--wait=false"))
		must(t, s.try("", "-n", "shop", "patch", "deployment", "old", "--type=merge", "-p", unfinalize))
		must(t, s.try("", "delete", "validatingadmissionpolicybindings", "--all"))
	})
	step("with Kyverno down, the cluster recovers", func(t *testing.T, s server) {
		dead := httptest.NewServer(http.NotFoundHandler()) // it speaks no TLS, so every call fails
		defer dead.Close()
		url := strings.Replace(dead.URL, "http:", "https:", 1)
		must(t, s.apply(asWebhooks(policiesOf(t, production(), "failClosed: true\n"+settings, own), url)))
		s.awaitRefusal(workload("Job", "shop", good+", restartPolicy: Never"), "failed calling webhook")
		for _, namespace := range []string{"kube-system", "kyverno", "argocd", "flux-system"} {
			must(t, s.create(workload("Pod", namespace, bare)))
		}
		must(t, s.create("{apiVersion: v1, kind: Node, metadata: {name: new}}"))
		must(t, s.try("", "-n", "shop", "delete", "pod", "older", "--wait=false"))
		must(t, s.try("", "-n", "shop", "patch", "pod", "older", "--type=merge", "-p", unfinalize))

		// By default, teams' pods start too. The last webhook shows when the others are in force.
		last := tree.Merge(policies[len(policies)-1], addon.Values{"metadata": addon.Values{"name": "last"}, "spec": addon.Values{"failurePolicy": "Fail"}})
		must(t, s.apply(asWebhooks(append(policies, last), url)))
		s.awaitRefusal("{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {ports: [{port: 80}]}}", "last.example.com")
		must(t, s.create(workload("Job", "shop", good+", restartPolicy: Never")))
	})
}

// asNative returns a policy as a ValidatingAdmissionPolicy, which has the same fields, and its binding.
func asNative(policy addon.Object) []addon.Object {
	spec := addon.Values{}
	for _, key := range []string{"matchConstraints", "matchConditions", "variables", "validations"} {
		spec[key] = tree.Get[any](policy, "spec", key)
	}
	name := tree.Get[string](policy, "metadata", "name")
	return []addon.Object{
		{"apiVersion": admissionAPI, "kind": "ValidatingAdmissionPolicy", "metadata": addon.Values{"name": name}, "spec": spec},
		{"apiVersion": admissionAPI, "kind": "ValidatingAdmissionPolicyBinding", "metadata": addon.Values{"name": name}, "spec": addon.Values{
			"policyName": name, "validationActions": tree.Get[any](policy, "spec", "validationActions"),
		}},
	}
}

// asWebhooks returns the webhooks that Kyverno 1.19 registers for policies with match conditions.
func asWebhooks(policies []addon.Object, url string) addon.Object {
	var webhooks []addon.Values
	for _, p := range policies {
		webhooks = append(webhooks, addon.Values{
			"name": tree.Get[string](p, "metadata", "name") + ".example.com", "clientConfig": addon.Values{"url": url},
			"admissionReviewVersions": []string{"v1"}, "sideEffects": "NoneOnDryRun",
			"failurePolicy":     tree.Get[any](p, "spec", "failurePolicy"),
			"matchConditions":   tree.Get[any](p, "spec", "matchConditions"),
			"namespaceSelector": tree.Get[any](p, "spec", "matchConstraints", "namespaceSelector"),
			"rules":             tree.Get[any](p, "spec", "matchConstraints", "resourceRules"),
		})
	}
	return addon.Object{"apiVersion": admissionAPI, "kind": "ValidatingWebhookConfiguration", "metadata": addon.Values{"name": "kyverno"}, "webhooks": webhooks}
}
