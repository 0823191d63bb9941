package teardown

import (
	"strings"
	"testing"
	"time"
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
