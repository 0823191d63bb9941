package rings

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

// inputs returns a marker's, from the planned digest of the canary and the secret digest of what only a run knows.
func inputs(planned, resolved string) resource.PropertyMap {
	canary := resource.PropertyMap{
		rollout.PlannedInput: resource.NewProperty(planned), rollout.ResolvedInput: resource.MakeSecret(resource.NewProperty(resolved)),
	}
	return resource.PropertyMap{rollout.ClustersInput: resource.NewProperty(resource.PropertyMap{"canary": resource.NewProperty(canary)})}
}

func TestWhenAGateWaits(t *testing.T) {
	for name, c := range map[string]struct {
		before resource.PropertyMap
		// running holds the keys of the clusters that run, and last is the digest that shop has passed its gate with.
		running           map[string]bool
		last              string
		moved, unfinished bool
		want              string
	}{
		"a planned change":                 {before: inputs("old", "same"), want: "soak"},
		"a new secret":                     {before: inputs("same", "old"), want: "soak"},
		"rings come to a running stack":    {want: "soak"},
		"a revert":                         {before: inputs("same", "same"), moved: true, want: "revert"},
		"a revert that was cut off":        {before: inputs("same", "same"), unfinished: true, want: "revert"},
		"another cluster comes or goes":    {before: inputs("same", "same")},
		"nothing runs after the ring":      {before: inputs("old", "same"), running: map[string]bool{"canary": true}},
		"a new canary alone":               {running: map[string]bool{"shop": true}, last: "wanted"},
		"a new canary and a shared change": {running: map[string]bool{"shop": true}, last: "old", want: "soak"},
	} {
		m := markers{
			Rollout: &Rollout{Args: Args{
				Runs:     func(key string) bool { return c.running == nil || c.running[key] },
				Digests:  rollout.Digests{2: {"shop": "wanted"}},
				Deployed: rollout.State{Gates: map[string]rollout.Marker{"ring-2": {Planned: map[string]string{"shop": c.last}}}},
			}},
			stage: &stage{Ring: rollout.Ring{Number: 1, Clusters: []string{"canary"}}},
			later: []*stage{{Ring: rollout.Ring{Number: 2, Clusters: []string{"shop"}}}},
		}
		if m.moved.Store(c.moved); c.unfinished {
			m.Deployed.Starts = map[string]rollout.Marker{"ring-1": {Planned: map[string]string{"canary": "broken"}}}
		}
		args := &pulumi.ResourceHookArgs{OldInputs: c.before, NewInputs: inputs("same", "same")}
		if soaks, reverts := m.mustSoak(args), m.reverts(args); soaks != (c.want == "soak") || reverts != (c.want == "revert") {
			t.Errorf("%s: soaks %t, reverts %t", name, soaks, reverts)
		}
	}
}
