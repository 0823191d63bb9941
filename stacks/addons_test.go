package stacks

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// greeter is the settings of a team's add-on in Go.
type greeter struct {
	Greeting string `yaml:"greeting"`
}

func (g *greeter) Configure(addon.Cluster) addon.Install {
	return addon.Install{Values: addon.Values{
		"greeting": g.Greeting,
		"from":     map[string]string{"a": "add-on", "b": "add-on", "c": "add-on", "d": "add-on"},
	}}
}

func projectWithGreeter(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.Addons = append(p.Addons, &addon.Addon{
		Name: "greeter", Namespace: "greeter", Chart: addon.Chart{Repo: "https://charts.example.com", Name: "greeter", Version: "1.0.0"},
		Settings: func() addon.Settings { return &greeter{Greeting: "add-on"} },
	})
	return p
}

func TestLaterLayersWin(t *testing.T) {
	environment := AddonDefaults{Version: "2.0.0", Values: addon.Values{"from": map[string]string{"b": "env", "c": "env", "d": "env"}}}
	const (
		stack   = "{version: 3.0.0, greeting: stack, values: {from: {c: stack, d: stack}}}"
		cluster = "{version: 4.0.0, greeting: cluster, values: {from: {d: cluster}}}"
		second  = "2.0.0 map[from:map[a:add-on b:env c:env d:env] greeting:add-on]"
		third   = "3.0.0 map[from:map[a:add-on b:env c:stack d:stack] greeting:stack]"
		first   = "1.0.0 map[from:map[a:add-on b:add-on c:add-on d:add-on] greeting:add-on]"
	)
	for _, tt := range []struct {
		environment               AddonDefaults
		stack, cluster, hub, shop string
	}{
		{AddonDefaults{}, "{}", "{}", first, first},
		{environment, "{}", "{}", second, second},
		{environment, stack, "{}", third, third},
		{environment, stack, cluster, "4.0.0 map[from:map[a:add-on b:env c:stack d:cluster] greeting:cluster]", third},
	} {
		p, profile := projectWithGreeter(t), Dev()
		profile.Addons = map[string]AddonDefaults{"greeter": tt.environment}
		p.Profiles["dev"] = profile
		s := p.valid(validDraft("dev").with("addons: {greeter: "+tt.stack+"}", withCluster("hub", "addons: {greeter: "+tt.cluster+"}")))
		for key, want := range map[string]string{"hub": tt.hub, "shop": tt.shop} {
			if r := addonOf(s, key, "greeter"); fmt.Sprint(r.Chart.Version, " ", r.Values) != want {
				t.Errorf("%s: got %s %v, want %s", key, r.Chart.Version, r.Values, want)
			}
		}
	}
}

