package fleet

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// The paths of the add-on web's objects.
const (
	webHistory    = "/api/v1/namespaces/web/secrets"
	webSettings   = "/api/v1/namespaces/web/configmaps"
	webPods       = "/api/v1/namespaces/web/pods?app=web"
	webWorkloads  = "/apis/apps/v1/namespaces/web/deployments"
	webWorkload   = webWorkloads + "/web"
	webIssuers    = "/apis/example.com/v1/issuers"
	helmReleases  = "/apis/helm.toolkit.fluxcd.io/v2/namespaces/flux-system/helmreleases"
	argoResources = "/apis/argoproj.io/v1alpha1/namespaces/argocd/"
)

// webManifest repeats a key and has an empty document, both of which Helm accepts.
const webManifest = `---
# Source: web/templates/nothing.yaml
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web, app: web}}
spec: {replicas: 1}
---
apiVersion: v1
kind: List
items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec: {ttlSecondsAfterFinished: 0}
`

// forbidden stands for an answer that the caller may not read.
const forbidden = "forbidden"

// server is a cluster that is its own hub. It holds its answers by path, with the label selector for pods.
type server struct {
	answers map[string]string
	mu      sync.Mutex
	asked   []string
}

// newServer returns a cluster on which the add-on web is in order, whatever delivers it, and so is the application shop.
func newServer(t *testing.T) *server {
	s := &server{answers: map[string]string{
		"/api":                 "{}",
		"/api/v1":              `{"resources": [{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}]}`,
		"/apis/apps/v1":        `{"resources": [{"name": "deployments", "kind": "Deployment", "namespaced": true}]}`,
		"/apis/example.com/v1": `{"resources": [{"name": "issuers", "kind": "Issuer"}]}`,
		webSettings:            list(`{"metadata": {"name": "settings"}}`),
		webIssuers:             list(`{"metadata": {"name": "main"}}`),

		"/apis/apps/v1/namespaces/web/statefulsets": list(),
		"/apis/apps/v1/namespaces/web/daemonsets":   list(),
		"/api/v1/namespaces/argocd/secrets":         forbidden,
	}}
	s.setRevisions(t, "deployed")
	s.setWorkload(1, `"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1`)
	s.setFlux("True")
	s.setArgo(t, argoState{})
	return s
}

func list(items ...string) string { return `{"items": [` + strings.Join(items, ",") + `]}` }

// setRevisions gives the release one revision for each status.
func (s *server) setRevisions(t *testing.T, statuses ...string) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = fmt.Fprintf(zipper, `{"chart": {"metadata": {"version": "1.0.0"}}, "manifest": %q}`, webManifest)
	_ = zipper.Close()
	release, err := json.Marshal([]byte(base64.StdEncoding.EncodeToString(zipped.Bytes())))
	if err != nil {
		t.Fatal(err)
	}
	var history []string
	for i, status := range statuses {
		history = append(history, fmt.Sprintf(`{"metadata": {"labels": {"version": "%d", "status": %q}}}`, i+1, status))
		s.answers[fmt.Sprintf("%s/sh.helm.release.v1.web.v%d", webHistory, i+1)] = fmt.Sprintf(`{"data": {"release": %s}}`, release)
	}
	s.answers[webHistory] = list(history...)
}

func (s *server) setWorkload(replicas int, status string) {
	s.answers[webWorkload] = fmt.Sprintf(`{"metadata": {"name": "web", "annotations": {"meta.helm.sh/release-name": "web"}},
		"spec": {"replicas": %d, "selector": {"matchLabels": {"app": "web"}}}, "status": {%s}}`, replicas, status)
	s.answers[webWorkloads] = list(s.answers[webWorkload])
}

func (s *server) deleteWorkload() {
	delete(s.answers, webWorkload)
	s.answers[webWorkloads] = list()
}

func (s *server) setFlux(ready string) {
	s.answers[helmReleases] = list(fmt.Sprintf(`{"metadata": {"name": "web"}, "spec": {"releaseName": "web", "storageNamespace": "web"},
		"status": {"conditions": [{"type": "Ready", "status": %q, "message": "Flux is at work"}]}}`, ready))
}

// argoState says how the Applications differ from those that are in order.
type argoState struct {
	// quiet names those that Argo CD last looked at an hour ago.
	quiet           []string
	paused, rolling bool
}

// The names of the Applications.
var (
	parentName = gitops.ParentName("dev", "a")
	childName  = gitops.ChildName("dev", "a", webAddon().Steps[0])
	appName    = apps.ApplicationName("dev", "a", "shop")
)

