package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/engine"
	"github.com/keelson-platform/keelson/internal/fleet"
	"github.com/keelson-platform/keelson/internal/kube"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) destroyCommand() *cobra.Command {
	return a.withJSON(a.withSandbox(a.withYes(a.stackCommand("destroy", "Delete every resource of the stack", func(ctx context.Context, stack *stacks.Stack) error {
		s, err := a.connect(ctx, stack, false)
		if err != nil {
			return err
		}
		before, err := s.pulumi.State(ctx)
		if err != nil {
			return err
		}
		hub, err := clientFor(before.Outputs.Hub.Kubeconfig)
		if err != nil {
			return err
		}
		if err := a.destroy(ctx, s, hub); err != nil {
			return err
		}
		if a.json {
			return a.printJSON(map[string]int{"deleted": before.Resources})
		}
		a.print("%s is empty. Its backend and its key stay.", stack.Name)
		return nil
	}))))
}

// destroy takes a nil hub for a stack that has never been up in full.
func (a *app) destroy(ctx context.Context, s *session, hub *kube.Client) error {
	if hub != nil && !s.Spec.Hub.Joins() {
		// After a destroy that was cut short, the hub may be gone already.
		if members, err := fleet.Members(ctx, hub, s.Name); err != nil {
			a.say("warning: cannot tell whether other stacks use this hub: %v", err)
		} else if len(members) > 0 {
			return fmt.Errorf("the hub still manages the clusters of %s: destroy those stacks first, or move them to another hub", strings.Join(members, ", "))
		}
	}
	// The preview fails on a protected resource, before anything else has gone.
	if err := s.pulumi.Destroy(ctx, a.stderr, true); err != nil {
		if s.Spec.Protect {
			return fmt.Errorf("%w\nTo delete protected clusters, zones and keys, set keelson:protect to false and run up first", err)
		}
		return err
	}
	if err := a.confirm(ctx, "Destroy", s.Stack); err != nil {
		return err
	}
	if err := s.pulumi.Destroy(ctx, a.stderr, false); err != nil {
		return err
	}
	if hub != nil && s.Spec.Hub.Joins() {
		if err := fleet.Forget(ctx, hub, s.Name, nil); err != nil {
			a.say("warning: the stack's Applications are left on the hub: %v", err)
		}
	}
	return nil
}

func (a *app) confirmUpdate(ctx context.Context, s *session, _ engine.State, _ []engine.Change) error {
	return a.confirm(ctx, "Update", s.Stack)
}
