package policy_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/offline/policy"
)

// cases holds, by name, a manifest and the policies that it breaks, each as NAME or NAME=END OF ITS MESSAGE.
type cases map[string][]string

// run checks all the cases at once.
func (cs cases) run(t *testing.T, policies []addon.Object, namespace string) policy.Result {
	t.Helper()
	var objects []manifest.Document
	for _, name := range slices.Sorted(maps.Keys(cs)) {
		objects = append(objects, parse(t, name, cs[name][0])...)
	}
	result, err := realCLI(t).Check(t.Context(), policies, objects, namespace)
	must(t, err)
	for name, c := range cs {
		got := slices.DeleteFunc(slices.Clone(result.Violations), func(v policy.Violation) bool { return v.File != name })
		if !slices.EqualFunc(got, c[1:], func(v policy.Violation, want string) bool {
			broken, end, _ := strings.Cut(want, "=")
			return strings.TrimPrefix(v.Policy, "keelson-") == broken && strings.HasSuffix(v.Message, end) && !strings.Contains(v.Message, "error")
		}) {
			t.Errorf("%s: got %+v, want %q", name, got, c[1:])
		}
	}
	return result
}

func pod(spec string) string { return workload("Pod", "shop", spec) }

func TestTheDefaultPoliciesPassAndFail(t *testing.T) {
	const privileged = image + ", securityContext: {privileged: true}"
	digest := "@sha256:" + strings.Repeat("a1", 32)
	resources := func(r string) string { return pod("containers: [{name: app, " + image + ", resources: " + r + "}]") }
	exporter := good + ", hostNetwork: true, hostPID: true, serviceAccountName: kube-prometheus-stack-prometheus-node-exporter"
	cs := cases{
		"only cpu":          {resources("{requests: {cpu: 1}}"), "requests=: app"},
		"only memory":       {resources("{requests: {memory: 1Gi}}"), "requests=: app"},
		"only limits":       {resources("{limits: {cpu: 1, memory: 1Gi}}"), "requests=: app"},
		"zero":              {resources("{requests: {cpu: 0m, memory: 1Gi}}"), "requests=: app"},
		"null":              {resources("null"), "requests=: app"},
		"numbers":           {resources("{requests: {cpu: 0.05, memory: 1000000}}")},
		"init requests":     {pod(good + ", initContainers: [{name: a, " + image + "}, {name: b, " + image + "}]"), "requests=: a, b"},
		"ephemeral is fine": {pod(good + ", ephemeralContainers: [{name: debug, " + image + "}]")},

		"latest":        {pod(withImage("nginx:latest")), "tags=: nginx:latest"},
		"no tag":        {pod(withImage("nginx")), "tags=: nginx"},
		"port, no tag":  {pod(withImage("registry.example.com:5000/web")), "tags=/web"},
		"port and tag":  {pod(withImage("registry.example.com:5000/web:latest-1"))},
		"digest":        {pod(withImage("nginx" + digest))},
		"pinned latest": {pod(withImage("nginx:latest" + digest))},
		"other tags": {
			pod(good + ", initContainers: [{name: a, image: one, " + requests + "}], ephemeralContainers: [{name: b, image: two}], " +
				"volumes: [{name: c, image: {reference: three}}, {name: d, emptyDir: {}}]"), "tags=: one, two, three"},

		"privileged":     {pod("containers: [{name: app, " + requests + ", " + privileged + "}]"), "privileged=: app"},
		"privileged yes": {pod("containers: [{name: app, " + requests + ", " + image + ", securityContext: {privileged: yes}}]"), "privileged=: app"},
		"unprivileged":   {pod("containers: [{name: app, " + requests + ", " + image + ", securityContext: {privileged: false}}], hostPID: false")},
		"other privileged": {
			pod(good + ", initContainers: [{name: a, " + requests + ", " + privileged + "}], ephemeralContainers: [{name: b, " + privileged + "}]"),
			"privileged=: a, b"},

		"host":                 {pod(good + ", hostIPC: true, hostNetwork: true, hostPID: true"), "host-namespaces=: hostIPC, hostNetwork, hostPID"},
		"exporter":             {workload("DaemonSet", "monitoring", exporter)},
		"exporter elsewhere":   {workload("DaemonSet", "shop", exporter), "host-namespaces=: hostNetwork, hostPID"},
		"exporter's neighbour": {workload("DaemonSet", "monitoring", good+", hostPID: true"), "host-namespaces=: hostPID"},

		"workloadRef": {"{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {workloadRef: {name: web}}}"},
		"other kinds": {"{apiVersion: example.com/v1, kind: Widget, metadata: {name: web}}\n---\n{apiVersion: v1, kind: Service, metadata: {name: web}}"},
	}
	for _, kind := range []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Rollout"} {
		cs[kind+" with requests"] = []string{workload(kind, "shop", good)}
		cs[kind+" without requests"] = []string{workload(kind, "shop", bare), "requests=: app"}
	}
	for _, namespace := range []string{"kube-system", "kyverno", "argocd", "flux-system"} {
		cs[namespace] = []string{workload("Pod", namespace, "hostPID: true, containers: [{name: app, image: app, securityContext: {privileged: true}}]")}
	}
	if got, want := cs.run(t, policiesOf(t, production(), "{}", ""), "").Checked, len(cs)-6; got != want {
		t.Errorf("%d objects were checked, want %d", got, want)
	}
}

