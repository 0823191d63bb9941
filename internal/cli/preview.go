package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/live/engine"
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

type previewFlags struct {
	updateFlags
	commentFlags
	expectNone bool
}

func (a *app) previewCommand() *cobra.Command {
	var flags previewFlags
	cmd := &cobra.Command{
		Use: "preview STACK", Short: "Show what up would change", Args: usageArgs(1),
		Example: "  keelson preview dev --diff\n  keelson preview prod --markdown > comment.md",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.preview(cmd.Context(), args[0], flags) },
	}
	cmd.Flags().BoolVar(&flags.expectNone, "expect-no-changes", false, "exit with 2 if anything would change")
	return flags.commentFlags.add(a.withJSON(a.withSandbox(a.withYes(flags.updateFlags.add(cmd)))))
}

func (a *app) preview(ctx context.Context, name string, flags previewFlags) error {
	found, refusals, err := a.findChanges(ctx, name, flags)
	switch {
	case err != nil:
		return a.commentOnFailure(flags.commentFlags, previewTitle(name), name, err, found.Errors...)
	case flags.markdown:
		a.printComment(flags.commentFlags, previewReport(name, found.Changes, refusals))
	case a.json:
		err = a.printJSON(struct {
			Changes  []engine.Change `json:"changes"`
			Refusals []refusal       `json:"refusals,omitempty"`
		}{found.Changes, refusals})
	}
	for _, r := range refusals {
		a.say("warning: up will refuse, since %s", r)
	}
	if err == nil && flags.expectNone && len(found.Changes) > 0 {
		a.say("Expected no changes, and found %d.", len(found.Changes))
		return errDifferences
	}
	return err
}

func (a *app) findChanges(ctx context.Context, name string, flags previewFlags) (found engine.Findings, _ []refusal, err error) {
	stack, err := a.load(name)
	if err != nil {
		return found, nil, err
	}
	s, err := a.connectToUpdate(ctx, stack, flags.updateFlags)
	if err != nil {
		return found, nil, err
	}
	out := a.out
	if a.json || flags.markdown {
		out = a.stderr
	}
	found, err = s.pulumi.PreviewFindings(ctx, out, flags.Options)
	return found, flags.refusals(stack, found.Changes), err
}
