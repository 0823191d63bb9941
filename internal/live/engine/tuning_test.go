package engine

import (
	"os"
	"strings"
	"testing"
)

func TestTuningFollowsTheStacksSizeAndLeavesTheUsersVariablesAlone(t *testing.T) {
	t.Setenv("NODE_OPTIONS", "")
	t.Setenv("GOGC", "100")
	if env := (Tuning{}).variables(0); len(env) > 0 {
		t.Errorf("got %q", env)
	}
	for _, name := range []string{"NODE_OPTIONS", "GOGC"} {
		if err := os.Unsetenv(name); err != nil { //nolint:forbidigo // Setenv puts it back, and cannot unset it.
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		Tuning
		running int
		want    string
	}{
		{Tuning{Clusters: 2}, 2, "NODE_OPTIONS=--stack-trace-limit=0 GOGC=300"},
		{Tuning{Clusters: 8, OwnPrograms: true}, 8, ""},
		{Tuning{Clusters: 20, OwnPrograms: true}, 0, ""},
		{Tuning{Clusters: 50, OwnPrograms: true}, 0, "GOGC=30"},
		{Tuning{Clusters: 2, OwnPrograms: true}, 50, "GOGC=30"},
	} {
		if got := strings.Join(c.variables(c.running), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
