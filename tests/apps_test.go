package tests

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// webChart prints its values, and one workload of the kind that they name.
const webChart = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-values}
data: {values.json: {{ toJson .Values | quote }}}
---
apiVersion: {{ eq .Values.kind "Rollout" | ternary "argoproj.io/v1alpha1" "apps/v1" }}
kind: {{ .Values.kind }}
metadata: {name: {{ .Release.Name }}}
spec:
  {{- if eq .Values.kind "Rollout" }}
  strategy: {canary: {steps: [{setWeight: 50}]}}
  {{- end }}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}, annotations: {{ toJson .Values.podAnnotations }}}
    spec:
      containers:
        - name: main
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}{{ with .Values.image.digest }}@{{ . }}{{ end }}"
`

const plainDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: main, image: placeholder}]}
`

// push puts a new multi-architecture image under a tag, and returns the index's digest.
func push(t *testing.T, image string) string {
	t.Helper()
	ref, err := name.ParseReference(image)
	must(t, err)
	index, err := random.Index(64, 1, 2)
	must(t, err)
	must(t, remote.WriteIndex(ref, index))
	digest, err := index.Digest()
	must(t, err)
	return digest.String()
}

// forge answers as GitHub and GitLab do when they are asked for example/web's pull requests.
type forge struct {
	mu sync.Mutex
	// commit is the head of pull requests 7, which has the label, and 8. Without one, both are closed.
	commit string
}

func (f *forge) setHead(commit string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.commit = commit
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const hostile = `x"}},{{.author}}$(id)/../kube-system`
	f.mu.Lock()
	defer f.mu.Unlock()
	pulls, query := []object{}, r.URL.Query()
	for number, label := range map[int]string{7: "preview", 8: "other"} {
		switch path := r.URL.Path; {
		case path == "/api/v3/repos/example/web/pulls" && r.Header.Get("Authorization") == "Bearer made-up":
			if f.commit != "" {
				pulls = append(pulls, object{
					"number": number, "title": hostile, "labels": []object{{"name": label}}, "user": object{"login": "someone"},
					"head": object{"ref": hostile, "sha": f.commit}, "base": object{"ref": "main"},
				})
			}
		case path == "/api/v4/projects/example/web/merge_requests":
			if (f.commit != "" || query.Get("state") != "opened") && slices.Contains([]string{"", label}, query.Get("labels")) {
				pulls = append(pulls, object{
					"id": number, "iid": number, "title": hostile, "labels": []string{label}, "author": object{"username": "someone"},
					"source_branch": hostile, "target_branch": "main", "sha": f.commit,
				})
			}
		default:
			http.Error(w, "not allowed", http.StatusUnauthorized)
			return
		}
	}
	_ = json.NewEncoder(w).Encode(pulls)
}

func (c cluster) image(path string) string {
	c.p.t.Helper()
	for _, container := range tree.Get[[]any](c.get(path), "spec", "template", "spec", "containers") {
		return tree.Get[string](container, "image")
	}
	return ""
}

func TestApplicationsArePlannedAfterPoliciesAndWithoutARegistry(t *testing.T) {
	asked := make(chan string, 100)
	images := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { asked <- r.URL.Path }))
	defer images.Close()
	p := newProject(t)
	p.set("dev", `addons: {kyverno: {}}`, `teams: {shop: {repos: ["https://git.example.com/*"], namespaces: [shop]}}`,
		`apps: {web: {team: shop, type: kustomize, path: web, images: {web: {image: "`+images.Listener.Addr().String()+`/web:main"}}}}`)
	type resource struct {
		URN, Name string
		DependsOn []string
	}
	needs := map[string]string{}
	for _, r := range decode[struct{ Resources []resource }](t, p.ok("plan", "dev", "--json")).Resources {
		needs[r.Name] += strings.Join(r.DependsOn, " ")
	}
	const gate = "hub/apps/ConfigMap/kube-system/keelson-apps-dev"
	if !strings.Contains(needs["apps"], gate) || !strings.Contains(needs[gate], "ValidatingPolicy") {
		t.Errorf("the ApplicationSet waits for %s\nand that for %s", needs["apps"], needs[gate])
	}
	if len(asked) > 0 {
		t.Errorf("plan asked the registry for %s", <-asked)
	}
}
