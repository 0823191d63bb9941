package cli

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/engine"
	"github.com/keelson-platform/keelson/internal/envvar"
	"github.com/keelson-platform/keelson/internal/teardown"
)

// confirmUpdate asks before an update. It then clears the clusters that are about to go without their marker's hook
// doing so: those that are replaced, never came up in full, or were last deployed by a release without markers.
func (a *app) confirmUpdate(ctx context.Context, s *session, state engine.State, changes []engine.Change) error {
	going := func(token, name string) bool {
		return slices.ContainsFunc(changes, func(change engine.Change) bool {
			urn := resource.URN(change.URN)
			return (change.Op == "delete" || change.Op == "replace") && string(urn.Type()) == token && urn.Name() == name
		})
	}
	t := teardownOf(s.Stack, state)
	t.Clusters = slices.DeleteFunc(t.Clusters, func(c teardown.Cluster) bool {
		return !going("aws:eks/cluster:Cluster", c.Key+"-eksCluster") || going(teardown.Marker, c.Key+"/teardown")
	})
	lines, err := t.Survey(ctx)
	if err != nil {
		return err
	}
	for _, c := range t.Clusters { // the hub in the state may not be the stack file's, so each is asked
		if c.Kubeconfig == "" {
			continue
		}
		if err := teardown.RefuseSharedHub(ctx, c.Kubeconfig, s.Name); err != nil {
			return err
		}
	}
	a.sayAll(lines)
	if err := a.confirm(ctx, "Update", s.Stack); err != nil {
		return err
	}
	if len(t.Clusters) == 0 {
		return nil
	}
	timeout, err := envvar.Wait()
	if err == nil { // clearing takes no lock, and another run may have begun while the question stood
		err = s.mayUpdate(ctx)
	}
	if err != nil {
		return err
	}
	return t.Clear(ctx, timeout, a.say)
}
