package fleet

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const nodes = "/api/v1/nodes"

func unreadyNode(age time.Duration, spec string) string {
	return list(fmt.Sprintf(`{"metadata": {"name": "n", "creationTimestamp": %q}, "spec": {%s},
		"status": {"conditions": [{"type": "Ready", "status": "False", "message": "no network"}]}}`, time.Now().Add(-age).Format(time.RFC3339), spec))
}

func TestWhatKeepsARingFromPassing(t *testing.T) {
	const values = "/api/v1/namespaces/flux-system/configmaps/web"
	for name, c := range map[string]struct {
		delivery gitops.Delivery
		edit     func(*server)
		want     string
	}{
		"nothing, under Helm":          {gitops.ByHelm, func(*server) {}, ""},
		"nothing, under Argo CD":       {gitops.ByArgoCD, func(*server) {}, ""},
		"nothing, under Flux":          {gitops.ByFlux, func(s *server) { s.answers[values] = `{"data": {"values.yaml": "{}"}}` }, ""},
		"values that Flux has not had": {gitops.ByFlux, func(s *server) { s.answers[values] = `{"data": {"values.yaml": "{\"a\": 1}"}}` }, "Flux has not applied its new values"},
		"a rollout under Argo CD":      {gitops.ByArgoCD, func(s *server) { s.setArgo(t, argoState{rolling: true}) }, "a/web: Synced, Progressing"},
		"pods that are not ready":      {gitops.ByHelm, func(s *server) { s.setWorkload(1, "") }, "0 of 1 pods ready"},
		"not a release's old failure":  {gitops.ByHelm, func(s *server) { s.setRevisions(t, "deployed", "failed") }, ""},
		"a missing workload":           {gitops.ByHelm, (*server).deleteWorkload, "needs `keelson up dev --repair`"},
		"a node that is not ready":     {gitops.ByHelm, func(s *server) { s.answers[nodes] = unreadyNode(time.Hour, "") }, "the node n is not ready; no network"},
		"not a node that joins":        {gitops.ByHelm, func(s *server) { s.answers[nodes] = unreadyNode(0, "") }, ""},
		"not a node that is drained":   {gitops.ByHelm, func(s *server) { s.answers[nodes] = unreadyNode(time.Hour, `"unschedulable": true`) }, ""},
		"nodes that cannot be read":    {gitops.ByHelm, func(s *server) { s.answers[nodes] = forbidden }, forbidden},
		"CoreDNS": {gitops.ByHelm, func(s *server) {
			s.answers["/apis/apps/v1/namespaces/kube-system/deployments/coredns"] = `{"spec": {"replicas": 2}}`
		}, "Deployment/coredns has 0 of 2 pods ready"},
	} {
		s := newServer(t)
		s.answers[nodes] = list()
		c.edit(s)
		err := s.fleet(t, c.delivery).Soak(t.Context(), Soak{Name: "ring 1", Say: func(string) {}})
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestASoakStartsAgainAfterAnyTrouble(t *testing.T) {
	t.Parallel()
	var looks atomic.Int32
	s := newServer(t)
	f := s.fleet(t, gitops.ByHelm)
	f.Clusters[0].Client = kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != nodes {
			s.answer(w, r)
		} else if looks.Add(1) == 2 {
			_, _ = io.WriteString(w, unreadyNode(time.Hour, ""))
		}
	})
	var said []string
	err := f.Soak(t.Context(), Soak{Name: "it", For: time.Nanosecond, Timeout: time.Hour, Say: func(line string) { said = append(said, line) }})
	want := []string{
		"it is healthy, and soaks for 1ns.", "it is no longer healthy, so its soak starts again.",
		"it waits for a: Synced, Degraded: the node n is not ready; no network", "it is healthy, and soaks for 1ns.",
	}
	if err != nil || !slices.Equal(said, want) || looks.Load() != 4 {
		t.Errorf("after %d looks it said %q, and returned %v", looks.Load(), said, err)
	}
}
