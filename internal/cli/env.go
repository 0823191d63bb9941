package cli

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/live/session"
	"github.com/keelson-platform/keelson/internal/sandbox"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) envCommand() *cobra.Command {
	return a.withJSON(a.withSandbox(a.stackCommand("env", `Print the variables for plain pulumi: eval "$(keelson env STACK)"`,
		func(ctx context.Context, stack *stacks.Stack) error {
			if a.sandbox {
				return a.sandboxEnv(ctx, stack)
			}
			return a.printEnv(sandbox.Env{Set: session.Site{}.Variables(stack)})
		})))
}

var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (a *app) printEnv(env sandbox.Env) error {
	if a.json {
		return a.printJSON(sandbox.Env{Set: env.Set, Unset: append([]string{}, env.Unset...)})
	}
	for _, name := range env.Unset {
		if shellName.MatchString(name) {
			a.print("unset %s", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env.Set)) {
		a.print("export %s=%s", name, toolchain.ShellQuote(env.Set[name]))
	}
	return nil
}
