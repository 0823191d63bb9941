package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) bootstrapCommand() *cobra.Command {
	return a.withJSON(a.withSandbox(a.withYes(a.stackCommand("bootstrap", "Create the stack's backend, secrets key and CI roles",
		func(ctx context.Context, stack *stacks.Stack) (err error) {
			workDir := a.dir
			if a.sandbox {
				if workDir, err = a.connectToSandbox(ctx, stack, true); err != nil {
					return err
				}
			}
			result, err := a.bootstrap(ctx, stack, workDir, a.stderr)
			if err != nil {
				return err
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

func bootstrapRequest(stack *stacks.Stack) bootstrap.Request {
	spec := stack.Spec
	req := bootstrap.Request{
		Stack: stack.Name, Environment: spec.Environment, Account: names.Account{ID: spec.Account, Region: spec.Region},
		Backend: spec.Backend, Tags: spec.Tags,
	}
	if spec.CI != nil {
		req.CI = new(bootstrap.CI(*spec.CI))
	}
	if hub := spec.Hub; hub.Joins() {
		account := names.Account{ID: hub.Account, Region: hub.Region}
		req.Hub = &bootstrap.Hub{
			JoinRoleARN: account.IAM("role/" + names.JoinRole(hub.Cluster, stack.Name)),
			ViewRoleARN: account.IAM("role/" + names.ViewRole(hub.Cluster, stack.Name)),
		}
	}
	if spec.DNS != nil && spec.DNS.Parent != nil {
		req.ParentZoneRole = spec.DNS.Parent.RoleARN
	}
	return req
}

// bootstrap prepares the account, creates the stack in its backend, and records its key in the stack file in workDir.
func (a *app) bootstrap(ctx context.Context, stack *stacks.Stack, workDir string, progress io.Writer) (result bootstrap.Result, err error) {
	path, provider := filepath.Join(workDir, stackfile.Name(stack.Name)), bootstrap.SecretsProvider(stack.Name, stack.Spec.Region)
	content, err := os.ReadFile(path)
	if err != nil {
		return result, err
	}
	recorded, err := engine.ReadSecrets(path)
	if err != nil {
		return result, err
	}
	if recorded.Provider != provider || recorded.EncryptedKey == "" { // refuse now a file that could not take a new key
		recorded = engine.Secrets{Provider: provider}
		if _, err := bootstrap.RecordSecretsProvider(content, provider, "trial"); err != nil {
			return result, fmt.Errorf("%s: %w", stackfile.Name(stack.Name), err)
		}
	}
	cfg, err := a.signIn(ctx, stack)
	if err != nil {
		return result, err
	}
	if err := a.confirm(ctx, "Bootstrap", stack); err != nil {
		return result, err
	}
	if result, err = bootstrap.Run(ctx, cfg, bootstrapRequest(stack), progress); err != nil {
		return result, err
	}
	if recorded, err = engine.Create(ctx, workDir, stack.Name, recorded); err != nil {
		return result, err
	}
	return result, a.recordSecrets(path, recorded)
}

func (a *app) recordSecrets(path string, secrets engine.Secrets) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	edited, err := bootstrap.RecordSecretsProvider(content, secrets.Provider, secrets.EncryptedKey)
	if err != nil || bytes.Equal(edited, content) {
		return err
	}
	if !a.sandbox {
		a.say("%s now names the stack's key: commit it.", path)
	}
	return replaceFile(path, edited)
}

// replaceFile writes a file in one step, with its permissions, and through a link if it is one.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, bytes.NewReader(content), info.Mode().Perm())
}
