package stacks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

const teamPolicy = `apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: mine
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  validations: [{expression: "true"}]
`

func withPolicies(settings string) string { return "addons: {kyverno: {policies: {" + settings + "}}}" }

func TestPoliciesAuditOutsideProductionAndDenyInIt(t *testing.T) {
	for _, tt := range []struct{ stack, settings, want string }{
		{"dev", "", "[Audit] Ignore"},
		{"stage", "failClosed: true,", "[Audit] Ignore"},
		{"prod", "", "[Deny] Ignore"},
		{"prod", "failClosed: true,", "[Deny] Fail"},
	} {
		p := newProject(t)
		p.write("policies/shop/mine.yaml", teamPolicy)
		s := p.valid(validDraft(tt.stack).with("addons: {kyverno: {"+tt.settings+" policies: {own: {shop: {path: ./policies/}}}}}",
			withCluster("shop", withPolicies("tags: {enabled: false}, requests: {action: Audit}"))))
		for cluster, want := range map[string]string{
			"hub":  "requests X, tags X, privileged X, host-namespaces X, mine X",
			"shop": "requests [Audit] Ignore, privileged X, host-namespaces X, mine X",
		} {
			var got []string
			for _, o := range addonOf(s, cluster, "kyverno").Objects {
				got = append(got, fmt.Sprint(strings.TrimPrefix(tree.Get[string](o, "metadata", "name"), "keelson-"), " ",
					tree.Get[any](o, "spec", "validationActions"), " ", tree.Get[any](o, "spec", "failurePolicy")))
			}
			if want = strings.ReplaceAll(want, "X", tt.want); strings.Join(got, ", ") != want {
				t.Errorf("%s %s %s: got %q, want %s", tt.stack, tt.settings, cluster, got, want)
			}
		}
	}
}

func TestPolicySettingsAreChecked(t *testing.T) {
	const at = "addons.kyverno.policies."
	checkEach(t, validDraft("dev"), [][2]string{
		{withPolicies("request: {}"), at + "request: unknown key…requests?"},
		{withPolicies("tags: {action: Enforce}"), at + "tags.action: …Audit, Deny"},
		{withPolicies(`tags: {namespaces: [shop, "a'b"]}`), at + "tags.namespaces[1]: …not a namespace"},
		{withPolicies("tags: {namespaces: [kube-system]}"), at + "tags.namespaces[0]: no policy applies"},
		{withPolicies("tags: {except: [{namespace: shop}]}"), at + "tags.except[0].reason: an exception needs its reason"},
		{withPolicies("registries: {enabled: true}"), at + "registries.allowed: …empty"},
		{withPolicies(`registries: {allowed: ["https://ghcr.io"]}`), at + "registries.allowed[0]: …not a registry"},
		{withPolicies("registries: {allowed: [{secure: AAA}]}"), at + "registries.allowed[0]: …cannot be a secret"},
		{withPolicies(`labels: {required: ['a"] || true']}`), at + "labels.required[0]: …not a Kubernetes label's key"},
		{withPolicies("own: {a: {}}"), at + "own.a.path: …not a path inside the project"},
		{withPolicies("own: {a: {path: ../policies}}"), at + "own.a.path: …not a path inside the project"},
		{withPolicies("own: {a: {path: /policies}}"), at + "own.a.path: …not a path inside the project"},
		{withPolicies("own: {a: {path: missing}}"), at + "own.a.path: cannot read missing"},
		{withPolicies("own: {a: {path: missing, enabled: false}}"), ""},
	})
}

func TestALinkCannotLeadAPolicyPathOutOfTheProject(t *testing.T) {
	p, outside := newProject(t), newProject(t)
	outside.write("mine.yaml", teamPolicy)
	p.write("policies/README.md", "")
	d := validDraft("dev").with(withPolicies("own: {a: {path: policies}}"))
	wantProblems(t, p.load(d), "addons.kyverno.policies.own.a.path: policies holds no policies")
	if err := os.Symlink(filepath.Join(outside.dir, "mine.yaml"), filepath.Join(p.dir, "policies", "mine.yaml")); err != nil {
		t.Fatal(err)
	}
	wantProblems(t, p.load(d), "addons.kyverno.policies.own.a.path: cannot read policies/mine.yaml")
}

func TestPoliciesThatWouldNotReachArgoCDAreRefused(t *testing.T) {
	p := newProject(t)
	p.write("mine.yaml", strings.Replace(teamPolicy, `"true"`, `"true", message: `+strings.Repeat("a", 200<<10), 1))
	wantProblems(t, p.load(validDraft("dev").with(withPolicies("own: {a: {path: mine.yaml}}"))), "addons.kyverno.policies.own: …the limit is 160")
}

func TestAProblemInAPolicyFileNamesItsLineAndKey(t *testing.T) {
	for _, tt := range []struct{ old, changed, want string }{
		{"policies.kyverno.io/v1", "kyverno.io/v1", "1: apiVersion: "},
		{"ValidatingPolicy", "ClusterPolicy", "2: kind: "},
		{"ValidatingPolicy", "NamespacedValidatingPolicy", "2: kind: policies arrive before applications"},
		{"name: mine", "name: keelson-tags", "4: metadata.name: names that start"},
		{"name: mine", "name: mine\n  namespace: shop", "5: metadata.namespace: "},
		{"name: mine", `name: "\0a\0"`, "4: this holds binary data"},
		{"name: mine", "name: mine\n    a: b", "5: not valid YAML"},
		{"resourceRules", "rules", "6: spec.matchConstraints.resourceRules: the policy applies to nothing"},
		{"[CREATE]", `["*"]`, "10: spec.matchConstraints.resourceRules.0.operations: a policy may not stand in the way of deletion"},
		{"[pods]", "[nodes/status]", "11: spec.matchConstraints.resourceRules.0.resources: a policy on nodes"},
		{"[pods]", `["*"]`, "11: spec.matchConstraints.resourceRules.0.resources: a policy on nodes"},
		{"spec:", "spec:\n  validationActions: [Deny]", "6: warning: spec.validationActions: has no effect"},
		{teamPolicy, teamPolicy + "---\n" + teamPolicy, "17: metadata.name: ValidatingPolicy mine is declared at mine.yaml:1 already"},
	} {
		p := newProject(t)
		p.write("mine.yaml", strings.Replace(teamPolicy, tt.old, tt.changed, 1))
		got := p.load(validDraft("dev").with(withPolicies("own: {a: {path: mine.yaml}}"))).Problems()
		if len(got) != 1 || !strings.HasPrefix(got[0].String(), "mine.yaml:"+tt.want) || got[0].Fix == "" {
			t.Errorf("got %q, want %s", got, tt.want)
		}
	}
}
