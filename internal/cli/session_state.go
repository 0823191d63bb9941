package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/plugins"
	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// backend is a stack's state, as far as it can be reached without Pulumi.
type backend struct {
	*statestore.Store
	aws    aws.Config
	caller string
	// workDir is Pulumi's.
	workDir string
}

func (a *app) reachBackend(ctx context.Context, stack *stacks.Stack, runsProgram bool) (b backend, err error) {
	b.workDir = a.dir
	if a.sandbox {
		if b.workDir, err = a.connectToSandbox(ctx, stack, runsProgram); err != nil {
			return b, err
		}
	}
	if b.aws, b.caller, err = a.identify(ctx, stack); err != nil {
		return b, err
	}
	project, err := workspace.LoadProject(filepath.Join(a.dir, "Pulumi.yaml"))
	if err != nil {
		return b, err
	}
	at := statestore.Location{Project: project.Name.String(), Stack: stack.Name}
	at.Bucket, at.Region, at.Root, err = bootstrap.Locate(bootstrapRequest(stack))
	b.Store = statestore.Open(b.aws, at, b.caller)
	return b, err
}

// open refuses a damaged state, and warns of a lock and of what a killed run has left. It reads those while Pulumi starts.
func (a *app) open(ctx context.Context, stack *stacks.Stack, b backend, runsProgram bool) (*session, error) {
	var present *statestore.Checkpoint
	var locks []statestore.Lock
	var readErr, lockErr error
	var reading sync.WaitGroup
	checkPlugins := sync.OnceValue(func() error { return plugins.Check(ctx, b.workDir) })
	reading.Go(func() { present, readErr = b.Current(ctx) })
	reading.Go(func() { locks, lockErr = b.Locks(ctx) })
	if runsProgram {
		reading.Go(func() { _ = checkPlugins() }) // fit reports it
	}
	opened, err := engine.Open(ctx, b.workDir, stack.Name, stack.Run)
	reading.Wait()
	if present != nil && present.Damage != "" {
		return nil, b.Damaged(present)
	}
	if errors.Is(err, engine.ErrNoStack) {
		return nil, noCheckpoint(ctx, stack, b)
	}
	if err := cmp.Or(err, readErr, lockErr); err != nil {
		return nil, err
	}
	secretsErr := checkSecretsProvider(b.workDir, stack, present)
	s := &session{Stack: stack, pulumi: opened, fit: func() error { return errors.Join(checkPlugins(), secretsErr) }}
	if present != nil {
		s.guard = b.Guard(present)
		opened.Watch(s.guard)
		if interrupted := s.guard.Interrupted(); interrupted != "" && len(locks) == 0 {
			a.say("warning: %s", interrupted)
		}
	}
	for _, lock := range locks {
		a.say("warning: %s is locked by %s: see `keelson state %[1]s`", stack.Name, lock)
	}
	if runsProgram {
		return s, s.fit()
	}
	return s, nil
}

// mayChange refuses, before a command previews or asks, a stack that it could not go on to change.
func (s *session) mayChange(ctx context.Context) error {
	if err := s.fit(); err != nil || s.guard == nil {
		return err
	}
	return s.guard.Check(ctx)
}

// mayUpdate is mayChange for a command that creates resources.
func (s *session) mayUpdate(ctx context.Context) error {
	if err := s.mayChange(ctx); err != nil || s.guard == nil {
		return err
	}
	return s.guard.Unsettled()
}

func noCheckpoint(ctx context.Context, stack *stacks.Stack, b backend) error {
	if versions, _ := b.Versions(ctx, 1, time.Now()); len(versions) > 0 {
		return fmt.Errorf("the checkpoint of %s has been deleted from %s: `keelson state %[1]s` lists the versions that --restore can bring back. "+
			"To start from nothing, run `keelson bootstrap %[1]s`", stack.Name, stack.Spec.Backend)
	}
	return fmt.Errorf("%s has no stack %s: run `keelson bootstrap %[2]s`", stack.Spec.Backend, stack.Name)
}

// secretsProvider returns the one that Pulumi would take from the stack file in a folder.
func secretsProvider(dir string, stack *stacks.Stack) (string, error) {
	secrets, err := engine.ReadSecrets(filepath.Join(dir, stackfile.Name(stack.Name)))
	switch {
	case err != nil:
		return "", err
	case secrets.Provider == "" && os.Getenv("PULUMI_CONFIG_PASSPHRASE")+os.Getenv("PULUMI_CONFIG_PASSPHRASE_FILE") == "":
		return "", fmt.Errorf("%s names no secrets provider: run `keelson bootstrap %s` and commit the file, or rehearse with --sandbox",
			stackfile.Name(stack.Name), stack.Name)
	case secrets.Provider == "" || secrets.Provider == "default":
		return "passphrase", nil
	}
	return secrets.Provider, nil
}

// checkSecretsProvider refuses another than the state's, to which an update would move every secret without a word.
func checkSecretsProvider(dir string, stack *stacks.Stack, present *statestore.Checkpoint) error {
	provider, err := secretsProvider(dir, stack)
	if err != nil || present == nil || present.SecretsProvider == "" || present.SecretsProvider == provider {
		return err
	}
	return fmt.Errorf("%s: the secrets provider is %s, and the state's is %s: put back the file's secretsprovider and encryptedkey from Git. "+
		"To move to another, then run `pulumi stack change-secrets-provider`", stackfile.Name(stack.Name), provider, present.SecretsProvider)
}
