package helmstate

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

// clusterWith serves the history of the release ns/app, given as "REVISION STATUS", and forbids all else.
func clusterWith(t *testing.T, history ...string) *kube.Client {
	t.Helper()
	return kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/namespaces/ns/secrets" || r.URL.Query().Get("labelSelector") != "owner=helm,name=app" {
			http.Error(w, "forbidden", http.StatusForbidden)
			return
		}
		var items []string
		for _, entry := range history {
			revision, status, _ := strings.Cut(entry, " ")
			items = append(items, fmt.Sprintf(`{"metadata": {"labels": {"version": %q, "status": %q}}}`, revision, status))
		}
		fmt.Fprintf(w, `{"items": [%s]}`, strings.Join(items, ","))
	})
}

func TestAStuckReleaseNamesTheWayOut(t *testing.T) {
	for _, tt := range []struct {
		history            []string
		revision, deployed int
		recovery           string
	}{
		{nil, 0, 0, ""},
		{[]string{"1 superseded", "2 deployed", "x pending-upgrade"}, 2, 2, ""},
		{[]string{"1 deployed", "2 failed"}, 2, 1, ""},
		{[]string{"1 pending-install"}, 1, 0, "helm uninstall app --namespace ns"},
		{[]string{"10 pending-upgrade", "8 superseded", "9 deployed"}, 10, 9, "helm rollback app 9 --namespace ns"},
		{[]string{"1 deployed", "2 failed", "3 pending-rollback"}, 3, 1, "helm rollback app 1 --namespace ns"},
		{[]string{"1 deployed", "2 uninstalling"}, 2, 1, "helm uninstall app --namespace ns"},
	} {
		got, err := Read(t.Context(), clusterWith(t, tt.history...), "ns", "app")
		if err != nil || got.Revision != tt.revision || got.Deployed != tt.deployed {
			t.Errorf("%q: got %+v, %v", tt.history, got, err)
		}
		if stuck := got.Stuck(); (stuck != nil) != (tt.recovery != "") || !strings.Contains(fmt.Sprint(stuck), tt.recovery) {
			t.Errorf("%q: got %v, want %q", tt.history, stuck, tt.recovery)
		}
	}
}

func TestARefusedReadIsNotTakenForAnAbsentRelease(t *testing.T) {
	if _, err := Read(t.Context(), clusterWith(t), "ns", "other"); err == nil || !strings.Contains(err.Error(), "release other") {
		t.Errorf("got %v", err)
	}
}
