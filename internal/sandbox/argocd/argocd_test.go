package argocd

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/sandbox/container"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

func controllerPod(t *testing.T, env string) (pod kubelet.Pod) {
	t.Helper()
	err := json.Unmarshal([]byte(`{
		"metadata": {"namespace": "cd", "labels": {"app.kubernetes.io/part-of": "argocd"}},
		"spec": {"serviceAccountName": "controller", "containers": [{"args": ["/usr/local/bin/argocd-application-controller", "--metrics-port=8082", "--x=$(A)"], "env": [`+env+`]}]}
	}`), &pod)
	if err != nil {
		t.Fatal(err)
	}
	return pod
}

func apiServer(t *testing.T) *kube.Client {
	t.Helper()
	return kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, ok := map[string]string{
			"configmaps/params":                `{"data": {"timeout": "60"}}`,
			"secrets/keys":                     `{"data": {"key": "c2VjcmV0"}}`,
			"serviceaccounts/controller/token": `{"status": {"token": "t"}}`,
		}[strings.TrimPrefix(r.URL.Path, "/api/v1/namespaces/cd/")]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, body)
	})
}

func TestVariablesResolveAsInAPod(t *testing.T) {
	pod := controllerPod(t, `
		{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "params", "key": "timeout"}}},
		{"name": "B", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "key"}}},
		{"name": "C", "valueFrom": {"configMapKeyRef": {"name": "absent", "key": "x", "optional": true}}},
		{"name": "D", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}},
		{"name": "E", "value": "$(A)s $$(A) $(C)"},
		{"name": "AWS_ENDPOINT_URL_STS", "value": "elsewhere"},
		{"name": "REDIS_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "auth"}}}`)
	got, err := container.Environment(t.Context(), apiServer(t), pod, pod.Spec.Containers[0], replaced)
	if want := map[string]string{"A": "60", "B": "secret", "D": "cd", "E": "60s $(A) $(C)"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAMissingRequiredValueKeepsTheProcessFromStarting(t *testing.T) {
	for _, ref := range []string{`{"name": "absent", "key": "key"}`, `{"name": "keys", "key": "absent"}`} {
		pod := controllerPod(t, `{"name": "A", "valueFrom": {"secretKeyRef": `+ref+`}}`)
		if _, err := container.Environment(t.Context(), apiServer(t), pod, pod.Spec.Containers[0], replaced); !strings.Contains(fmt.Sprint(err), "absent") {
			t.Errorf("%s: got %v", ref, err)
		}
	}
}

func TestTheProcessKeepsThePodsSettingsButNotItsPortsOrShards(t *testing.T) {
	in := newInstallation(Config{
		Dir: t.TempDir(), Client: apiServer(t),
		Kubeconfig: func(token, _ string) []byte { return []byte(token) },
		Env:        func(string, string) map[string]string { return nil },
	}, "cd")
	spec, err := in.spec(t.Context(), controllerPod(t, `{"name": "A", "value": "1"}, {"name": "ARGOCD_CONTROLLER_REPLICAS", "value": "3"}`))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(spec.Args, "--x=1") || slices.Index(spec.Args, "--metrics-port=0") < slices.Index(spec.Args, "--metrics-port=8082") {
		t.Errorf("arguments: %q", spec.Args)
	}
	if !slices.Contains(spec.Env, "A=1") || !slices.Contains(spec.Env, "ARGOCD_CONTROLLER_REPLICAS=1") {
		t.Errorf("environment: %q", spec.Env)
	}
}

func TestTheProcessMovesOnlyForANewTemplateOrWhenItsPodGoes(t *testing.T) {
	r := New(Config{})
	pod := func(uid, template string) (p kubelet.Pod) {
		p.UID, p.Labels, r.arrivals[uid] = uid, map[string]string{"pod-template-hash": template}, len(r.arrivals)+1
		return p
	}
	first, twin, upgraded := pod("first", "1"), pod("twin", "1"), pod("upgraded", "2")
	for want, replicas := range map[string][]kubelet.Pod{"first": {first, twin}, "twin": {twin}, "upgraded": {upgraded, first}, "": nil} {
		if got := r.choose(replicas, first).UID; got != want {
			t.Errorf("chose %q, want %q", got, want)
		}
	}
}

func TestTheServerListensOnLoopbackWhateverItsPodSays(t *testing.T) {
	in := newInstallation(Config{
		Dir: t.TempDir(), Client: apiServer(t),
		Kubeconfig: func(token, _ string) []byte { return []byte(token) },
		Env:        func(string, string) map[string]string { return nil },
	}, "cd")
	pod := controllerPod(t, "")
	pod.Spec.Containers[0].Args = []string{"/usr/local/bin/argocd-server", "--port=9090", "--address=0.0.0.0", "--metrics-address=0.0.0.0", "--rootpath=/cd"}
	spec, err := in.spec(t.Context(), pod)
	if err != nil {
		t.Fatal(err)
	}
	flags := map[string]string{}
	for _, arg := range spec.Args {
		name, value, _ := strings.Cut(arg, "=")
		flags[name] = value
	}
	if flags["--address"] != "127.0.0.1" || flags["--metrics-address"] != "127.0.0.1" || flags["--port"] == "9090" || flags["--rootpath"] != "/cd" {
		t.Errorf("arguments: %q", spec.Args)
	}
	if port := serversPort(pod); port != "9090" {
		t.Errorf("it stands in for port %s of its pod", port)
	}
}
