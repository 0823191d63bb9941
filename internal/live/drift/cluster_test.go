package drift

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

const (
	webPath = "/apis/apps/v1/namespaces/web/deployments/web"
	webYAML = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}"
)

// serve returns a cluster that answers reads of these paths, and has a Deployment with this many replicas.
func serve(t *testing.T, replicas int, answers map[string]string) *cluster {
	t.Helper()
	defaults := map[string]string{
		"/apis/apps/v1": `{"resources": [{"name": "deployments", "kind": "Deployment", "namespaced": true}]}`,
		"/apis/autoscaling/v2/namespaces/web/horizontalpodautoscalers": `{}`,
		webPath: fmt.Sprintf(`{"kind": "Deployment", "spec": {"replicas": %d}, "metadata": {"name": "web", "namespace": "web",
			"labels": {"app.kubernetes.io/managed-by": "Helm"},
			"annotations": {"meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "web"}}}`, replicas),
	}
	client := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("a check sent %s %s", r.Method, r.URL)
		}
		for _, known := range []map[string]string{answers, defaults} {
			if answer, found := known[r.URL.Path]; found {
				_, _ = w.Write([]byte(answer))
				return
			}
		}
		http.NotFound(w, r)
	})
	return &cluster{key: "shop", client: client}
}

// withRelease adds Helm's record of the release web.
func withRelease(answers map[string]string, revision int, status string) map[string]string {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_ = json.NewEncoder(writer).Encode(object{"manifest": webYAML, "chart": object{"metadata": object{"version": "1.0.0"}}})
	_ = writer.Close()
	secret, _ := json.Marshal(object{"data": object{"release": []byte(base64.StdEncoding.EncodeToString(zipped.Bytes()))}})
	answers["/api/v1/namespaces/web/secrets"] = fmt.Sprintf(`{"items": [{"metadata": {"labels": {"version": "%d", "status": %q}}}]}`, revision, status)
	answers[fmt.Sprintf("/api/v1/namespaces/web/secrets/sh.helm.release.v1.web.v%d", revision)] = string(secret)
	return answers
}

func wantReport(t *testing.T, r Report, want string) {
	t.Helper()
	if got := r.Text(); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("want %q, got:\n%s", want, got)
	}
}

func TestHelmReleases(t *testing.T) {
	deployed := decode[engine.Resource](t, `{"urn": "urn:pulumi:dev::keelson::kubernetes:helm.sh/v3:Release::shop/web/release",
		"inputs": {"name": "web", "namespace": "web", "version": "v1.0.0"}, "outputs": {"status": {"revision": 1}}}`)
	scaler := `{"items": [{"spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}}]}`
	for want, c := range map[string]*cluster{
		"": serve(t, 5, withRelease(map[string]string{"/apis/autoscaling/v2/namespaces/web/horizontalpodautoscalers": scaler}, 1, "deployed")),
		"helm shop/web Deployment/web/web: edited\n    spec.replicas: expected 1, actual 5": serve(t, 5, withRelease(map[string]string{}, 1, "deployed")),
		"it is being deleted, and waits for [example.com/hold]": serve(t, 1, withRelease(map[string]string{
			webPath: `{"spec": {"replicas": 1}, "metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["example.com/hold"]}}`,
		}, 1, "deployed")),
		"revision: expected 1, actual 2":                       serve(t, 1, withRelease(map[string]string{}, 2, "deployed")),
		"release: deleted":                                     serve(t, 1, withRelease(map[string]string{}, 1, "uninstalled")),
		"could not tell: release web/web is stuck in pending-": serve(t, 1, withRelease(map[string]string{}, 2, "pending-upgrade")),
	} {
		var r Report
		c.checkRelease(t.Context(), &r, deployed)
		wantReport(t, r, want)
	}
}

func TestFluxReleases(t *testing.T) {
	declared := parse(t, `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {storageNamespace: web, releaseName: web},
		metadata: {name: web, namespace: flux-system, labels: {keelson.dev/addon: web}}}`)
	flux := func(history string) map[string]string {
		const api = "/apis/helm.toolkit.fluxcd.io/v2"
		return map[string]string{
			api: `{"resources": [{"name": "helmreleases", "kind": "HelmRelease", "namespaced": true}]}`,
			api + "/namespaces/flux-system/helmreleases/web": `{"status": {"history": [` + history + `]}}`,
		}
	}
	for want, c := range map[string]*cluster{
		"": serve(t, 1, withRelease(flux(`{"version": 3}`), 3, "deployed")),
		"flux shop/web Deployment/web/web: edited":  serve(t, 2, withRelease(flux(`{"version": 3}`), 3, "deployed")),
		"revision: expected 3, actual 4":            serve(t, 1, withRelease(flux(`{"version": 3}`), 4, "deployed")),
		"could not tell: Flux has not installed it": serve(t, 1, flux("")),
	} {
		var r Report
		c.checkFlux(t.Context(), &r, declared, false)
		wantReport(t, r, want)
	}
}

func TestArgoCDsWordCountsOnlyWhileItIsFresh(t *testing.T) {
	for want, status := range map[string]string{
		"": `"sync": {"status": "Synced"}, "reconciledAt": "` + time.Now().Format(time.RFC3339) + `"`,
		"could not tell: Argo CD has not looked at it since 2020": `"sync": {"status": "Synced"}, "reconciledAt": "2020-01-01T00:00:00Z"`,
		"could not tell: Argo CD has not compared it":             `"sync": {"status": "Unknown"}`,
		"could not tell: Argo CD says: no such chart":             `"conditions": [{"type": "ComparisonError", "message": "no such chart"}]`,
		"expected values are not known: its source is in Git": `"sync": {"status": "OutOfSync"}, "reconciledAt": "` + time.Now().Format(time.RFC3339) + `",
			"resources": [{"group": "apps", "version": "v1", "kind": "Deployment", "namespace": "web", "name": "web", "status": "OutOfSync"}]`,
	} {
		c := serve(t, 1, map[string]string{"/apis/argoproj.io/v1alpha1/namespaces/argocd/applications": `{"items": [{"metadata": {"name": "dev.shop.web",
			"labels": {"keelson.dev/cluster": "shop", "keelson.dev/app": "web"}}, "status": {` + status + `}}]}`})
		wantReport(t, Stack{Name: "dev"}.checkArgoCD(t.Context(), c, []*cluster{c}), want)
	}
}
