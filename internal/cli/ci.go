package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/session"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) ciCommand() *cobra.Command {
	return a.withJSON(a.stackCommand("ci", "Print what a pipeline needs to sign in to the stack, offline", func(_ context.Context, stack *stacks.Stack) error {
		if stack.Spec.CI == nil {
			return fmt.Errorf("%s has no keelson:ci: name the repository there, and run `keelson bootstrap %s`", stackfile.Name(stack.Name), stack.Name)
		}
		account := session.BootstrapRequest(stack).Account
		preview, deploy := account.IAM("role/"+names.PreviewRole(stack.Name)), account.IAM("role/"+names.DeployRole(stack.Name))
		if a.json {
			return a.printJSON(map[string]string{
				"region": account.Region, "audience": bootstrap.Audience(account), "previewRoleArn": preview, "deployRoleArn": deploy,
			})
		}
		a.print("region        %s\naudience      %s\npreview role  %s\ndeploy role   %s", account.Region, bootstrap.Audience(account), preview, deploy)
		return nil
	}))
}
