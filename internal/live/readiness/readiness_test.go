package readiness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	clusters "github.com/keelson-platform/keelson/components/cluster"
	machine "github.com/keelson-platform/keelson/components/node"
	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/stacks"
)

// world holds made-up answers: AWS's by a pattern of the call and its input, and the API server's by path.
type world map[string]string

func plane(version string) string {
	return `{"cluster": {"version": "` + version + `", "status": "ACTIVE", "resourcesVpcConfig": {"subnetIds": ["a", "b"]}}}`
}

func nodeGroup(version, more string) string {
	return `{"nodegroup": {"nodegroupName": "main-0d6e4079-1", "status": "ACTIVE", "version": "` + version + `", "subnets": ["a", "b"],
		"instanceTypes": ["m5.large"], "scalingConfig": {"desiredSize": 30}` + more + `}}`
}

func items(objects ...string) string {
	return `{"kind": "List", "items": [` + strings.ReplaceAll(strings.Join(objects, ","), `{"metadata"`, `{"apiVersion": "v1", "kind": "Object", "metadata"`) + `]}`
}

func shop() *stacks.Cluster {
	return &stacks.Cluster{Key: "shop", FileKey: "shop", Name: "dev-shop", NodeGroups: map[string]clusters.NodeGroup{"main": {}}}
}

// examine makes one check of a cluster that goes from 1.34 to 1.35, unless the world says otherwise.
func (w world) examine(t *testing.T, name string, c *stacks.Cluster) *Report {
	for call, answer := range (world{"eks describe-cluster": plane("1.34"), "eks list-nodegroups": `{"nodegroups": ["main-0d6e4079-1"]}`, "eks describe-nodegroup": nodeGroup("1.34", "")}) {
		if w[call] == "" {
			w[call] = answer
		}
	}
	req := Request{Stack: &stacks.Stack{Clusters: []*stacks.Cluster{c}}, To: map[string]eksversion.Version{c.Key: 35}}
	s := newSurvey(t.Context(), req, func(_ context.Context, _, operation string, in awscli.Input, out any) error {
		for pattern, answer := range w {
			if !regexp.MustCompile("^" + pattern + `\b`).MatchString(fmt.Sprint(operation, " ", in)) {
				continue
			}
			if !strings.HasPrefix(answer, "{") {
				return &awscli.Error{Operation: operation, Code: answer, Message: answer}
			}
			return json.Unmarshal([]byte(answer), out)
		}
		return json.Unmarshal([]byte("{}"), out)
	})
	client := kubetest.Serve(t, func(answer http.ResponseWriter, r *http.Request) {
		switch text := w[r.URL.Path]; {
		case text == "forbidden":
			answer.WriteHeader(http.StatusForbidden)
		case text == "" && strings.HasSuffix(r.URL.Path, "s"):
			_, _ = answer.Write([]byte(items()))
		case text == "":
			answer.WriteHeader(http.StatusNotFound)
		default:
			_, _ = answer.Write([]byte(text))
		}
	})
	s.connect = func(string) (*kube.Client, error) { return client, nil }
	return s.examine(t.Context(), func(_ *stacks.Cluster, k check) bool { return k.name == name })[0]
}

func linesOf(results ...*Result) string {
	var lines []string
	for _, r := range results {
		for _, f := range r.Findings {
			lines = append(lines, fmt.Sprintf("%s %s: %s (%s)", f.Status, f.Object, f.Message, f.Fix))
		}
	}
	return strings.Join(lines, "\n")
}

// wantLines takes a pattern for the start of each line.
func wantLines(t *testing.T, got string, patterns ...string) {
	t.Helper()
	whole := "^$"
	if len(patterns) > 0 {
		whole = "^" + strings.Join(patterns, ".*\n") + ".*$"
	}
	if !regexp.MustCompile(whole).MatchString(got) {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(patterns, "\n"))
	}
}

