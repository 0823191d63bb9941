package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) driftCommand() *cobra.Command {
	cmd := a.stackCommand("drift", "Show what was changed by hand in AWS and on the clusters", func(ctx context.Context, stack *stacks.Stack) error {
		s, err := a.connect(ctx, stack, false)
		if err != nil {
			return err
		}
		report, err := a.checkDrift(ctx, s)
		if err != nil {
			return err
		}
		if a.json {
			err = a.printJSON(struct {
				Stack string `json:"stack"`
				drift.Report
			}{stack.Name, report})
		} else {
			a.print("%s%s", report.Text(), driftVerdict(stack.Name, report))
		}
		switch {
		case err != nil:
			return err
		case len(report.Unknown) > 0:
			return errReported
		case len(report.Drift) > 0:
			return errDifferences
		}
		return nil
	})
	cmd.Long = cmd.Short + ".\n\nIt compares what the stack last deployed with what is there now. It writes nothing, and takes no lock.\n" +
		"It exits with 0 if nothing differs, with 2 on drift, and with 1 if it could not check everything."
	cmd.Example = "  keelson drift prod\n  keelson drift prod --json\n  keelson up prod --repair   # puts back all that it reports"
	return a.withJSON(a.withSandbox(cmd))
}

func driftVerdict(stack string, report drift.Report) string {
	switch {
	case len(report.Unknown) > 0:
		return fmt.Sprintf("Not all of %s could be checked. Drifted resources in the rest: %d.", stack, len(report.Drift))
	case len(report.Drift) > 0:
		return fmt.Sprintf("Drifted resources: %d. To put them back, run `keelson up %s --repair`.", len(report.Drift), stack)
	}
	return stack + " has no drift."
}

func (a *app) checkDrift(ctx context.Context, s *session) (drift.Report, error) {
	deployed, err := a.deployed(ctx, s)
	if err != nil {
		return drift.Report{}, err
	}
	a.say("Comparing %s with what it last deployed.", s.Name)
	report := deployed.Check(ctx, s.pulumi)
	return report, ctx.Err()
}

func (a *app) deployed(ctx context.Context, s *session) (drift.Stack, error) {
	d := drift.Stack{Name: s.Name, Region: s.Spec.Region, Addons: map[string][]*addon.Resolved{}, Helm: "helm"}
	if a.sandbox {
		tools, err := toolchain.EnsureServers(ctx, a.stderr)
		if err != nil {
			return d, err
		}
		d.Helm, d.NoFlux = tools.Path("helm"), true
	}
	for _, c := range s.Clusters {
		d.Addons[c.Key] = c.Addons()
	}
	state, err := s.pulumi.State(ctx)
	if err != nil {
		return d, err
	}
	if d.Outputs = state.Outputs; d.Outputs.Hub.Kubeconfig == "" {
		return d, fmt.Errorf("no update of %s has finished, so there is nothing to compare with: run `keelson up %[1]s`", s.Name)
	}
	d.Resources, err = s.pulumi.Reveal(ctx)
	return d, err
}
