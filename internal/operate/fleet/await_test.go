package fleet

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// fluxBecomesReady returns a fleet with one add-on, which Flux reports as ready from the given look on.
func fluxBecomesReady(t *testing.T, from int32) Fleet {
	var looks atomic.Int32
	client := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "helmreleases" {
			return
		}
		ready := map[bool]string{true: "True", false: "False"}[looks.Add(1) >= from]
		_, _ = fmt.Fprintf(w, `{"items": [{"metadata": {"name": "web"},
			"status": {"conditions": [{"type": "Ready", "status": %q, "message": "no image"}]}}]}`, ready)
	})
	web := &addon.Resolved{Selection: addon.Selection{Addon: &addon.Addon{Name: "web"}}}
	set := &addon.Set{Addons: []*addon.Resolved{web}, Steps: []*addon.Step{{Of: web, Phase: addon.Release}}}
	return Fleet{Stack: "dev", Hub: client, Clusters: []Cluster{{Key: "shop", Delivery: gitops.ByFlux, Client: client, Helm: &addon.Set{}, GitOps: set}}}
}

func TestAwaitSaysWhatItWaitsForUntilThatSettles(t *testing.T) {
	var said []string
	rows, err := fluxBecomesReady(t, 2).Await(t.Context(), Wait{Timeout: time.Hour, Say: func(line string) { said = append(said, line) }})
	want := []string{"shop/web: OutOfSync, Degraded: no image", "shop/web: Synced, Healthy"}
	if err != nil || !slices.Equal(said, want) || len(rows) != 1 || !rows[0].Fine() {
		t.Errorf("said %q, and returned %v, %v", said, rows, err)
	}
}

func TestAwaitGivesTheRealReasonWhenTimeIsUp(t *testing.T) {
	rows, err := fluxBecomesReady(t, 1000).Await(t.Context(), Wait{Timeout: time.Nanosecond})
	if want := "the fleet is not healthy after 1ns:\n  shop/web: OutOfSync, Degraded: no image"; fmt.Sprint(err) != want || len(rows) != 1 {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestAwaitReportsAnExcusedRowWithoutWaitingForIt(t *testing.T) {
	rows, err := fluxBecomesReady(t, 1000).Await(t.Context(), Wait{Timeout: time.Nanosecond, Excused: func(r Row) bool { return r.Addon == "web" }})
	if err != nil || len(rows) != 1 || rows[0].Fine() {
		t.Errorf("got %v, %v", rows, err)
	}
}