func TestChecks(t *testing.T) {
	const nodes, budgets = "/api/v1/nodes", "/apis/policy/v1/poddisruptionbudgets"
	nodeOf := func(version, labels string) string {
		return `{"metadata": {"name": "n", "labels": {` + labels + `}}, "status": {"nodeInfo": {"kubeletVersion": "v` + version + `.1-eks-1"}}}`
	}
	budgetOf := func(name, spec, status string) string {
		return `{"metadata": {"name": "` + name + `", "namespace": "web"}, "spec": {` + spec + `}, "status": {` + status + `}}`
	}
	tight, inGroup := budgetOf("tight", `"selector": {}`, `"currentHealthy": 1, "desiredHealthy": 1`), nodeOf("1.34", `"`+groupLabel+`": "main-0d6e4079-1"`)
	drain := func(node, ready, meta string, all ...string) world {
		return world{nodes: items(node), budgets: items(all...), "/api/v1/pods": items(`{"metadata": {"name": "p", "namespace": "web"` + meta +
			`}, "spec": {"nodeName": "n"}, "status": {"conditions": [{"type": "Ready", "status": "` + ready + `"}]}}`)}
	}
	with := func(w world, key, answer string) world { w[key] = answer; return w }
	subnets := func(a, b int) string {
		return fmt.Sprintf(`{"Subnets": [{"SubnetId": "a", "AvailabilityZone": "1", "AvailableIpAddressCount": %d},
			{"SubnetId": "b", "AvailabilityZone": "2", "AvailableIpAddressCount": %d}]}`, a, b)
	}
	offers := func(installed, now, then string) world {
		list := func(versions string) string {
			return `{"addons": [{"addonVersions": [{"addonVersion": "` + strings.ReplaceAll(versions, " ", `"}, {"addonVersion": "`) + `"}]}]}`
		}
		return world{
			"eks list-addons": `{"addons": ["adot"]}`, "eks describe-addon map": `{"addon": {"addonName": "adot", "addonVersion": "` + installed + `"}}`,
			"eks describe-addon-versions .*1.34": list(now), "eks describe-addon-versions .*1.35": list(then),
		}
	}
	insightOf := func(name, category, version, status string) string {
		return fmt.Sprintf(`{"id": %q, "name": %[1]q, "category": %q, "kubernetesVersion": %q, "insightStatus": {"status": %q}}`, name, category, version, status)
	}
	setGroup := func(g clusters.NodeGroup) func(*stacks.Cluster) {
		return func(c *stacks.Cluster) { c.NodeGroups["main"] = g }
	}

	for _, c := range []struct {
		name, check string
		world       world
		edit        func(*stacks.Cluster)
		want        []string
	}{
		{"a denied call", "health", world{"eks list-addons": "AccessDeniedException"}, nil, []string{"unknown cluster dev-shop: not checked: .*AccessDenied"}},
		{"a cluster that cannot be described", "nodes", world{"eks describe-cluster": "AccessDeniedException"}, nil, []string{"unknown"}},
		{"a cluster to come", "nodes", world{"eks describe-cluster": "ResourceNotFoundException"}, nil, nil},
		{"a missing existing cluster", "nodes", world{"eks describe-cluster": "ResourceNotFoundException"}, func(c *stacks.Cluster) { c.Existing = "x" }, []string{"unknown"}},
		{"a denied list", "disruption-budgets", world{budgets: "forbidden"}, nil, []string{"unknown"}},
		{"an update under way", "health", world{"eks describe-cluster": strings.Replace(plane("1.34"), "ACTIVE", "UPDATING", 1)}, nil, []string{"blocker cluster dev-shop: is UPDATING"}},
		{"a sick add-on after the control plane", "health", with(offers("v1", "", ""), "eks describe-cluster", plane("1.35")), nil, []string{"warning EKS add-on adot"}},

		{"a tight budget", "disruption-budgets", drain(inGroup, "True", "", tight), nil, []string{"blocker PodDisruptionBudget web/tight"}},
		{"a loose one", "disruption-budgets", drain(inGroup, "True", "", budgetOf("b", `"selector": {}`, `"disruptionsAllowed": 1`)), nil, nil},
		{"one without a selector", "disruption-budgets", drain(inGroup, "True", "", budgetOf("b", "", "")), nil, nil},
		{"two for a pod", "disruption-budgets", drain(inGroup, "True", "", tight, budgetOf("b", `"selector": {}`, "")), nil, []string{"blocker .*web/tight, web/b: select the same"}},
		{"a spare pod that is not ready", "disruption-budgets", drain(inGroup, "False", "", tight), nil, nil},
		{"a needed one", "disruption-budgets", drain(inGroup, "False", "", budgetOf("b", `"selector": {}`, `"desiredHealthy": 1`)), nil, []string{"blocker"}},
		{"one that may always go", "disruption-budgets", drain(inGroup, "False", "", budgetOf("b", `"selector": {}, "unhealthyPodEvictionPolicy": "AlwaysAllow"`, `"desiredHealthy": 1`)), nil, nil},
		{"a DaemonSet's", "disruption-budgets", drain(inGroup, "True", `, "ownerReferences": [{"kind": "DaemonSet", "controller": true}]`, tight), nil, nil},
		{"a forced group", "disruption-budgets", drain(inGroup, "True", "", tight), setGroup(clusters.NodeGroup{Update: clusters.Update{Force: true}}), []string{"warning"}},
		{"a group held back", "disruption-budgets", drain(inGroup, "True", "", tight), setGroup(clusters.NodeGroup{Version: "1.34"}), []string{"warning"}},
		{"a group with its own image", "disruption-budgets", with(drain(inGroup, "True", "", tight), "eks describe-nodegroup", nodeGroup("1.34", `, "amiType": "CUSTOM"`)),
			setGroup(clusters.NodeGroup{Spec: machine.Spec{AMI: "ami-1"}}), []string{"blocker"}},
		{"a self-managed node", "disruption-budgets", drain(nodeOf("1.34", ""), "True", "", tight), nil, []string{"warning"}},
		{"Fargate", "disruption-budgets", drain(nodeOf("1.34", `"`+computeLabel+`": "fargate"`), "True", "", tight), nil, []string{"warning"}},
		{"Karpenter", "disruption-budgets", drain(nodeOf("1.34", `"`+poolLabel+`": "p"`), "True", `, "annotations": {"karpenter.sh/do-not-disrupt": "true"}`, tight), nil,
			[]string{"blocker PodDisruptionBudget", "warning Pod web/p"}},
		{"an upgrade that was cut off", "disruption-budgets", with(drain(inGroup, "True", "", tight), "eks describe-cluster", plane("1.35")), nil, []string{"blocker"}},
		{"one that is over", "disruption-budgets", with(with(drain(inGroup, "True", "", tight), "eks describe-cluster", plane("1.35")), "eks describe-nodegroup", nodeGroup("1.35", "")), nil, nil},

		{"skew", "nodes", world{nodes: items(inGroup, nodeOf("1.31", `"`+computeLabel+`": "fargate"`), nodeOf("1.32", `"`+poolLabel+`": "p"`), nodeOf("1.32", `"`+poolLabel+`": "p"`))}, nil,
			[]string{"blocker Fargate node n: runs 1.31.*restart its pod", "warning a node of Karpenter's pool p: runs 1.32"}},
		{"Amazon Linux 2", "nodes", world{"eks describe-nodegroup": nodeGroup("1.32", `, "amiType": "AL2_x86_64"`)}, nil,
			[]string{"blocker node group main-0d6e4079-1: runs Amazon Linux 2", "warning node group main-0d6e4079-1: runs 1.32"}},
		{"no kube-proxy", "kube-proxy", world{}, nil, nil},

		{"room", "addresses", world{"ec2 describe-subnets": subnets(60, 60)}, nil, nil},
		{"no room for pods", "addresses", world{"ec2 describe-subnets": subnets(59, 60)}, nil, []string{"warning subnet a: has 59 addresses free.* up to 60"}},
		{"no room for a third of the nodes", "addresses", world{"ec2 describe-subnets": subnets(5, 999),
			"eks describe-nodegroup": nodeGroup("1.34", `, "updateConfig": {"maxUnavailablePercentage": 40}`)}, nil, []string{"warning subnet a: .* up to 180"}},
		{"no room for one node", "addresses", world{"ec2 describe-subnets": subnets(0, 999)}, nil, []string{"blocker subnet a: .* need 1", "blocker the control plane"}},
		{"pods in subnets of their own", "addresses", world{
			`ec2 describe-subnets .*\[a b`: subnets(5, 5), "/apis/crd.k8s.amazonaws.com/v1alpha1/eniconfigs": items(`{"metadata": {}, "spec": {"subnet": "p"}}`),
			`ec2 describe-subnets .*\[p`: `{"Subnets": [{"SubnetId": "p", "AvailabilityZone": "1", "AvailableIpAddressCount": 0}]}`,
		}, nil, []string{"blocker subnet p", "warning subnet b"}},

		{"an add-on that suits both", "eks-addons", offers("v2", "v2 v1", "v3 v2"), nil, nil},
		{"one to update first", "eks-addons", offers("v1", "v2 v1", "v3 v2"), nil, []string{"blocker EKS add-on adot: runs v1.*update it to v2 first"}},
		{"one that can only follow", "eks-addons", offers("v1", "v1", "v3"), nil, []string{"warning .*update it to v3 right after"}},
		{"one that up updates", "eks-addons", offers("v1", "v2 v1", "v3 v2"), func(c *stacks.Cluster) { c.EKSAddonSpecs = map[string]clusters.Addon{"adot": {}} }, nil},

		{"no insights", "insights", world{}, nil, []string{"warning .*not checked"}},
		{"insights", "insights", world{
			"eks list-insights": `{"insights": [` + strings.Join([]string{
				insightOf("apis", "UPGRADE_READINESS", "1.35", "ERROR"), insightOf("later", "UPGRADE_READINESS", "1.36", "WARNING"),
				insightOf("hybrid", "MISCONFIGURATION", "", "ERROR"), insightOf("back", "ROLLBACK_READINESS", "1.33", "ERROR"),
			}, ",") + `]}`,
			"eks describe-insight .*apis": `{"insight": {"recommendation": "Move on.", "categorySpecificSummary": {"deprecationDetails": [{"usage": "/apis/x", "clientStats": [{"userAgent": "old"}]}]}}}`,
		}, nil, []string{`blocker insight apis: .*\(old calls /apis/x\) \(Move on`, "warning insight hybrid"}},

		{"workloads", "workloads", world{
			"/apis/apps/v1/statefulsets": items(`{"metadata": {"name": "db"}, "spec": {"replicas": 3, "template": {"spec": {"terminationGracePeriodSeconds": 0}}}}`),
			"/apis/apps/v1/replicasets":  items(`{"metadata": {"ownerReferences": [{"kind": "Deployment", "controller": true}]}, "spec": {"replicas": 1}}`),
			"/apis/apps/v1/daemonsets":   items(`{"metadata": {"name": "in"}, "spec": {"template": {"spec": {"containers": [{"image": "registry.k8s.io/ingress-nginx/controller:v1"}]}}}}`),
		}, nil, []string{"warning DaemonSet in: has the retired", "warning StatefulSet db: has no disruption budget, nothing that keeps its pods apart, no readiness probe, no minReadySeconds, no time"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := shop()
			if c.edit != nil {
				c.edit(spec)
			}
			wantLines(t, linesOf(c.world.examine(t, c.check, spec).Checks...), c.want...)
		})
	}
}