func TestNullFalseZeroAndEmptyValuesSurvive(t *testing.T) {
	s := projectWithGreeter(t).valid(validDraft("dev").with(
		"addons: {greeter: {values: {greeting: null, flag: true, count: 1, text: a, list: [a], alert: '{{ .Labels }}'}}}",
		withCluster("shop", `addons: {greeter: {values: {from: null, flag: false, count: 0, text: "", list: [], map: {}}}}`),
	))
	want := addon.Values{
		"greeting": nil, "from": nil, "flag": false, "count": int64(0), "text": "", "list": []any{}, "map": addon.Values{}, "alert": "{{ .Labels }}",
	}
	if got := addonOf(s, "shop", "greeter").Values; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestAClusterGetsOnlyWhatIsListedAndEnabled(t *testing.T) {
	p := newProject(t)
	p.Addons = append(p.Addons, &addon.Addon{Name: "plain", Namespace: "plain", Chart: addon.Chart{Repo: "https://charts.example.com", Name: "plain", Version: "1.0.0"}})
	s := p.valid(validDraft("dev").with(
		"addons: {kyverno: , metrics-server: {enabled: false}, argo-cd: {shards: 2}}",
		withCluster("shop", "delivery: flux, addons: {kyverno: {enabled: false}, metrics-server: {enabled: true}, plain: {}}"),
	))
	for key, want := range map[string]string{"hub": "argo-cd kyverno |", "shop": "flux2 | metrics-server plain"} {
		var got []string
		for _, set := range []*addon.Set{clusterOf(s, key).Helm, clusterOf(s, key).GitOps} {
			for _, r := range set.Addons {
				got = append(got, r.Addon.Name)
			}
			got = append(got, "|")
		}
		if strings.Join(got, " ") != want+" |" {
			t.Errorf("%s: got %q, want %s", key, got, want)
		}
	}
}

func TestAddonsAreChecked(t *testing.T) {
	const nginx = "warning: addons.ingress-nginx: upstream retired"
	checkEach(t, validDraft("dev"), [][2]string{
		{"addons: {certmanager: {}}", "addons.certmanager: unknown add-on…did you mean cert-manager?"},
		{"addons: {cert-manager: {emial: a@example.com}}", "addons.cert-manager.emial: …did you mean email?"},
		{"addons: {cert-manager: true}", "addons.cert-manager: must be a map…{}"},
		{"addons: {kyverno: {version: 3.x}}", "addons.kyverno.version: …not an exact version"},
		{"addons: {kyverno: {version: {secure: AAA}}}", "addons.kyverno.version: is encrypted…--plaintext"},
		{"addons: {kyverno: {timeout: {secure: AAA}}}", "addons.kyverno.timeout: is encrypted…--plaintext"},
		{"addons: {kyverno: {timeout: 600}}", "addons.kyverno.timeout: …90s"},
		{"addons: {ingress-nginx: {}, aws-load-balancer-controller: {}}", nginx},
		{"addons: {argo-cd: {enabled: false}}", "addons.argo-cd.enabled: cluster hub cannot do without"},
		{withCluster("shop", "addons: {argo-cd: {}}"), "clusters.shop.addons.argo-cd: …only on a hub"},
		{withCluster("hub", "addons: {kyverno: {paused: true}}"), "clusters.hub.addons.kyverno.paused: has no effect"},
	})
	wantProblems(t, newProject(t).load(validDraft("dev").with("addons: {cert-manager: {values: {crds: {enabled: false}}}}")),
		"warning: addons.cert-manager.values:", "addons.cert-manager.values.crds.enabled: …sets this value itself")
}

func TestAProblemOfSomeClustersNamesThem(t *testing.T) {
	wantProblems(t, newProject(t).load(validDraft("dev").with(
		"addons: {ingress-nginx: {}, aws-load-balancer-controller: {}}",
		withCluster("shop", "addons: {aws-load-balancer-controller: {enabled: false}}"),
	)), "warning: addons.ingress-nginx: …fixes\n", "addons.ingress-nginx: …is not enabled (on shop)…enable the add-on aws-load-balancer-controller")

	wantProblems(t, newProject(t).load(validDraft("dev").with(`clusters: {hub: {version: "1.35"}, shop: {version: "1.32"}}`, "addons: {flux2: {}}")),
		"warning: clusters.shop.version:", "addons.flux2.version: …needs Kubernetes >= 1.33, and the cluster runs 1.32 (on shop)")
}

func TestAPauseReachesOnlyWhatAControllerSyncs(t *testing.T) {
	s := newProject(t).valid(validDraft("dev").with("addons: {kyverno: {paused: true}, metrics-server: {}}", withCluster("shop", "paused: true")))
	if addonOf(s, "hub", "kyverno").Paused || !addonOf(s, "shop", "kyverno").Paused || !addonOf(s, "shop", "metrics-server").Paused {
		t.Error("the wrong add-ons are paused")
	}
}

func TestSecretsReachHelmAndNeverAGitOpsController(t *testing.T) {
	p := projectWithGreeter(t)
	d := validDraft("dev").with("addons: {greeter: {greeting: {secure: AAA}}}")
	wantProblems(t, p.load(d), "addons.greeter.greeting: is a secret, which delivery: argocd would store unencrypted…ExternalSecret")

	for _, onShop := range []string{"{enabled: false}", "{greeting: plain}"} {
		s := p.valid(d.with(withCluster("shop", "addons: {greeter: "+onShop+"}")))
		if got := addonOf(s, "hub", "greeter").Values["greeting"]; got != late.Secret("keelson:addons.greeter.greeting") {
			t.Errorf("Helm gets %q", got)
		}
		fleet := gitops.Fleet{Shared: s.shared, Clusters: map[string]*addon.Set{"shop": clusterOf(s, "shop").GitOps}}
		stored, err := tree.Of(addon.Values{"shared": fleet.SharedDocument(), "own": fleet.Document("shop")})
		if marks := late.NamesIn(stored); err != nil || len(marks) > 0 {
			t.Errorf("with %s on shop, Argo CD stores %q, %v", onShop, marks, err)
		}
	}
}
