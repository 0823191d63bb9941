package tests

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// wantNoFailedSync reads Argo CD's events, which outlast the operations, and the retries of each Application's last one.
func wantNoFailedSync(t *testing.T, hub cluster, key string) {
	t.Helper()
	var events struct {
		Items []struct {
			InvolvedObject  struct{ Name string }
			Reason, Message string
		}
	}
	must(t, hub.client.Get(t.Context(), "/api/v1/namespaces/argocd/events", &events))
	completed := 0
	for _, e := range events.Items {
		if !strings.HasPrefix(e.InvolvedObject.Name, "dev."+key) || e.Reason != "OperationCompleted" {
			continue
		}
		completed++
		state := tree.Get[object](hub.get(applications+e.InvolvedObject.Name), "status", "operationState")
		if !strings.HasSuffix(e.Message, "succeeded") || state["retryCount"] != nil {
			t.Errorf("%s: %s, after %v retries", e.InvolvedObject.Name, e.Message, state["retryCount"])
		}
	}
	if completed == 0 {
		t.Errorf("no sync of %s is on record", key)
	}
}

func TestFleet(t *testing.T) {
	const template = "{{ .Labels.alertname }} <{{ $x }}>"
	p := newSandbox(t)
	clusters := map[string]string{"hub": "", "a": "", "b": ""}
	setCluster := func(key, more string) {
		clusters[key] = more
		section := "clusters:"
		for key, more := range clusters {
			section += "\n\t" + key + `: {version: "1.35", ` + more + "}"
		}
		p.set("dev", section)
	}
	setShared := func(certManager, metrics string) {
		p.set("dev", "addons:\n\tcert-manager: {"+certManager+"}\n\tmetrics-server: {values: {"+metrics+"}}")
	}
	setCluster("b", "")
	setShared("enabled: false", "note: first")
	p.up("dev")
	hub, a, b := p.cluster("dev", "hub"), p.cluster("dev", "a"), p.cluster("dev", "b")
	certManager := deployment("cert-manager", "cert-manager")
	email := func(c cluster) string { return c.text(issuer, "spec", "acme", "email") }
	tag := func(c cluster) string {
		return tree.Get[string](c.values("cert-manager", "cert-manager"), "image", "tag")
	}

	p.step("the ClusterIssuer waits for cert-manager on a first install", func(t *testing.T) {
		a.hold("cert-manager", true)
		setShared("email: one@example.com", "note: first")
		p.startUp("dev", "--timeout", "30s").exits(1, "the fleet is not healthy", "a/cert-manager:")
		eventually(t, "the other cluster has its issuer", func() bool { return email(b) == "one@example.com" && a.has(certManager) })
		throughout(t, "the issuer waits", func() bool { return !a.has(issuer) })
		p.start("status", "dev", "--sandbox").exits(2, "Deployment/cert-manager is not ready: Waiting for rollout")
		a.hold("cert-manager", false)
		eventually(t, "the issuer follows", func() bool { return email(a) == "one@example.com" })
	})
	p.step("and on an upgrade", func(t *testing.T) {
		a.hold("cert-manager", true)
		setShared("email: two@example.com, values: {image: {tag: second}}", "note: first")
		p.up("dev", "--no-wait")
		eventually(t, "the upgrade is under way", func() bool { return tag(a) == "second" && email(b) == "two@example.com" })
		throughout(t, "the issuer waits", func() bool { return email(a) == "one@example.com" })
		a.hold("cert-manager", false)
		eventually(t, "the issuer follows", func() bool { return email(a) == "two@example.com" })
	})
	p.step("reverting a broken upgrade heals with one up", func(t *testing.T) {
		setCluster("a", "addons: {cert-manager: {email: three@example.com, values: {image: {tag: broken}}}}")
		p.up("dev", "--no-wait")
		eventually(t, "the parent's sync is stuck", func() bool {
			return tag(a) == "broken" && hub.text(applications+"dev.a", "status", "operationState", "phase") == "Running"
		})
		setCluster("a", "")
		p.up("dev")
		if tag(a) != "second" || email(a) != "two@example.com" {
			t.Errorf("the tag is %s, and the address %s", tag(a), email(a))
		}
	})
	p.step("an unknown field fails a sync, though only the server validates", func(t *testing.T) {
		setCluster("a", "addons: {metrics-server: {values: {standInObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: odd}, surplus: x}]}}}")
		p.up("dev", "--no-wait")
		eventually(t, "the sync names the field", func() bool {
			return strings.Contains(hub.text(applications+"dev.a.metrics-server", "status", "operationState", "message"), ".surplus: field not declared")
		})
		if a.has("/api/v1/namespaces/kube-system/configmaps/odd") {
			t.Error("the object was created without the field")
		}
		setCluster("a", "")
	})
	p.step("one line brings a new cluster to healthy", func(t *testing.T) {
		setCluster("c", "")
		wantRows(t, p.up("dev"), `c cert-manager \S+ argocd Synced Healthy`, `c metrics-server \S+ argocd Synced Healthy`)
		wantNoFailedSync(t, hub, "c")
	})
	c := p.cluster("dev", "c")
	notes := func() (all []any) {
		for _, each := range []cluster{a, b, c} {
			all = append(all, each.values("kube-system", "metrics-server")["note"])
		}
		return all
	}
	p.step("a shared value reaches three clusters, and an override one", func(t *testing.T) {
		setShared("email: two@example.com, values: {image: {tag: second}}", `note: "`+template+`"`)
		want := []string{"update kubernetes:argoproj.io/v1alpha1:ApplicationSet infra-charts", "update kubernetes:helm.sh/v3:Release hub/metrics-server/release"}
		if got := slices.Sorted(slices.Values(p.changes("dev"))); !slices.Equal(got, want) {
			t.Errorf("the preview has %q", got)
		}
		p.up("dev")
		if got := notes(); !slices.Equal(got, []any{template, template, template}) {
			t.Errorf("the clusters have %q", got)
		}
		setCluster("b", `addons: {metrics-server: {values: {note: "own {{ }}"}}}`)
		p.up("dev")
		if got := notes(); !slices.Equal(got, []any{template, "own {{ }}", template}) {
			t.Errorf("the clusters have %q", got)
		}
	})
	p.step("self-heal stops where it is paused", func(t *testing.T) {
		setCluster("a", "paused: true")
		wantRows(t, p.up("dev"), `a metrics-server \S+ argocd Paused`, `b metrics-server \S+ argocd Synced`)
		metrics := deployment("kube-system", "metrics-server")
		edited := func(c cluster) bool { return tree.Get[float64](c.get(metrics), "spec", "replicas") == 3 }
		a.patch(metrics, "spec.replicas", 3)
		b.patch(metrics, "spec.replicas", 3)
		eventually(t, "the other cluster heals", func() bool { return !edited(b) })
		throughout(t, "the paused cluster keeps the edit", func() bool { return edited(a) })
		setCluster("a", "")
		p.up("dev")
		if edited(a) {
			t.Error("the edit outlasted the pause")
		}
	})
	p.step("another delivery is refused, and a cluster can go", func(t *testing.T) {
		before := a.uid(certManager)
		setCluster("a", "delivery: helm")
		p.startUp("dev").exits(1, "keelson:clusters.a.delivery", "set it back to argocd")
		delete(clusters, "c")
		setCluster("a", "")
		p.up("dev", "--allow-delete", "cluster/c")
		if a.uid(certManager) != before || hub.has(applications+"dev.c.cert-manager") {
			t.Error("a's workload must stay, and c's Applications go")
		}
	})
	p.step("the three deliveries give a chart the same values", func(t *testing.T) {
		setShared("", `note: "`+template+`", nothing: null, zero: 0, big: 10000000, never: false, none: [], replicas: null`)
		setCluster("f", "delivery: flux")
		wantRows(t, p.up("dev"), `f flux2 \S+ helm Synced Healthy`, `f metrics-server - flux Unknown Unknown Flux has not reported`)
		p.wantNoChanges("dev")
		byHelm, byArgo := hub.values("kube-system", "metrics-server"), a.values("kube-system", "metrics-server")
		if byHelm["note"] != template || !reflect.DeepEqual(byHelm, byArgo) {
			t.Errorf("Helm rendered with %v\nArgo CD with     %v", byHelm, byArgo)
		}
		toArgo := decode[object](t, hub.text(applications+"dev.a.metrics-server", "spec", "source", "helm", "values"))
		toFlux := decode[object](t, p.cluster("dev", "f").text("/api/v1/namespaces/flux-system/configmaps/metrics-server", "data", "values.yaml"))
		if _, kept := toFlux["nothing"]; !kept || !reflect.DeepEqual(toArgo, toFlux) {
			t.Errorf("Argo CD is given %v\nFlux is given    %v", toArgo, toFlux)
		}
	})
}
