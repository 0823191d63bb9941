// Package engine runs Pulumi on one stack, with the program inline. The backend and the credentials are those of this
// process's environment.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// ErrNoStack says that the backend has no such stack. Nothing but Create makes one.
var ErrNoStack = errors.New("the backend has no such stack")

// Stack is a stack in its backend.
type Stack struct {
	name, dir string
	cli       *command
	inline    auto.Stack
	program   pulumi.RunFunc
}

// Open selects a stack. The folder holds Pulumi.yaml and the stack's file.
func Open(ctx context.Context, dir, name string, program pulumi.RunFunc) (*Stack, error) {
	cli, err := findCommand(ctx)
	if err != nil {
		return nil, err
	}
	workspace, err := auto.NewLocalWorkspace(ctx, auto.WorkDir(dir), auto.Program(program), auto.Pulumi(cli))
	if err != nil {
		return nil, err
	}
	inline, err := auto.SelectStack(ctx, name, workspace)
	if auto.IsSelectStack404Error(err) {
		return nil, ErrNoStack
	}
	return &Stack{name: name, dir: dir, cli: cli, inline: inline, program: program}, err
}

// failure leaves out the Automation API's own error, which repeats all that Pulumi has printed.
func failure(operation, problems string) error {
	if problems = strings.TrimSpace(strings.TrimPrefix(problems, "error:")); problems == "" {
		return fmt.Errorf("the %s failed, for the reasons above", operation)
	}
	return fmt.Errorf("the %s failed: %s", operation, problems)
}