func TestOnlyAnAPIThatThisUpgradeRemovesBlocks(t *testing.T) {
	object := func(apiVersion, kind string) map[string]any {
		return map[string]any{"apiVersion": apiVersion, "kind": kind}
	}
	r := &Result{Status: OK}
	(&cluster{running: 31, to: 32}).judgeManifest(r, "release", []map[string]any{
		object("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema"), object("policy/v1beta1", "PodDisruptionBudget"),
		object("storage.k8s.io/v1beta1", "VolumeAttributesClass"), object("rbac.authorization.k8s.io/v1beta1", "Binding"), object("apps/v1", "Deployment"),
	}, "use %s", true)
	wantLines(t, linesOf(r), "blocker .*FlowSchema.*1.32 removes .use flowcontrol.apiserver.k8s.io/v1.", "warning .*PodDisruptionBudget.*1.25")
}

func TestClustersThatFitOnlyOneAtATimeAreWarnedOf(t *testing.T) {
	needing := func(amounts ...int) *Result {
		r := &Result{Status: OK}
		for _, n := range amounts {
			r.claims = append(r.claims, claim{"quota", "vCPUs", n, n, 10, func(more int) string { return fmt.Sprint("get ", more) }})
		}
		return r
	}
	small, large := needing(8), needing(6, 6)
	judgeClaims([]*Report{{Checks: []*Result{small}}, {Checks: []*Result{large}}})
	wantLines(t, linesOf(small, large), "warning .* up to 20 .upgrade fewer clusters at once, or get 10", "blocker .* need 12 .*get 2")
}

