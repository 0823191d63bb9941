package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/base/poll"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
	"github.com/keelson-platform/keelson/stacks"
)

type upFlags struct {
	updateFlags
	noWait, repair bool
	timeout        time.Duration
}

func (a *app) upCommand() *cobra.Command {
	var flags upFlags
	cmd := a.stackCommand("up", "Bring the stack up to date, and wait until every add-on and application is healthy", func(ctx context.Context, stack *stacks.Stack) error {
		if flags.timeout <= 0 {
			return errors.New("--timeout must be more than zero, such as 20m")
		}
		if err := setEnv(map[string]string{envvar.AddonWait: flags.timeout.String()}); err != nil {
			return err
		}
		s, err := a.connectToUpdate(ctx, stack, flags.updateFlags)
		if err == nil {
			err = s.mayUpdate(ctx)
		}
		if err != nil {
			return err
		}
		if flags.repair {
			return a.repair(ctx, s, flags)
		}
		if err := a.update(ctx, s, flags.updateFlags, drift.Report{}); err != nil {
			return err
		}
		return a.settle(ctx, s, flags)
	})
	cmd.Example = "  keelson up dev --sandbox\n  keelson up prod --yes --timeout 45m\n  keelson up prod --repair"
	cmd.Flags().BoolVar(&flags.repair, "repair", false, "also put back all that keelson drift reports")
	cmd.Flags().BoolVar(&flags.noWait, "no-wait", false, "do not wait for Argo CD or Flux")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 30*time.Minute, "how long to wait for Argo CD or Flux")
	return a.withJSON(a.withSandbox(a.withYes(flags.add(cmd))))
}

// update previews first, since that is where changes to what runs are refused. An empty sandbox has nothing to lose.
// The repairs come first, since the update may need what they put back.
func (a *app) update(ctx context.Context, s *session, flags updateFlags, repairs drift.Report) error {
	state, err := s.pulumi.State(ctx)
	if err != nil {
		return err
	}
	going := &teardown.Stack{}
	if !a.sandbox || state.Resources > 0 {
		changes, err := s.pulumi.Preview(ctx, a.stderr, flags.Options)
		if err != nil {
			return err
		}
		if err := flags.refuseUnnamed(s.Stack, changes); err != nil {
			return err
		}
		if len(repairs.Drift) > 0 {
			a.say("Besides that, it will repair this drift:\n%s", repairs.Text())
		}
		if len(changes)+len(repairs.Drift) > 0 {
			if going, err = a.confirmUpdate(ctx, s, state, changes); err != nil {
				return err
			}
		}
	}
	if len(repairs.Drift) > 0 { // they take no lock, and another run may have begun while the question stood
		if err := s.mayUpdate(ctx); err != nil {
			return err
		}
	}
	if err := repairs.OnClusters().Fix(ctx); err != nil {
		a.say("These repairs will be tried again after the update:\n%v", err)
	}
	if len(going.Clusters) > 0 { // after the repairs, which would put back what it removes
		return a.clearAndUpdate(ctx, s, going, flags.Options)
	}
	return s.pulumi.Up(ctx, a.stderr, flags.Options)
}

// settle follows an update until the fleet is healthy, and reports on it.
func (a *app) settle(ctx context.Context, s *session, flags upFlags) error {
	state, err := s.pulumi.State(ctx)
	if err != nil {
		return err
	}
	f, err := fleetOf(s.Stack, state.Outputs, state.Outputs.Hub.Kubeconfig)
	if err != nil {
		return err
	}
	if err := fleet.Forget(ctx, f.Hub, s.Name, clusterKeys(s.Stack)); err != nil {
		a.say("warning: cannot remove the Applications of clusters that are gone: %v", err)
	}
	if a.sandbox && len(f.Apps) > 0 { // there, an update is also the push to the repository
		if err := f.RefreshApps(ctx); err != nil {
			a.say("warning: cannot refresh the applications: %v", err)
		}
	}
	rows, err := a.await(ctx, f, flags)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := a.printStatus(s.Stack, state.Outputs, rows); err != nil {
		return err
	}
	if !a.json {
		a.printNextSteps(s.Stack, state.Outputs)
	}
	return err
}

func (a *app) await(ctx context.Context, f fleet.Fleet, flags upFlags) ([]fleet.Row, error) {
	var rows, pending []fleet.Row
	nudger, shown := f.NewNudger(), map[string]string{}
	show := func(key, line string) {
		if shown[key] != line {
			shown[key] = line
			a.say("  %s", line)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, flags.timeout)
	defer cancel()
	err := poll.Until(waiting, fleet.PollInterval(len(f.Clusters)), func() (bool, error) {
		if err := nudger.Nudge(ctx); err != nil {
			show("", "warning: cannot restart stuck syncs: "+err.Error())
		}
		rows = append(f.Status(ctx), f.AppStatus(ctx)...)
		pending = slices.DeleteFunc(slices.Clone(rows), func(r fleet.Row) bool {
			return r.Settled() || r.Delivery == fleet.Flux && a.sandbox // the sandbox runs no Flux
		})
		for _, r := range rows {
			if key := r.Cluster + "/" + r.Addon + "/" + r.Subject(); !flags.noWait && (shown[key] != "" || slices.Contains(pending, r)) {
				show(key, r.String())
			}
		}
		return flags.noWait || len(pending) == 0, nil
	})
	if err != nil {
		var lines []string
		for _, r := range pending {
			lines = append(lines, "\n  "+r.String())
		}
		return rows, fmt.Errorf("the fleet is not healthy after %s:%s", flags.timeout, strings.Join(lines, ""))
	}
	return rows, nil
}
