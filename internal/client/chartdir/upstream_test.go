package chartdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
)

// upstream returns the real charts in the folder beside the checkout, by name.
func upstream(t *testing.T) map[string]*Chart {
	t.Helper()
	found, err := filepath.Glob(fixture.Upstream(t, "*", "Chart.yaml"))
	must(t, err)
	if len(found) == 0 {
		t.Fatal("../shared/upstream has no charts")
	}
	charts := map[string]*Chart{}
	for _, file := range found {
		c, err := openChart(filepath.Dir(file), false)
		must(t, err)
		charts[c.Name] = c
	}
	return charts
}

func TestRealChartsAcceptTheirDefaultsAndRefuseAStrayKey(t *testing.T) {
	for name, c := range upstream(t) {
		defaults, err := os.ReadFile(filepath.Join(c.Path, "values.yaml"))
		must(t, err)
		if got := problems(t, c, string(defaults)); got != "" {
			t.Errorf("%s refuses its defaults:\n%s", name, got)
		}
		expect(t, c, map[string]string{"noSuchThing: 1": "noSuchThing: "})
		must(t, c.CheckKubernetes("1.35"))
	}
}

func TestRealChartsKeepFreeFormMapsFreeAndCatchMistakes(t *testing.T) {
	charts := upstream(t)
	for name, wants := range map[string]map[string]string{
		"argo-cd": {
			"configs: {cm: {url: a, accounts.ci: apiKey}, params: {server.insecure: true}, rbac: {policy.a.csv: x}}": "",

			"redis-ha: {enabled: true, haproxy: {replicas: 2}}": "",
			"controller: {replica: 2}":                          `"replicas"?`,
			"configs: {parms: {}}":                              `"params"?`,
		},
		"aws-load-balancer-controller": {"defaultTags: {team: a}": "", "clustername: a": `"clusterName"?`},
		"cert-manager": {
			"{nodeSelector: {pool: a}, dns01RecursiveNameserversOnly: true, podAnnotations: {a: b}}": "",

			"crds: {enabeld: true}": `"enabled"?`,
			"replicaCount: two":     "wants a number",
		},
		"external-dns": {"policy: sync": "", "policy: always": "use one of", "txtOwnerID: a": `"txtOwnerId"?`},
		"flux2":        {"helmController: {replicas: 2, volumes: []}": "", "helmControler: {}": `"helmController"?`},
		"ingress-nginx": {
			"controller: {config: {use-gzip: true}, extraArgs: {a: b}}": "",
			"controller: {replicas: 2}":                                 `"replicaCount"?`,
		},
		"karpenter": {"settings: {featureGates: {newGate: true}}": "", "settings: {clustrName: a}": `"clusterName"?`},
		"kube-prometheus-stack": {
			"grafana: {grafana.ini: {auth.github: {enabled: true}}, persistence: {enabled: true}}": "",
			"alertmanager: {config: {route: {mute_time_intervals: []}, time_intervals: []}}":       "",

			"prometheus: {prometheusSpec: {retension: 1d}}": `"retention"?`,
			"grafana: {persistnce: {}}":                     `"persistence"?`,
		},
		"kyverno": {"config: {webhooks: {objectSelector: {}}}": "", "config: {excludeGroup: []}": `"excludeGroups"?`},
	} {
		expect(t, charts[name], wants)
	}
}
