package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) checkCommand() *cobra.Command {
	var m manifestsFlags
	cmd := a.withJSON(&cobra.Command{
		Use: "check STACK", Short: "Report every problem of a stack file, and run its policies on manifests, offline", Args: usageArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// An unset variable in a script must not turn the check off.
			if m.path == "" && (cmd.Flags().Changed("manifests") || m.namespace != "" || len(m.clusters) > 0) {
				return errors.New("--manifests needs a file, a folder, or - for standard input")
			}
			stack, err := a.program.Load(a.dir, args[0])
			if err != nil {
				return err
			}
			problems, err := a.chartProblems(stack)
			if err != nil {
				return err
			}
			problems = slices.Concat(stack.Problems(), plan.Check(stack), problems)
			ok := !slices.ContainsFunc(problems, func(p stacks.Problem) bool { return !p.Warning })
			if a.json {
				return a.checkAsJSON(cmd.Context(), stack, ok, problems, m)
			}
			for _, problem := range problems {
				a.say("%s", problem)
			}
			if !ok {
				return errReported
			}
			if m.path == "" {
				a.print("%s is in order.", stack.Name)
				return nil
			}
			report, err := a.checkManifests(cmd.Context(), stack, m)
			if err != nil {
				return err
			}
			return a.printManifestsReport(report)
		},
	})
	cmd.Flags().StringVar(&m.path, "manifests", "", "run the stack's policies on this file or folder, or on standard input for -")
	cmd.Flags().StringVarP(&m.namespace, "namespace", "n", "", "the namespace of manifests without one (default: they must pass in any)")
	cmd.Flags().StringSliceVar(&m.clusters, "cluster", nil, "run only these clusters' policies")
	return cmd
}

func (a *app) checkAsJSON(ctx context.Context, stack *stacks.Stack, ok bool, problems []stacks.Problem, m manifestsFlags) (err error) {
	result := struct {
		OK        bool             `json:"ok"`
		Problems  []stacks.Problem `json:"problems"`
		Manifests *manifestsReport `json:"manifests,omitempty"`
	}{OK: ok, Problems: append([]stacks.Problem{}, problems...)}
	if result.OK && m.path != "" {
		if result.Manifests, err = a.checkManifests(ctx, stack, m); err != nil {
			return err
		}
		result.OK = result.Manifests.violations() == 0
	}
	if err := a.printJSON(result); err != nil || result.OK {
		return err
	}
	return errReported
}