func TestOnlyClustersWhoseVersionRisesAreChecked(t *testing.T) {
	stack := &stacks.Stack{}
	for key := range strings.FieldsSeq("up back same nodes failed imported replaced new") {
		stack.Clusters = append(stack.Clusters, &stacks.Cluster{Key: key, ClusterSpec: stacks.ClusterSpec{Version: "1.35"}})
	}
	change := func(op, token, name, was, is string) engine.Change {
		return engine.Change{Op: op, URN: "urn:pulumi:dev::keelson::" + token + "::" + name, Step: &apitype.StepEventMetadata{
			Old: &apitype.StepEventStateMetadata{Inputs: map[string]any{"version": was}, Outputs: map[string]any{"version": is}},
			New: &apitype.StepEventStateMetadata{Inputs: map[string]any{"version": "1.35"}},
		}}
	}
	got := rising(stack, []engine.Change{
		change("update", urns.EKSCluster, "up-eksCluster", "1.34", "1.34"), change("update", urns.EKSCluster, "back-eksCluster", "1.36", "1.36"),
		change("update", urns.EKSCluster, "same-eksCluster", "1.35", "1.35"), change("update", urns.NodeGroup, "nodes/main", "1.34", "1.34"),
		change("update", urns.NodeGroup, "failed/main", "1.35", "1.34"), change("import", urns.EKSCluster, "imported", "", ""),
		change("replace", urns.EKSCluster, "replaced-eksCluster", "1.34", "1.34"), change("update", urns.NodeGroup, "replaced/main", "1.34", "1.34"),
		change("create", urns.EKSCluster, "new-eksCluster", "", ""), change("update", urns.EKSCluster, "extension-eksCluster", "1.34", "1.34"),
	})
	if want := "map[failed:1.35 imported:1.35 nodes:1.35 up:1.35]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestWhatCannotBeCheckedStopsAnUpdateOrIsSaid(t *testing.T) {
	result := func(name string, status Status) *Result {
		return &Result{Name: name, Findings: []Finding{{status, "it", "is so", "Mend it."}}}
	}
	var lines []string
	for _, refusal := range refusalsOf([]*Report{
		{Cluster: "shop", To: "1.35", Checks: []*Result{result("health", Unknown), result("quotas", Unknown), result("quotas", Blocker), result("nodes", Warning)}},
		{Cluster: "done", Done: true, Checks: []*Result{result("nodes", Blocker)}},
	}, func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }) {
		lines = append(lines, refusal.String())
	}
	wantLines(t, strings.Join(lines, "\n"), "warning: upgrade of shop: quotas", "warning: upgrade of shop: nodes", "warning: upgrade of done",
		"shop is not ready for 1.35: health: it: is so: Mend it. To go on regardless, pass --skip-upgrade-check shop/health", "shop is not ready .* shop/quotas")
}

func TestSkips(t *testing.T) {
	stack := &stacks.Stack{Clusters: []*stacks.Cluster{shop(), {Key: "hub", FileKey: "hub"}}}
	for skip, want := range map[string]string{"all": "true true", "health": "true true", "shop/all": "true false", "hub/health": "false true", "quotas": "false false"} {
		skips := Skips{skip}
		if got := fmt.Sprint(skips.has(stack.Clusters[0], "health"), skips.has(stack.Clusters[1], "health")); got != want || skips.Check(stack) != nil {
			t.Errorf("%s: %s, %v", skip, got, skips.Check(stack))
		}
	}
	for _, skip := range []string{"true", "shop", "web/health", "shop/", "/health", "workloads"} {
		if (Skips{skip}).Check(stack) == nil {
			t.Errorf("%q is accepted", skip)
		}
	}
}
