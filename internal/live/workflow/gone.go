package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
)

// forgetGone takes the clusters that were deleted by hand off the hub and out of the state, if there are any and the user agrees.
func (s Stack) forgetGone(ctx context.Context, allowed ledger.Allowed) (forgot bool, err error) {
	state, err := s.Engine.State(ctx)
	if err != nil {
		return false, err
	}
	if s.Limited { // Building a cluster again takes an update of what the clusters share.
		return false, s.explainGone(ctx, state)
	}
	t := s.World.Teardown(state, nil)
	gone, err := t.Gone(ctx, slices.Contains(allowed.Deletions, ledger.JoinedHub))
	if err != nil || len(gone) == 0 {
		return false, err
	}
	var losses []string
	for _, c := range gone {
		if c.Joined {
			losses = append(losses, "The hub "+c.Name+" does not answer. The state will forget what the stack has on it, and nothing there is removed.")
		} else {
			losses = append(losses, "EKS no longer has "+c.Name+". It will be taken off the hub, and the state will forget all that was in it. "+
				"Its load balancers, volumes and Karpenter's instances stay in AWS, for you to delete.")
		}
	}
	if err := s.Ask(ctx, Question{Action: "Edit the state of", Losses: losses}); err != nil {
		return false, err
	}
	if err := s.Guard.MayChange(ctx); err != nil { // Another run may have begun while the question stood.
		return false, err
	}
	if err := t.Unregister(ctx, gone); err != nil {
		return false, err
	}
	return true, s.Guard.Forget(ctx, gone)
}

// explainGone returns nil unless it is sure that a cluster is gone.
func (s Stack) explainGone(ctx context.Context, state engine.State) error {
	gone, _ := s.World.Teardown(state, nil).Gone(ctx, false) // The failure that it explains matters more.
	var names []string
	for _, c := range gone {
		names = append(names, c.Name)
	}
	if len(names) == 0 {
		return nil
	}
	if s.Limited {
		return fmt.Errorf("%w. It cannot do that with --cluster", teardown.GoneError(s.Name, names))
	}
	return teardown.GoneError(s.Name, names)
}