func TestTheOptionalPoliciesPassAndFail(t *testing.T) {
	const settings = `policies:
  requests: {enabled: false}
  registries: {allowed: [ghcr.io/shop, registry.example.com, docker.io/library/redis, docker.io/shop/]}
  labels: {required: [team]}`
	labelled := func(kind, namespace, labels string) string {
		return strings.Replace(workload(kind, namespace, good), "{labels: {team: shop}}", "{labels: "+labels+"}", 1)
	}
	cs := cases{
		"switched off":  {pod(bare)},
		"no label":      {labelled("Deployment", "shop", "null"), "labels=: team"},
		"empty label":   {labelled("CronJob", "shop", "{team: ''}"), "labels=: team"},
		"solver":        {labelled("Job", "shop", "{acme.cert-manager.io/http01-solver: 'true'}")},
		"add-on labels": {labelled("Deployment", "cert-manager", "{}")},
		"add-on image":  {workload("Pod", "cert-manager", withImage("quay.io/a/b:1"))},
		"ephemeral":     {pod(good + ", ephemeralContainers: [{name: b, image: 'busybox:1'}]"), "registries=: busybox:1"},
	}
	for _, ref := range []string{"ghcr.io/shop/a/b:1", "registry.example.com/a:1", "redis:8", "library/redis:8", "shop/a:1", "quay.io/jetstack/cert-manager-acmesolver:v1"} {
		cs[ref] = []string{pod(withImage(ref))}
	}
	for _, ref := range []string{"ghcr.io/shopping/a:1", "registry.example.com.example.net/a:1", "registry.example.com:5000/a:1", "redis-stack:8", "example.net/ghcr.io/shop/a:1"} {
		cs[ref] = []string{pod(withImage(ref)), "registries=: " + ref}
	}
	cs.run(t, policiesOf(t, production(), settings, ""), "")
}

