package fleet

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestNudge(t *testing.T) {
	const (
		old     = `"syncResult": {"source": {"repoURL": "repo", "targetRevision": "1"}}`
		current = `"syncResult": {"source": {"repoURL": "repo", "targetRevision": "2"}}`
		failed  = `"sync": {"status": "OutOfSync"}, "operationState": {"phase": "Failed", ` + current + `}`
	)
	for name, tt := range map[string]struct {
		annotations, status, want string
		times                     int
	}{
		"an outdated sync is ended":       {status: `"operationState": {"phase": "Running", ` + old + `}`, want: `"phase":"Terminating"`, times: 2},
		"a current sync runs on":          {status: `"operationState": {"phase": "Running", ` + current + `}`},
		"a failed sync is restarted once": {status: failed, want: `"operationState":null`, times: 1},
		"unless it is paused":             {annotations: `"keelson.dev/paused": "true"`, status: failed},
		"a pause ends an automatic sync": {
			annotations: `"keelson.dev/paused": "true"`, want: `"phase":"Terminating"`, times: 2,
			status: `"operationState": {"phase": "Running", "operation": {"initiatedBy": {"automated": true}}}`,
		},
		"and not one by hand": {annotations: `"keelson.dev/paused": "true"`, status: `"operationState": {"phase": "Running", ` + old + `}`},
		"a CRD is looked at again": {
			status: `"resources": [{"kind": "CustomResourceDefinition", "status": "Synced", "health": {"status": "Progressing"}}]`,
			want:   `"argocd.argoproj.io/refresh":"normal"`, times: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			patches := make(chan string, 2)
			hub := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPatch {
					body, _ := io.ReadAll(r.Body)
					patches <- string(body)
				}
				_, _ = fmt.Fprintf(w, `{"items": [{"metadata": {"name": "a", "annotations": {%s}},
					"spec": {"source": {"repoURL": "repo", "targetRevision": "2"}}, "status": {%s}}]}`, tt.annotations, tt.status)
			})
			nudger := Nudger{Hub: hub, Stack: "dev"}
			for range 2 {
				if err := nudger.Nudge(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			if len(patches) != tt.times {
				t.Fatalf("%d patches, want %d", len(patches), tt.times)
			}
			for range tt.times {
				if got := <-patches; !strings.Contains(got, tt.want) {
					t.Errorf("patched with %s", got)
				}
			}
		})
	}
}
