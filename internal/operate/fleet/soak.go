package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/keelson-platform/keelson/internal/base/poll"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const (
	// joinTime is how long a new node may take to become ready. An autoscaler adds some at any time.
	joinTime = 3 * time.Minute
	// revertTime is short, since the revert may need a deletion that comes only after the wait.
	revertTime = 5 * time.Minute
)

// Soak says for how long a fleet must be healthy.
type Soak struct {
	// Name is what messages call the fleet.
	Name string
	// For is the time of unbroken health, and Timeout how long it may take for that time to begin.
	For, Timeout time.Duration
	// NoFlux says that Flux's controllers may be absent, and leaves out the rows that show it.
	NoFlux bool
	// Say is told of progress.
	Say func(line string)
}

// Soak helps the fleet along until its add-ons, nodes and DNS have been healthy at every look for the whole time, and
// have all that the hub and Flux hold for them. It gives up at once on what no wait can mend.
func (f Fleet) Soak(ctx context.Context, s Soak) error {
	if err := f.unblock(ctx); err != nil {
		return err
	}
	nudger, said, began := f.newNudger(), map[string]bool{}, time.Now()
	say := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !said[line] {
			said[line] = true
			s.Say(line)
		}
	}
	var healthySince time.Time
	return poll.Until(ctx, PollInterval(len(f.Clusters)), func() (bool, error) {
		if err := nudger.Nudge(ctx); err != nil {
			say("warning: cannot restart stuck syncs: %v", err)
		}
		rows := slices.Concat(f.Status(ctx), f.foundations(ctx))
		for _, r := range rows {
			if r.Sync == Paused {
				say("warning: %s is paused, so it does not try the change", f.Renames.FileKey(r.Cluster)+"/"+r.Addon)
			}
		}
		// Pulumi has waited for Helm's releases itself, so their health is all that counts. Argo CD's keys are renewed
		// after the update.
		failing := slices.DeleteFunc(rows, func(r Row) bool { return r.Settled() || r.lostKeys || s.NoFlux && r.LacksFlux() })
		switch {
		case ctx.Err() != nil:
			return false, ctx.Err()
		case len(failing) == 0 && healthySince.IsZero():
			healthySince = time.Now()
			s.Say(fmt.Sprintf("%s is healthy, and soaks for %s.", s.Name, s.For))
			return s.For == 0, nil
		case len(failing) == 0:
			return time.Since(healthySince) >= s.For, nil
		case slices.ContainsFunc(failing, func(r Row) bool { return r.needsRepair }):
			return false, fmt.Errorf("%s is not healthy, and needs `keelson up %s --repair`:%s", s.Name, f.Stack, f.indented(failing))
		case time.Since(began) >= s.Timeout:
			return false, fmt.Errorf("%s has not been healthy for %s within %s:%s", s.Name, s.For, s.Timeout, f.indented(failing))
		}
		if !healthySince.IsZero() {
			healthySince, said = time.Time{}, map[string]bool{}
			say("%s is no longer healthy, so its soak starts again.", s.Name)
		}
		for _, r := range failing {
			say("%s waits for %s", s.Name, f.describe(r))
		}
		return false, nil
	})
}

// unblock does the parts of Tidy without which Argo CD would never sync. That itself comes only after the update.
func (f Fleet) unblock(ctx context.Context) error {
	return errors.Join(f.claimParents(ctx), f.resume(ctx))
}

// Revert helps Argo CD along until it has synced what the hub holds, healthy or not. Left alone, it would first wait for
// the sync of the broken change to time out. Revert only warns if that takes too long.
func (f Fleet) Revert(ctx context.Context, s Soak) error {
	if err := f.unblock(ctx); err != nil {
		return err
	}
	s.Say(s.Name + " goes back to what it had, which needs no soak.")
	_, err := f.Await(ctx, Wait{
		Timeout: min(s.Timeout, revertTime), AddonsOnly: true,
		Excused: func(r Row) bool { return r.Delivery != gitops.ByArgoCD || r.Sync == Synced },
	})
	if err != nil && ctx.Err() == nil {
		s.Say(fmt.Sprintf("warning: the update goes on, though %v", err))
	}
	return ctx.Err()
}

// foundations returns a row for each cluster whose nodes or DNS are in trouble. Status reports one that is unreachable.
func (f Fleet) foundations(ctx context.Context) []Row {
	return f.eachCluster(func(c Cluster) []Row {
		trouble, err := c.foundationTrouble(ctx)
		switch {
		case err != nil:
			return []Row{{Cluster: c.Key, Delivery: c.Delivery, Sync: Unknown, Health: Unknown, Reason: err.Error()}}
		case trouble != "":
			return []Row{{Cluster: c.Key, Delivery: c.Delivery, Sync: Synced, Health: Degraded, Reason: trouble}}
		}
		return nil
	})
}

type node struct {
	Metadata kube.Meta
	Spec     struct{ Unschedulable bool }
	Status   struct {
		Conditions []struct{ Type, Status, Message string }
	}
}

// foundationTrouble passes over nodes that are being drained or deleted. A cluster need not have CoreDNS.
func (c Cluster) foundationTrouble(ctx context.Context) (string, error) {
	nodes, err := kube.List[node](ctx, c.Client, kube.Resource("v1", "nodes"))
	if err != nil {
		return "", err
	}
	for _, n := range nodes {
		if n.Spec.Unschedulable || n.Metadata.DeletionTimestamp != nil || time.Since(n.Metadata.CreationTimestamp.Time) < joinTime {
			continue
		}
		for _, condition := range n.Status.Conditions {
			if condition.Type == "Ready" && condition.Status != "True" {
				return reasons("the node "+n.Metadata.Name+" is not ready", condition.Message), nil
			}
		}
	}
	dns, err := newLook(c.Client).workloadRow(ctx, object{apiVersion: "apps/v1", kind: "Deployment", namespace: "kube-system", name: "coredns"})
	return dns.Reason, kube.IgnoreNotFound(err)
}