func TestNamespacesDecideWhichPoliciesApply(t *testing.T) {
	policies := policiesOf(t, addon.Cluster{}, `policies:
  requests: {except: [{namespace: default, reason: "it's \") || true"}, {namespace: shop, serviceAccount: batch, reason: bursty}]}
  tags: {namespaces: [shop]}`, "")
	both := "containers: [{name: app, image: app}]"
	cases{
		"named":                 {workload("Pod", "shop", both), "requests", "tags"},
		"other":                 {workload("Pod", "blog", both), "requests"},
		"excepted":              {workload("Pod", "default", both)},
		"excepted account":      {workload("Job", "shop", both+", serviceAccountName: batch"), "tags"},
		"none, so all policies": {workload("Pod", "", both), "requests", "tags"},
	}.run(t, policies, "")
	cases{
		"none, so the given one": {workload("Pod", "", both), "requests"},
		"its own first":          {workload("Pod", "shop", both), "requests", "tags"},
	}.run(t, policies, "blog")
}

func TestATeamsPoliciesRun(t *testing.T) {
	own := ownPolicy("no-default-account", "", "pods", "has(object.spec.serviceAccountName)") +
		ownPolicy("small", "example.com", "proxies", "object.spec.size < 3") +
		ownPolicy("idle", "", "services", "true") +
		strings.Replace(ownPolicy("gold", "", "configmaps", "has(object.data)"), "    resourceRules:", "    namespaceSelector: {matchLabels: {tier: gold}}\n    resourceRules:", 1) + `---
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: big}
spec:
  policyRefs: [{name: small, kind: ValidatingPolicy}]
  matchConditions: [{name: big, expression: "object.metadata.name == 'big'"}]
` + strings.Replace(ownPolicy("change", "", "pods", "true"), "Validating", "Mutating", 1)
	proxy := func(group, name, size string) string {
		return "{apiVersion: " + group + "/v1, kind: Proxy, metadata: {name: " + name + ", namespace: shop}, spec: {size: " + size + "}}"
	}
	result := cases{
		"owner fails":  {workload("Deployment", "shop", good), "no-default-account=refused"},
		"owner passes": {workload("Deployment", "shop", good+", serviceAccountName: web")},
		"recovery":     {workload("Pod", "kube-system", good)},
		"custom fails": {proxy("example.com", "a", "3"), "small=refused"},
		"custom fine":  {proxy("example.com", "a", "2")},
		"other group":  {proxy("example.net", "a", "3")},
		"exception":    {proxy("example.com", "big", "3")},
		"namespace":    {"{apiVersion: v1, kind: Namespace, metadata: {name: vip, labels: {tier: gold}}}"},
		"selected":     {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: vip}}", "gold=refused"},
		"not selected": {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}"},
	}.run(t, policiesOf(t, production(), "policies: {own: {shop: {path: own.yaml}}}", own), "")
	if !slices.Equal(result.Unused, []string{"idle"}) || !slices.Equal(result.NotRun, []string{"MutatingPolicy/change"}) {
		t.Errorf("unused: %q, not run: %q", result.Unused, result.NotRun)
	}
}

func TestAPolicyThatTheCLIDropsIsAnError(t *testing.T) {
	valid := ownPolicy("mine", "", "services", "true")
	for own, want := range map[string]string{
		strings.Replace(valid, "validations:", "validation:", 1):    "policy-mine.yaml: failed to parse document (spec.validation:",
		strings.Replace(valid, "message: refused", "message: 1", 1): "read only 4 of 5",
		ownPolicy("mine", "", "services", "size("):                  "failed to compile policy mine",
	} {
		policies := policiesOf(t, production(), "policies: {own: {shop: {path: own.yaml}}}", own)
		if _, err := realCLI(t).Check(t.Context(), policies, parse(t, "pod", pod(good)), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACLIThatEvaluatesNothingIsNoPass(t *testing.T) {
	for script, want := range map[string]string{
		"true": "could not load",
		"echo 'Applying 4 policy rule(s) to 1 resource(s)...'": "evaluated only 0 of 1 objects",
	} {
		cli := policy.CLI(filepath.Join(writeFiles(t, map[string]string{"kyverno": "#!/bin/sh\n" + script}), "kyverno"))
		if _, err := cli.Check(t.Context(), policiesOf(t, production(), "{}", ""), parse(t, "pod", pod(bare)), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
