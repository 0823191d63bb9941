package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
	"github.com/keelson-platform/keelson/stacks"
)

// confirmUpdate asks before an update. It returns the clusters that are about to go without their marker's hook
// clearing them: those that are replaced, never came up in full, or were last deployed by a release without markers.
func (a *app) confirmUpdate(ctx context.Context, s *session, state engine.State, changes []engine.Change) (*teardown.Stack, error) {
	going := func(token, name string) bool {
		return slices.ContainsFunc(changes, func(change engine.Change) bool {
			urn := resource.URN(change.URN)
			return (change.Op == "delete" || change.Op == "replace") && string(urn.Type()) == token && urn.Name() == name
		})
	}
	t := teardownOf(s.Stack, state)
	t.Clusters = slices.DeleteFunc(t.Clusters, func(c teardown.Cluster) bool {
		return !going("aws:eks/cluster:Cluster", c.Key+"-eksCluster") || going(teardown.Marker, teardown.MarkerName(c.Key))
	})
	lines, err := t.Survey(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range t.Clusters { // the hub in the state may not be the stack file's, so each is asked
		if c.Kubeconfig == "" {
			continue
		}
		if err := teardown.RefuseSharedHub(ctx, c.Kubeconfig, s.Name); err != nil {
			return nil, err
		}
	}
	a.sayAll(lines)
	return t, a.confirm(ctx, "Update", s.Stack)
}

// clearAndUpdate clears the clusters that confirmUpdate has returned, and then runs the update that removes or replaces them.
func (a *app) clearAndUpdate(ctx context.Context, s *session, t *teardown.Stack, options engine.Options) error {
	timeout, err := envvar.Wait()
	if err == nil { // clearing takes no lock, and another run may have begun while the question stood
		err = s.mayUpdate(ctx)
	}
	if err != nil {
		return err
	}
	err = a.clearForUpdate(ctx, s, t, timeout)
	if err == nil {
		err = s.pulumi.Up(ctx, a.stderr, options)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe clusters that go may have lost their load balancers and nodes already. Run the command again to go on. "+
			"To keep them instead, take the change back and %s", err, repairAdvice(s.Stack))
	}
	return nil
}

// clearForUpdate clears the clusters, and tells the state what went and what will go with them.
func (a *app) clearForUpdate(ctx context.Context, s *session, t *teardown.Stack, timeout time.Duration) error {
	if err := t.Clear(ctx, timeout, a.say); err != nil {
		return err
	}
	for _, urn := range t.Registrations() { // Pulumi cannot update a Secret that clearing has deleted
		if err := s.pulumi.Reread(ctx, a.stderr, urn); err != nil {
			return err
		}
	}
	if s.guard == nil {
		return nil
	}
	return s.guard.Abandon(ctx, t.Providers())
}

// repairAdvice says how to undo a clearing.
func repairAdvice(stack *stacks.Stack) string {
	advice := "run `keelson up " + stack.Name + " --repair`"
	if slices.ContainsFunc(stack.Clusters, func(c *stacks.Cluster) bool { return c.Delivery == stacks.Flux }) {
		advice += ", and `flux resume kustomization --all` on each cluster of Flux's"
	}
	return advice
}
