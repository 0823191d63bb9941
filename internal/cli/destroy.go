package cli

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) destroyCommand() *cobra.Command {
	var timeout time.Duration
	cmd := a.stackCommand("destroy", "Remove what the controllers made, then every resource of the stack", func(ctx context.Context, stack *stacks.Stack) error {
		if timeout <= 0 {
			return errors.New("--timeout must be more than zero, such as 20m")
		}
		s, err := a.connect(ctx, stack, false)
		if err == nil {
			err = s.mayChange(ctx)
		}
		if err != nil {
			return err
		}
		before, err := s.pulumi.State(ctx)
		if err != nil {
			return err
		}
		t := teardownOf(s.Stack, before)
		if err := a.destroy(ctx, s, t, timeout); err != nil {
			return err
		}
		return a.reportDestroyed(ctx, t, before.Resources)
	})
	cmd.Example = "  keelson destroy dev\n  keelson destroy dev --sandbox --timeout 5m"
	cmd.Flags().DurationVar(&timeout, "timeout", 30*time.Minute, "how long to wait for load balancers and nodes to go")
	return a.withJSON(a.withSandbox(a.withYes(cmd)))
}

func teardownOf(stack *stacks.Stack, state engine.State) *teardown.Stack {
	var hubKey, zoneID string
	if !stack.Spec.Hub.Joins() {
		hubKey = stack.Spec.Hub.Cluster
	}
	if stack.Spec.DNS != nil {
		zoneID = stack.Spec.DNS.ZoneID
	}
	return teardown.Read(stack.Name, stack.Spec.Region, hubKey, zoneID, state.All)
}

func (a *app) destroy(ctx context.Context, s *session, t *teardown.Stack, timeout time.Duration) error {
	losses, err := t.Review(ctx)
	if err != nil {
		return fmt.Errorf("%s cannot be destroyed yet, and nothing was changed:\n%w", s.Name, err)
	}
	if !a.yes && !a.sandbox {
		if err := s.pulumi.Destroy(ctx, a.stderr, skipClearing, true); err != nil {
			return err
		}
	}
	a.sayAll(losses)
	if err := a.confirm(ctx, "Destroy", s.Stack); err != nil {
		return err
	}
	var cleared atomic.Bool
	err = s.pulumi.Destroy(ctx, a.stderr, func(program *pulumi.Context) error {
		if !t.Joins && t.HubKubeconfig != "" { // a stack may have joined while the question stood
			if err := teardown.RefuseSharedHub(ctx, t.HubKubeconfig, s.Name); err != nil {
				return err
			}
		}
		if err := t.Clear(ctx, timeout, a.say); err != nil {
			return err
		}
		if _, err := t.SweepInterfaces(ctx, a.say); err != nil {
			return err
		}
		cleared.Store(true)
		return skipClearing(program)
	}, false)
	if err != nil && ctx.Err() == nil && cleared.Load() { // the second attempt neither refuses nor clears
		err = a.unpin(ctx, s, t.Clusters, err)
	}
	if err != nil {
		return fmt.Errorf("%w\nRun destroy again to go on. To keep the stack instead, %s", err, repairAdvice(s.Stack))
	}
	if t.Joins && t.HubKubeconfig != "" {
		hub, err := clientFor(t.HubKubeconfig)
		if err == nil {
			err = fleet.Forget(ctx, hub, s.Name, nil)
		}
		if err != nil {
			a.say("warning: the stack's Applications are left on the hub: %v", err)
		}
	}
	return nil
}

// skipClearing stands in for the program's hook, since destroy clears all clusters at once, marked or not.
func skipClearing(program *pulumi.Context) error {
	hook, err := program.RegisterResourceHook(teardown.Hook, func(*pulumi.ResourceHookArgs) error { return nil }, nil)
	if err != nil {
		return err
	}
	// A program waits for a hook's registration only if a resource is bound to it. This one goes again at once.
	var bound struct{ pulumi.ResourceState }
	return program.RegisterComponentResource(teardown.Marker, "hook", &bound,
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: []*pulumi.ResourceHook{hook}}))
}

// unpin follows a failure. It goes on if leaked network interfaces may have been the cause, and else names those that are left.
func (a *app) unpin(ctx context.Context, s *session, clusters []teardown.Cluster, failure error) error {
	state, err := s.pulumi.State(ctx)
	if err != nil {
		return failure
	}
	t := teardownOf(s.Stack, state)
	t.Clusters = clusters // they may have left the state by the time that a subnet is found to be pinned
	if swept, err := t.SweepInterfaces(ctx, a.say); err != nil {
		return errors.Join(failure, err)
	} else if swept > 0 {
		return s.pulumi.Destroy(ctx, a.stderr, skipClearing, false)
	}
	if pinning, err := t.Pinning(ctx); err == nil && pinning != "" {
		return fmt.Errorf("%w\nThe VPC still holds these network interfaces: %s", failure, pinning)
	}
	return failure
}

func (a *app) reportDestroyed(ctx context.Context, t *teardown.Stack, deleted int) error {
	volumes, err := t.Volumes(ctx)
	if err != nil {
		a.say("warning: cannot list the volumes that remain: %v", err)
		volumes = nil
	}
	if a.json {
		return a.printJSON(struct {
			Deleted int               `json:"deleted"`
			Volumes []teardown.Volume `json:"volumes"`
		}{deleted, volumes})
	}
	a.print("%s is empty. Its backend and its key stay.", t.Name)
	if len(volumes) > 0 {
		a.print("These volumes stay too, and cost money until you delete them:")
	}
	for _, v := range volumes {
		a.print("  %s  %d GiB  %s", v.ID, v.GiB, v.Claim)
	}
	return nil
}

func (a *app) sayAll(lines []string) {
	for _, line := range lines {
		a.say("%s", line)
	}
}
