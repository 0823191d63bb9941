package tests

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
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

func TestApplications(t *testing.T) {
	const template = "{{ .branch }} {${number}} <&>"
	p := newSandbox(t)
	p.useCharts(upstream(t))
	images := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer images.Close()
	var pulls forge
	api := httptest.NewServer(&pulls)
	defer api.Close()
	elsewhere := httptest.NewUnstartedServer(http.NotFoundHandler())
	defer elsewhere.Close()
	webImage, apiImage, otherRepo := images.Listener.Addr().String()+"/web", images.Listener.Addr().String()+"/api", "https://"+elsewhere.Listener.Addr().String()+"/other.git"
	first := push(t, webImage+":main")

	p.write("deploy/web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	p.write("deploy/web/values.yaml", "{kind: Deployment, dropped: 1, podAnnotations: {}, image: {repository: none, tag: none}}")
	p.write("deploy/web/templates/all.yaml", webChart)
	p.write("deploy/plain/nested/all.yaml", fmt.Sprintf(plainDeployment, "plain"))
	p.write("deploy/overlay/all.yaml", fmt.Sprintf(plainDeployment, "overlay"))
	p.write("deploy/overlay/kustomization.yaml", "resources: [all.yaml]")
	apps := map[string]string{
		"web": `type: helm, path: deploy/web, values: {note: "` + template + `", dropped: null},
			images: {web: {image: "` + webImage + `:main", values: {repository: image.repository, tag: image.tag, digest: image.digest}}},
			previews: {github: example/web, api: "` + api.URL + `", label: preview, tokenSecret: forge, pollSeconds: 2, cluster: a,
				tags: {web: "sha-${commit}"}, values: {host: "${namespace}.example.com"}}`,
		"api": `type: helm, path: deploy/web, revision: release,
			images: {api: {image: "` + apiImage + `:1.0.0", values: {repository: image.repository, tag: image.tag}, update: {strategy: semver, constraint: "^1"}}}`,
		"canary":  `type: helm, path: deploy/web, values: {kind: Rollout}, enabled: false`,
		"plain":   `type: directory, path: deploy/plain, previews: {gitlab: example/web, api: "` + api.URL + `", label: preview, pollSeconds: 2, cluster: b}`,
		"other":   `type: directory, path: deploy, repo: "` + otherRepo + `"`,
		"overlay": `type: kustomize, path: deploy/overlay, images: {web: {image: "` + webImage + `:main", name: placeholder}}`,
	}
	setApps := func() {
		section := "apps:"
		for app, keys := range apps {
			section += "\n\t" + app + ": {team: shop, selector: {tier: web}, " + keys + "}"
		}
		p.set("dev", section)
	}
	setClusters := func(addonsOfA string) {
		p.set("dev", `clusters:
	hub: {version: "1.35", addons: {argocd-image-updater: {}}}
	a: {version: "1.35", labels: {tier: web}, addons: {`+addonsOfA+`}}
	b: {version: "1.35", labels: {tier: web}, addons: {argo-rollouts: {}}, apps: {canary: {enabled: true}, web: {values: {own: true}}}}`)
	}
	p.set("dev", `teams: {shop: {repos: ["https://git.example.com/*", "`+otherRepo+`"], namespaces: [shop]}}`)
	setClusters("")
	setApps()
	p.startUp("dev").exits(0, "application other is left out")
	hub, a, b := p.cluster("dev", "hub"), p.cluster("dev", "a"), p.cluster("dev", "b")
	web := deployment("shop", "web")
	wantImage := func(t *testing.T, app, want string) {
		t.Helper()
		if onA, onB := a.image(deployment("shop", app)), b.image(deployment("shop", app)); onA != want || onB != want {
			t.Errorf("%s runs %s and %s, want %s", app, onA, onB, want)
		}
	}

	p.step("one up brings applications to the clusters that are picked", func(t *testing.T) {
		wantImage(t, "web", webImage+":main@"+first)
		wantImage(t, "api", apiImage+":1.0.0")
		wantImage(t, "plain", "placeholder")
		wantImage(t, "overlay", webImage+":main@"+first)
		if values := b.values("shop", "web"); values["note"] != template || values["dropped"] != nil || values["own"] != true || a.values("shop", "web")["own"] != nil {
			t.Errorf("b rendered with %v", values)
		}
		if hub.has(web) || hub.has(applications+"dev.a.app.other") || hub.has(applications+"dev.a.app.canary") {
			t.Error("an application went where it must not")
		}
		b.uid("/apis/argoproj.io/v1alpha1/namespaces/shop/rollouts/canary")
		wantRows(t, p.ok("status", "dev", "--sandbox"), "b canary main argocd Synced Healthy", "a api release argocd Synced Healthy")
	})
	p.step("the real CRDs accept every object, strictly", func(t *testing.T) {
		validated := map[string]bool{}
		for _, file := range decode[struct{ Files []string }](t, p.ok("render", "dev", "--out", "out", "--json")).Files {
			if strings.HasPrefix(file, "argocd/") {
				validated[file] = hub.validate(yamlDocuments(t, p.read("out/"+file))[0])
			}
		}
		for _, file := range []string{"imageupdater-dev.api", "applicationset-dev.apps", "applicationset-dev.image-updater", "appproject-dev.previews.web.namespaces"} {
			if !validated["argocd/"+file+".yaml"] {
				t.Errorf("%s was not rendered", file)
			}
		}
	})
	p.step("a pull request gets a namespace until it is closed", func(t *testing.T) {
		hub.apply(argoSecrets+"forge", object{"apiVersion": "v1", "kind": "Secret", "metadata": object{"name": "forge"}, "stringData": object{"token": "made-up"}})
		commit := hub.text(applications+"dev.a.app.web", "status", "sync", "revision")
		pulls.setHead(commit)
		for _, set := range []string{"dev.previews.web", "dev.previews.web.namespaces"} { // they failed for want of the token, and would wait
			hub.patch(argoAPI+"applicationsets/"+set, "metadata.annotations", object{"argocd.argoproj.io/application-set-refresh": "true"})
		}
		eventually(t, "both previews run", func() bool {
			return a.image(deployment("web-pr-7", "web")) == webImage+":sha-"+commit && b.has(deployment("plain-pr-7", "plain"))
		})
		if values := a.values("web-pr-7", "web"); values["host"] != "web-pr-7.example.com" || values["note"] != "{{ .branch }} {7} <&>" {
			t.Errorf("the preview rendered with %v", values)
		}
		if a.has("/api/v1/namespaces/web-pr-8") || b.has("/api/v1/namespaces/plain-pr-8") {
			t.Error("a pull request without the label has a preview")
		}
		wantRows(t, p.ok("status", "dev", "--sandbox"), `a web#7`)
		pulls.setHead("")
		eventually(t, "both previews are gone", func() bool {
			return !a.has("/api/v1/namespaces/web-pr-7") && !b.has("/api/v1/namespaces/plain-pr-7") &&
				!hub.has(applications+"dev.a.app.web.pr-7") && !hub.has(applications+"dev.a.app.web.pr-7.namespace")
		})
	})
	p.step("without a push the preview is empty, and Image Updater's commit needs no update", func(t *testing.T) {
		for _, key := range []string{"a", "b"} {
			p.write("deploy/web/.argocd-source-dev."+key+".app.api.yaml", "helm:\n  parameters:\n"+
				"  - name: image.repository\n    value: "+apiImage+"\n    forcestring: true\n  - name: image.tag\n    value: 1.1.0\n    forcestring: true\n")
		}
		p.wantNoChanges("dev") // which also commits the working tree to the sandbox's repository
		for key, c := range map[string]cluster{"a": a, "b": b} {
			hub.patch(applications+"dev."+key+".app.api", "metadata.annotations", object{"argocd.argoproj.io/refresh": "normal"})
			eventually(t, key+" runs the new version", func() bool { return c.image(deployment("shop", "api")) == apiImage+":1.1.0" })
		}
	})
	second := push(t, webImage+":main")
	p.step("a new image waits for a new add-on", func(t *testing.T) {
		a.hold("cert-manager", true)
		setClusters("cert-manager: {email: platform@example.com}")
		p.startUp("dev", "--timeout", "10s").exits(1, "applications wait for the add-ons of a", "from "+webImage+":main@"+first, "to   "+webImage+":main@"+second)
		wantImage(t, "web", webImage+":main@"+first)
		a.hold("cert-manager", false)
	})
	p.step("the next up deploys the push, keeps Image Updater's version, and removes what has left", func(t *testing.T) {
		untouched := a.get(deployment("shop", "api"))["spec"]
		delete(apps, "plain")
		setApps()
		status := decode[struct{ Addons, Apps []object }](t, p.up("dev", "--json"))
		wantImage(t, "web", webImage+":main@"+second)
		wantImage(t, "api", apiImage+":1.1.0")
		if !reflect.DeepEqual(untouched, a.get(deployment("shop", "api"))["spec"]) || a.has(deployment("shop", "plain")) {
			t.Error("api must stay as it is, and plain go")
		}
		if len(status.Addons) == 0 || !strings.Contains(fmt.Sprint(status.Apps), "app:canary") {
			t.Errorf("the status is %v", status)
		}
	})
	p.step("destroy is not held up by applications", func(*testing.T) { p.ok("destroy", "dev", "--sandbox") })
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
