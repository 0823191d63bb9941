package cli

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/sandbox"
	"github.com/keelson-platform/keelson/internal/sandbox/rehearsal"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) openRehearsal(stack *stacks.Stack) (rehearsal.Rehearsal, error) {
	a.sandbox = true
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return rehearsal.Rehearsal{}, err
	}
	box, err := sandbox.Open(dir)
	return rehearsal.Rehearsal{Sandbox: box, Stack: stack, ProjectDir: dir}, err
}

// connectToSandbox returns Pulumi's working folder.
func (a *app) connectToSandbox(ctx context.Context, stack *stacks.Stack, runsProgram bool) (string, error) {
	r, err := a.openRehearsal(stack)
	if err != nil {
		return "", err
	}
	if runsProgram {
		if err := r.Sandbox.Start(ctx, a.stderr); err != nil {
			return "", err
		}
		if _, err := a.publish(ctx, r); err != nil {
			return "", err
		}
	}
	_, err = a.enter(ctx, r)
	return r.Dir(), err
}

// enter bootstraps the stack in a running sandbox if need be, and points this process at it. It returns that change.
func (a *app) enter(ctx context.Context, r rehearsal.Rehearsal) (sandbox.Env, error) {
	if _, err := a.actAs(ctx, r, r.Admin()); err != nil {
		return sandbox.Env{}, err
	}
	if err := a.bootstrapOnce(ctx, r); err != nil {
		return sandbox.Env{}, err
	}
	env, err := a.actAs(ctx, r, cmp.Or(a.principal, r.Admin()))
	if err == nil {
		_, err = a.signIn(ctx, r.Stack)
	}
	return env, err
}

func (a *app) actAs(ctx context.Context, r rehearsal.Rehearsal, principal string) (sandbox.Env, error) {
	env, err := r.Sandbox.Env(ctx, principal, r.Stack.Spec.Region)
	if err == nil {
		err = setEnv(env.Set, env.Unset...)
	}
	if err != nil {
		return env, err
	}
	maps.Copy(env.Set, stackVariables(r.Stack))
	env.Set[envvar.AppsLocalOnly] = "true"
	return env, setEnv(env.Set)
}

func (a *app) bootstrapOnce(ctx context.Context, r rehearsal.Rehearsal) error {
	cfg, err := a.signIn(ctx, r.Stack)
	if err != nil {
		return err
	}
	exists, err := bootstrap.BackendExists(ctx, cfg, bootstrapRequest(r.Stack))
	if err == nil && !exists { // a key that is left from a sandbox that crashed opens nothing
		err = os.RemoveAll(r.StackFile())
	}
	if err == nil {
		err = r.CopyFiles()
	}
	if err != nil {
		return err
	}
	if secrets, err := engine.ReadSecrets(r.StackFile()); err != nil || secrets.EncryptedKey != "" {
		return err
	}
	a.say("Bootstrapping %s in the sandbox.", r.Stack.Name)
	_, err = a.bootstrap(ctx, r.Stack, r.Dir(), io.Discard)
	return err
}

// publish serves the stack's charts and the repository, and points this process at them. It returns that change.
func (a *app) publish(ctx context.Context, r rehearsal.Rehearsal) (map[string]string, error) {
	variables, standIns, err := r.Publish(ctx)
	if err != nil {
		return nil, err
	}
	if len(standIns) > 0 {
		a.say("These charts are stand-ins: %s.\nFor the real ones, set %s to a folder and run `keelson charts pull`.", strings.Join(standIns, ", "), envvar.Charts)
	}
	return variables, setEnv(variables)
}
