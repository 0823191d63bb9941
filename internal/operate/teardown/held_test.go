package teardown

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestAChallengeUnderWayIsEndedAndItsRecordBlocksNothing(t *testing.T) {
	fakeAWS(t, `{"ResourceRecordSets": [
		{"Type": "TXT", "Name": "_acme-challenge.ours.z.", "ResourceRecords": [{"Value": "\"proof\""}]},
		{"Type": "TXT", "Name": "_acme-challenge.theirs.z.", "ResourceRecords": [{"Value": "\"another\""}]}]}`)
	c, changes := clusterWith(t, "challenges", "certificates", "ingresses")
	c.Name = "dev-shop"
	s := &Stack{Clusters: []Cluster{c, {Name: "dev-emptied"}}, zone: Zone{ID: "ID"}, ownZone: "z"}

	if _, err := s.Review(t.Context()); err == nil || !strings.Contains(err.Error(), "made: TXT _acme-challenge.theirs.z. Delete") {
		t.Errorf("got %v, want only the record without a Challenge refused", err)
	}
	if err := c.Clear(t.Context(), time.Minute, t.Logf); err != nil || changes() != "DELETE ingresses, DELETE certificates, DELETE challenges" {
		t.Errorf("got %s, %v", changes(), err)
	}
}

// An operator may make its Certificate again as soon as that is deleted.
func TestCertificatesHoldNothingUpWithoutAChallenge(t *testing.T) {
	server := kubetest.Server(t, func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "certificates" || r.Method != http.MethodGet {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"items": [{"apiVersion": "cert-manager.io/v1", "kind": "Certificate", "metadata": {"name": "one"}}]}`)
	})
	c := Cluster{Key: "shop", Kubeconfig: kubetest.Kubeconfig(server, `{"token": "made-up"}`)}
	if err := c.Clear(t.Context(), time.Minute, t.Errorf); err != nil {
		t.Error(err)
	}
}
