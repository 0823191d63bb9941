package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/engine"
	"github.com/keelson-platform/keelson/internal/envvar"
	"github.com/keelson-platform/keelson/stacks"
)

// updateFlags are those that preview and up share.
type updateFlags struct {
	engine.Options
	removed, deletable []string
}

func (f *updateFlags) add(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&f.Diff, "diff", false, "show each change field by field")
	cmd.Flags().BoolVar(&f.Refresh, "refresh", false, "read every resource first, to put back what was changed or deleted by hand")
	cmd.Flags().StringSliceVar(&f.removed, "remove-addon", nil, "add-ons that may be uninstalled in production")
	cmd.Flags().StringSliceVar(&f.deletable, "allow-delete", nil, "what may be replaced or deleted, such as cluster/shop, key/shop, vpc or zone")
	return cmd
}

func (a *app) connectToUpdate(ctx context.Context, stack *stacks.Stack, f updateFlags) (*session, error) {
	if err := f.checkDeletable(); err != nil {
		return nil, err
	}
	if len(f.removed) > 0 {
		if err := setEnv(map[string]string{envvar.RemoveAddons: strings.Join(f.removed, ",")}); err != nil {
			return nil, err
		}
	}
	return a.connect(ctx, stack, true)
}

func (a *app) previewCommand() *cobra.Command {
	var flags updateFlags
	var expectNone bool
	cmd := a.stackCommand("preview", "Show what up would change", func(ctx context.Context, stack *stacks.Stack) error {
		s, err := a.connectToUpdate(ctx, stack, flags)
		if err != nil {
			return err
		}
		out := a.out
		if a.json {
			out = a.stderr
		}
		changes, err := s.pulumi.Preview(ctx, out, flags.Options)
		if err == nil && a.json {
			err = a.printJSON(map[string][]engine.Change{"changes": changes})
		}
		if err == nil && expectNone && len(changes) > 0 {
			a.say("Expected no changes, and found %d.", len(changes))
			return errDifferences
		}
		return err
	})
	cmd.Flags().BoolVar(&expectNone, "expect-no-changes", false, "exit with 2 if anything would change")
	return a.withJSON(a.withSandbox(a.withYes(flags.add(cmd))))
}
