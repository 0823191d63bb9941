package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/base/poll"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
)

// repairWait is how long Argo CD and Flux get to apply a repair and to say so, once the fleet is healthy.
const repairWait = 2 * time.Minute

// repair is an update that also puts back what drift reports. It fails unless the stack then has no drift.
func (a *app) repair(ctx context.Context, s *session, flags upFlags) error {
	flags.Refresh, flags.Force = true, true
	found, err := a.reachClusters(ctx, s, flags.updateFlags)
	if err != nil {
		return err
	}
	if err := setEnv(map[string]string{envvar.RepairReleases: strings.Join(found.Upgrades(), ",")}); err != nil {
		return err
	}
	if err := a.update(ctx, s, flags.updateFlags, found); err != nil {
		return err
	}
	deployed, err := a.deployed(ctx, s)
	if err != nil {
		return err
	}
	// Added rules go only now, since until the declared ones are back they may be the way in.
	left := deployed.CheckRest(ctx)
	failed := left.Within(found).Fix(ctx)
	if err := errors.Join(failed, a.settle(ctx, s, flags)); err != nil || flags.noWait || left.Clean() {
		return err
	}
	deadline := time.Now().Add(min(repairWait, flags.timeout))
	if err := poll.Until(ctx, fleet.PollInterval(len(s.Clusters)), func() (bool, error) {
		left = deployed.CheckRest(ctx)
		return left.Clean() || time.Now().After(deadline), ctx.Err()
	}); err != nil || left.Clean() {
		return err
	}
	return fmt.Errorf("the stack is updated, but this is left:\n%s", strings.TrimSpace(left.Text()))
}

// reachClusters returns the stack's drift. No refresh gets past an unreachable cluster, and the cause may be drift in
// AWS, such as a deleted rule or access entry. So that is then repaired by an update of its own.
func (a *app) reachClusters(ctx context.Context, s *session, flags updateFlags) (drift.Report, error) {
	found, err := a.checkDrift(ctx, s)
	if flags.Targets = found.URNs(); err == nil && found.Unreachable() && len(flags.Targets) > 0 {
		a.say("%sA cluster is unreachable, so the AWS resources among these are repaired first.", found.Text())
		if err = a.update(ctx, s, flags, drift.Report{}); err == nil {
			found, err = a.checkDrift(ctx, s)
		}
	}
	if err == nil && found.Unreachable() {
		err = fmt.Errorf("the repair needs every cluster, so run it again when all can be reached:\n%s", strings.TrimSpace(found.Text()))
	}
	return found, err
}