func (s *server) setArgo(t *testing.T, state argoState) {
	template, err := gitops.ValuesTemplate(addon.Values{"stack": "dev", "revisions": addon.Values{"dev-a": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	values, err := gitops.FillValues(template, "dev-a", "document")
	if err != nil {
		t.Fatal(err)
	}
	source := func(values string) string { return fmt.Sprintf(`{"repoURL": "repo", "helm": {"values": %q}}`, values) }
	application := func(name string) string {
		reconciled, health := time.Now(), Healthy
		if slices.Contains(state.quiet, name) {
			reconciled = reconciled.Add(-time.Hour)
		}
		if state.rolling && name != parentName {
			health = Progressing
		}
		return fmt.Sprintf(`{"metadata": {"name": %q, "labels": {%q: "a"}, "annotations": {%q: "%t"}},
			"spec": {"source": %s, "project": %q},
			"status": {"reconciledAt": %q, "sync": {"status": "Synced", "comparedTo": {"source": %[5]s}}, "health": {"status": %[8]q},
				"resources": [{"group": "apps", "version": "v1", "kind": "Deployment", "namespace": "web", "name": "web", "status": "Synced",
					"health": {"status": %[8]q, "message": "old replicas are pending termination"}}]}}`,
			name, gitops.ClusterLabel, gitops.PausedAnnotation, state.paused && name == childName,
			source(values), gitops.TeamProjectName("dev", "team"), reconciled.Format(time.RFC3339), health)
	}
	addons := `{"metadata": {"name": "dev.infra-charts"}, "spec": {"template": {"spec": {"source": ` + source(template) + `}}}}`
	s.answers[argoResources+"applicationsets"] = list(addons, fmt.Sprintf(`{"metadata": {"name": %q},
		"spec": {"generators": [{"list": {"elements": [{"app": "shop", "cluster": "a", "team": "team", "source": %s}]}}]}}`,
		apps.SetName("dev", false), source(values)))
	s.answers[argoResources+"applications"] = list(application(parentName), application(childName))
	s.answers[argoResources+"applications?apps"] = list(application(appName))
}

func (s *server) answer(w http.ResponseWriter, r *http.Request) {
	key := r.URL.Path
	switch selector := r.URL.Query().Get("labelSelector"); {
	case strings.HasSuffix(key, "/pods"):
		key += "?" + selector
	case strings.HasSuffix(selector, gitops.AppLabel):
		key += "?apps"
	}
	s.mu.Lock()
	s.asked = append(s.asked, r.Method+" "+key)
	s.mu.Unlock()
	switch answer, found := s.answers[key]; {
	case !found:
		w.WriteHeader(http.StatusNotFound)
	case answer == forbidden:
		http.Error(w, forbidden, http.StatusForbidden)
	default:
		_, _ = io.WriteString(w, answer)
	}
}

func webAddon() *addon.Set {
	web := &addon.Resolved{
		Selection: addon.Selection{Addon: &addon.Addon{Name: "web", Namespace: "web"}, Chart: addon.Chart{Version: "1.0.0"}},
		Install:   addon.Install{Objects: []addon.Object{{"apiVersion": "example.com/v1", "kind": "Issuer", "metadata": addon.Values{"name": "main"}}}},
	}
	return &addon.Set{Addons: []*addon.Resolved{web}, Steps: []*addon.Step{{Of: web, Phase: addon.Release}}}
}

// fleet returns one whose cluster a gets the add-on web by a delivery. It also has the application shop.
func (s *server) fleet(t *testing.T, delivery gitops.Delivery) Fleet {
	client := kubetest.Serve(t, s.answer)
	c := Cluster{Key: "a", Delivery: delivery, Client: client, Helm: &addon.Set{}, GitOps: webAddon()}
	if delivery == gitops.ByHelm {
		c.Helm, c.GitOps = c.GitOps, c.Helm
	}
	return Fleet{Stack: "dev", Hub: client, Clusters: []Cluster{c}, Apps: []*apps.App{{Name: "shop", Placements: []apps.Placement{{Cluster: "a"}}}}}
}

// wantRow checks that there is one row, and that its text starts with the first part and holds the others.
func wantRow(t *testing.T, rows []Row, start string, parts ...string) {
	t.Helper()
	lacks := func(part string) bool { return !strings.Contains(rows[0].String(), part) }
	if len(rows) != 1 || !strings.HasPrefix(rows[0].String(), start) || slices.ContainsFunc(parts, lacks) {
		t.Errorf("got  %v\nwant %s, with %q", rows, start, parts)
	}
}
