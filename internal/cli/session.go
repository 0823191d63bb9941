package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/stacks"
)

// session is a stack on its own backend, on AWS or in the sandbox.
type session struct {
	*stacks.Stack
	pulumi *engine.Stack
	// guard is nil for a state in Pulumi's old layout, without projects.
	guard *statestore.Guard
	// fit refuses plugins and a secrets provider that are not the stack's.
	fit func() error
}

func (a *app) withSandbox(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.sandbox, "sandbox", false, "rehearse on this machine, without AWS")
	return a.withPrincipal(cmd)
}

func (a *app) withPrincipal(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.principal, "as", "", "in the sandbox, the ARN of the IAM role or user to act as (default: the stack's first admin)")
	return cmd
}

func (a *app) withYes(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "do not ask first")
	return cmd
}

// parallelOperations replaces Pulumi's four for each core, at which clusters would queue for each other's ten minutes.
const parallelOperations = "256"

// stackVariables lead Pulumi to a stack's backend. A bucket and a key are found by region.
func stackVariables(stack *stacks.Stack) map[string]string {
	backend := stack.Spec.Backend
	if os.Getenv("AWS_ENDPOINT_URL") != "" { // Pulumi's default client ignores that variable, and would go to AWS itself
		separator := "?"
		if strings.Contains(backend, "?") {
			separator = "&"
		}
		backend += separator + "awssdk=v2"
	}
	return map[string]string{
		envvar.Backend: backend, "PULUMI_STACK": stack.Name, "AWS_REGION": stack.Spec.Region,
		"PULUMI_PARALLEL": cmp.Or(os.Getenv("PULUMI_PARALLEL"), parallelOperations),
	}
}

func setEnv(set map[string]string, unset ...string) error {
	var errs []error
	for _, name := range unset {
		errs = append(errs, os.Unsetenv(name))
	}
	for name, value := range set {
		errs = append(errs, os.Setenv(name, value))
	}
	return errors.Join(errs...)
}

// connect points this process at the stack's backend, and opens the stack there. Only a command that runs the program
// starts the sandbox.
func (a *app) connect(ctx context.Context, stack *stacks.Stack, runsProgram bool) (*session, error) {
	if !a.sandbox {
		if err := a.readyForAWS(stack); err != nil {
			return nil, err
		}
	}
	b, err := a.reachBackend(ctx, stack, runsProgram)
	if err != nil {
		return nil, err
	}
	// The sandbox has moved the charts and the repository.
	if stack, err = a.program.Load(a.dir, stack.Name); err != nil {
		return nil, err
	}
	return a.open(ctx, stack, b, runsProgram)
}

// readState connects for a command that only looks at what is deployed.
func (a *app) readState(ctx context.Context, stack *stacks.Stack) (*session, engine.State, error) {
	s, err := a.connect(ctx, stack, false)
	if err != nil {
		return nil, engine.State{}, err
	}
	state, err := s.pulumi.State(ctx)
	return s, state, err
}

// deployTools are those on which pulumi-eks insists.
var deployTools = []string{"aws", "kubectl"}

func (a *app) readyForAWS(stack *stacks.Stack) error {
	if _, err := secretsProvider(a.dir, stack); err != nil {
		return err
	}
	for _, program := range deployTools {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not on PATH: install it, since deploying needs both the AWS CLI and kubectl", program)
		}
	}
	return nil
}

// signIn refuses credentials for another account than the stack's.
func (a *app) signIn(ctx context.Context, stack *stacks.Stack) (aws.Config, error) {
	cfg, _, err := a.identify(ctx, stack)
	return cfg, err
}

// identify is signIn, and returns the caller's ARN too.
func (a *app) identify(ctx context.Context, stack *stacks.Stack) (cfg aws.Config, caller string, err error) {
	if a.principal != "" && !a.sandbox {
		return cfg, "", errors.New("--as needs --sandbox: on AWS, the credentials say who you are")
	}
	if err := setEnv(stackVariables(stack)); err != nil {
		return cfg, "", err
	}
	if cfg, err = config.LoadDefaultConfig(ctx); err == nil {
		caller, err = bootstrap.CheckAccount(ctx, cfg, stack.Spec.Account)
	}
	return cfg, caller, err
}

// confirm asks before a change on AWS.
func (a *app) confirm(ctx context.Context, action string, stack *stacks.Stack) error {
	if a.yes || a.sandbox {
		return nil
	}
	a.say("%s %s in account %s? Type the stack's name to go on:", action, stack.Name, stack.Spec.Account)
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n') // no answer is a no
		answered <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answered:
		if answer != stack.Name {
			return errors.New("not confirmed, so nothing was changed; scripts pass --yes")
		}
		return nil
	}
}
