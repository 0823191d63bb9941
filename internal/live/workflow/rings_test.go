package workflow

import (
	"context"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

var twoRings = rollout.Plan{Rings: []rollout.Ring{
	{Number: 1, Selector: map[string]string{"tier": "canary"}, Clusters: []string{"shop"}}, {Number: 2, Clusters: []string{"hub"}},
}}

func (f *fake) Progress(engine.State) (all []rollout.Progress, _ error) {
	for i, phase := range f.phases {
		all = append(all, rollout.Progress{Ring: twoRings.Rings[i], Phase: phase})
	}
	return all, nil
}

func TestAFailedUpdateNamesARingOnlyIfOneIsUnfinished(t *testing.T) {
	for want, phases := range map[string][]rollout.Phase{
		"up failed\nThe rollout stopped in ring 1 (tier=canary), on shop. This update has not changed": {rollout.Unfinished, rollout.Waiting},
		"up failed\nThe rollout stopped in ring 2 (the rest), on hub. Revert":                          {rollout.Done, rollout.Unfinished},
		"up failed": {rollout.Waiting, rollout.Unfinished},
	} {
		f := &fake{fails: []string{"up"}, phases: phases}
		s, ctx := f.stack(t)
		s.Rollout = twoRings
		if _, err := s.Up(ctx, Update{}); !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") != strings.Contains(want, "\n") {
			t.Errorf("%v: got %v", phases, err)
		}
	}
}

type stopping struct{ *fake }

func (stopping) Up(context.Context, engine.Options) error { return rollout.ErrStopped }

func TestAStopAfterARingIsNoFailureAndTidiesNothing(t *testing.T) {
	f := &fake{phases: []rollout.Phase{rollout.Done, rollout.Waiting}}
	s, ctx := f.stack(t)
	s.Rollout, s.Engine = twoRings, stopping{f}
	outcome, err := s.Up(ctx, Update{})
	if f.want(t, "guard preview await", err); len(outcome.Rings) != 2 || f.wait.Timeout != 0 {
		t.Errorf("got %+v, after a wait of %s", outcome, f.wait.Timeout)
	}
}

func TestAPreviewNamesItsRingsAndItsRemovals(t *testing.T) {
	changes := []engine.Change{
		{Op: "update", URN: prefix + urns.RingGate + "::ring-2"},
		{Op: "delete", URN: shopRelease, Step: &apitype.StepEventMetadata{Old: &apitype.StepEventStateMetadata{Custom: true}}},
	}
	lines := Stack{Rollout: twoRings}.describeRollout(changes)
	if len(lines) != 3 || lines[0] != "ring 2 (the rest): hub" || !strings.HasPrefix(lines[2], "Removals are not staged") || !strings.Contains(lines[2], "shop/kyverno/release") {
		t.Errorf("got %q", lines)
	}
	if lines := (Stack{}).describeRollout(changes); lines != nil {
		t.Errorf("a stack without rings got %q", lines)
	}
}
