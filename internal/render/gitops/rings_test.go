package gitops

import (
	"maps"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
)

func TestTheLastRingWithArgoCDsClustersKeepsTheStacksSet(t *testing.T) {
	f := Fleet{Stack: "dev", Clusters: map[string]*addon.Set{"a": nil, "b": nil, "c": nil}, Rings: map[string]int{"a": 1, "b": 3, "c": 3}}
	if got, want := f.Sets(), map[string]string{"a": "dev.infra-charts.ring-1", "b": "dev.infra-charts", "c": "dev.infra-charts"}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTheEarliestSetThatListsAClusterDeliversToIt(t *testing.T) {
	templates := Templates{
		"dev.infra-charts": "index (dict `dev-a` `1` `dev-b` `1` `dev-c` `1`", "dev.infra-charts.ring-10": "index (dict `dev-a` `1` `dev-b` `1`",
		"dev.infra-charts.ring-2": "index (dict `dev-a` `1`",
	}
	for cluster, want := range map[string]string{"dev-a": "dev.infra-charts.ring-2", "dev-b": "dev.infra-charts.ring-10", "dev-c": "dev.infra-charts", "dev-d": ""} {
		if got := templates.SetOf(cluster); got != want {
			t.Errorf("%s: got %q, want %q", cluster, got, want)
		}
	}
}
