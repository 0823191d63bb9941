package cli

import (
	"context"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/sandbox"
	"github.com/keelson-platform/keelson/internal/sandbox/langhost"
	"github.com/keelson-platform/keelson/internal/sandbox/rehearsal"
	"github.com/keelson-platform/keelson/stacks"
)

// sandboxEnv prints the variables for plain pulumi.
func (a *app) sandboxEnv(ctx context.Context, stack *stacks.Stack) error {
	target, err := a.rehearsal()
	if err != nil {
		return err
	}
	env, err := target.Shell(ctx, stack, a.options)
	if err != nil {
		return err
	}
	return a.printEnv(env)
}

// plainPulumiCommand readies the sandbox, and then becomes Pulumi.
func (a *app) plainPulumiCommand() *cobra.Command {
	return &cobra.Command{
		Use: rehearsal.PulumiCommand + " PROJECT SANDBOX STACK PULUMI [ARG...]", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(4),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, name, pulumi := args[0], args[2], args[3:]
			box, err := sandbox.At(args[1])
			if err != nil {
				return err
			}
			target := rehearsal.Target{Sandbox: box, ProjectDir: dir, Progress: a.stderr}
			variables, err := target.BeforePulumi(cmd.Context(), func() (*stacks.Stack, error) { return a.read(dir, name) }, a.options, pulumi[1:])
			if err != nil {
				return err
			}
			return syscall.Exec(pulumi[0], pulumi, sandbox.Env{Set: variables}.Apply(os.Environ()))
		},
	}
}

// languageHostCommand is started by Pulumi, whose last argument is its engine's address.
func languageHostCommand() *cobra.Command {
	return &cobra.Command{
		Use: rehearsal.LanguageHostCommand + " BINARY [ARG...] ENGINE", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return langhost.Serve(cmd.Context(), args[len(args)-1], args[0])
		},
	}
}
