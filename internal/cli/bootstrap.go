package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) bootstrapCommand() *cobra.Command {
	return a.withJSON(a.withSandbox(a.withYes(a.stackCommand("bootstrap", "Create the stack's backend, secrets key and CI roles",
		func(ctx context.Context, stack *stacks.Stack) error {
			project, err := a.project()
			if err != nil {
				return err
			}
			result, edited, err := project.Bootstrap(ctx, stack)
			if err != nil {
				return err
			}
			if edited != "" {
				a.say("%s now names the stack's key: commit it.", edited)
			}
			if a.json {
				return a.printJSON(result)
			}
			a.print("backend           %s\nsecrets provider  %s", stack.Spec.Backend, result.SecretsProvider)
			if result.DeployRoleARN != "" {
				a.print("preview role      %s\ndeploy role       %s", result.PreviewRoleARN, result.DeployRoleARN)
			}
			return nil
		}))))
}
