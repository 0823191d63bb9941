package fleet

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const (
	kustomizations = "/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations"
	sourceAPI      = "/apis/source.toolkit.fluxcd.io/v1"
	gitRepository  = sourceAPI + "/namespaces/flux-system/gitrepositories/keelson"

	readyCondition = `{"type": "Ready", "status": "True"}`
	appliedPath    = `{"metadata": {"namespace": "flux-system", "name": "keelson"}, "spec": {"sourceRef": {"kind": "GitRepository", "name": "keelson"}},
		"status": {"conditions": [` + readyCondition + `], "lastAppliedRevision": "main@sha1:0123456789abcdef",
			"inventory": {"entries": [{"id": "web_web_apps_Deployment", "v": "v1"}]}}}`
)

// withFluxPath returns a fleet that has nothing but a flux.path, which is in order.
func (s *server) withFluxPath(t *testing.T) Fleet {
	s.answers[kustomizations] = list(appliedPath)
	s.answers[sourceAPI] = `{"resources": [{"name": "gitrepositories", "kind": "GitRepository", "namespaced": true}]}`
	s.answers[gitRepository] = `{"metadata": {}, "status": {"conditions": [` + readyCondition + `], "artifact": {"revision": "main@sha1:0123456789abcdef"}}}`
	f := s.fleet(t, gitops.ByFlux)
	f.Apps, f.Clusters[0].FluxPath = nil, "clusters/a"
	s.answers[argoResources+"applications?apps"] = list()
	return f
}

func TestTheRowOfFluxPath(t *testing.T) {
	const failed = `{"type": "Ready", "status": "False", "message": "it failed"}`
	for want, c := range map[string]struct{ path, old, new string }{
		"Synced, Healthy":                             {},
		"OutOfSync, Missing: not deployed yet":        {kustomizations, appliedPath, ""},
		"Unknown, Unknown: Flux has not reported":     {kustomizations, readyCondition, ""},
		"OutOfSync, Degraded: it failed":              {kustomizations, readyCondition, failed},
		"OutOfSync, Degraded: its source: it failed":  {gitRepository, readyCondition, failed},
		"OutOfSync, Progressing: Flux is applying it": {gitRepository, "0123", "4567"},
		"OutOfSync, Progressing":                      {kustomizations, `"metadata": {`, `"metadata": {"generation": 2, `},
		"Unknown, Unknown: reading its repository":    {gitRepository, `{}`, `{"annotations": {"reconcile.fluxcd.io/requestedAt": "now"}}`},
		"Paused": {kustomizations, `"spec": {`, `"spec": {"suspend": true, `},
		"OutOfSync, Missing: Deployment/other is missing":        {kustomizations, "web_web_", "web_other_"},
		"Synced, Degraded: Deployment/web has 0 of 1 pods ready": {webWorkload, `"readyReplicas": 1`, `"readyReplicas": 0`},
	} {
		s := newServer(t)
		f := s.withFluxPath(t)
		s.answers[c.path] = strings.Replace(s.answers[c.path], c.old, c.new, 1)
		wantRow(t, f.AppStatus(t.Context()), "a/flux-system/keelson: "+want)
	}
}

func TestATenantsKustomizationIsShownAndNotWaitedFor(t *testing.T) {
	s := newServer(t)
	f := s.withFluxPath(t)
	s.answers[kustomizations] = list(appliedPath, `{"metadata": {"namespace": "shop", "name": "shop",
		"labels": {"kustomize.toolkit.fluxcd.io/namespace": "flux-system", "kustomize.toolkit.fluxcd.io/name": "keelson"}},
		"status": {"conditions": [{"type": "Ready", "status": "False", "message": "forbidden"}]}}`)
	rows, err := f.Await(t.Context(), Wait{Timeout: time.Millisecond, Excused: func(r Row) bool { return r.Addon != "" }})
	if err != nil || len(rows) != 3 || rows[1].Version != "main@sha1:01234567" || rows[2].Fine() {
		t.Fatalf("got %v and %v", rows, err)
	}
	wantRow(t, rows[2:], "a/shop/shop: OutOfSync, Degraded: forbidden")
}

func TestRefreshHasFluxReadTheRepository(t *testing.T) {
	s := newServer(t)
	f := s.withFluxPath(t)
	delete(s.answers, gitRepository) // That is no error, since the row says it.
	if err := f.RefreshApps(t.Context()); err != nil || !slices.Contains(s.asked, "PATCH "+gitRepository) {
		t.Errorf("asked %q, and got %v", s.asked, err)
	}
}

func TestAReleaseThatWaitsForAnotherIsNotDegraded(t *testing.T) {
	s := newServer(t)
	s.setFlux("False")
	s.answers[helmReleases] = strings.Replace(s.answers[helmReleases], `"message"`, `"reason": "DependencyNotReady", "message"`, 1)
	wantRow(t, s.fleet(t, gitops.ByFlux).Status(t.Context()), "a/web: OutOfSync, Progressing")
}

func TestAChangedReleaseDoesNotQuoteItsLastSuccess(t *testing.T) {
	s := newServer(t)
	s.answers[helmReleases] = strings.Replace(s.answers[helmReleases], `"name": "web"`, `"name": "web", "generation": 2`, 1)
	wantRow(t, s.fleet(t, gitops.ByFlux).Status(t.Context()), "a/web: OutOfSync, Progressing: Flux has not finished with it")
}
