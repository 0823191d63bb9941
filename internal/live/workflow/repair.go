package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/poll"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
)

// repairWait is how long Argo CD and Flux get to apply a repair and to say so, once the fleet is healthy.
const repairWait = 2 * time.Minute

// Drift compares the stack with what it last deployed. It writes nothing, and takes no lock.
func (s Stack) Drift(ctx context.Context) (drift.Report, error) {
	deployed, err := s.World.Deployed(ctx)
	if err != nil {
		return drift.Report{}, err
	}
	s.Say("Comparing %s with what it last deployed.", s.Name)
	return deployed.Check(ctx), ctx.Err()
}

// Repair is Up that also puts back what Drift reports. It fails unless the stack then has no drift.
func (s Stack) Repair(ctx context.Context, u Update) (*Outcome, error) {
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	u.Refresh, u.Force = true, true
	if outcome, done, err := s.rebuild(ctx, u); done || err != nil {
		return outcome, err
	}
	found, err := s.reachClusters(ctx, u)
	if err != nil {
		return nil, err
	}
	if err := s.update(ctx, u, found); err != nil {
		return nil, err
	}
	deployed, err := s.World.Deployed(ctx)
	if err != nil {
		return nil, err
	}
	// Added rules go only now, since until the declared ones are back they may be the way in.
	left := deployed.CheckRest(ctx)
	failed := left.Within(found).Fix(ctx)
	outcome, err := s.settle(ctx, u)
	if err := errors.Join(failed, err); err != nil || u.NoWait || left.Clean() {
		return outcome, err
	}
	return outcome, s.awaitClean(ctx, deployed, min(repairWait, u.Timeout))
}

// update previews a repair, and makes it.
func (s Stack) update(ctx context.Context, u Update, repairs drift.Report) error {
	u.Upgrades = repairs.Upgrades()
	preview, err := s.vet(ctx, u)
	if err != nil {
		return err
	}
	return s.carryOut(ctx, u, preview, repairs)
}

// rebuild forgets the clusters that are gone, and then updates: those that the stack file still has are made again.
// It is done if it has done that, and no drift is left.
func (s Stack) rebuild(ctx context.Context, u Update) (outcome *Outcome, done bool, err error) {
	if forgot, err := s.forgetGone(ctx, u.Allowed); err != nil || !forgot {
		return nil, false, err
	}
	if outcome, err = s.Up(ctx, u); err != nil || u.NoWait {
		return outcome, true, err
	}
	left, err := s.Drift(ctx)
	return outcome, left.Clean(), err
}

// reachClusters returns the stack's drift. No refresh gets past an unreachable cluster, and the cause may be drift in
// AWS, such as a deleted rule or access entry. So that is then repaired by an update of its own.
func (s Stack) reachClusters(ctx context.Context, u Update) (drift.Report, error) {
	found, err := s.Drift(ctx)
	if err != nil || !found.Unreachable() {
		return found, err
	}
	if u.Targets = found.URNs(); len(u.Targets) > 0 {
		s.Say("%sA cluster is unreachable, so the AWS resources among these are repaired first.", found.Text())
		if err := s.update(ctx, u, found.Remade()); err != nil {
			return found, err
		}
		if found, err = s.Drift(ctx); err != nil || !found.Unreachable() {
			return found, err
		}
	}
	return found, fmt.Errorf("the repair needs every cluster, so run it again when all can be reached:\n%s", strings.TrimSpace(found.Text()))
}

func (s Stack) awaitClean(ctx context.Context, deployed Deployed, patience time.Duration) error {
	var left drift.Report
	pauses, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := poll.Until(pauses, fleet.PollInterval(len(s.Deliveries)), func() (bool, error) {
		left = deployed.CheckRest(ctx)
		return left.Clean(), nil
	})
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the stack is updated, but this is left:\n%s", strings.TrimSpace(left.Text()))
}
