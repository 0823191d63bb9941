// Package rehearsal points one stack at the project's sandbox.
//
// Pulumi gets a copy of the stack file that holds the sandbox's key in place of the real one, so that it neither needs
// the real key nor writes to the committed file.
package rehearsal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/atomicfile"
	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/internal/sandbox"
	"github.com/keelson-platform/keelson/internal/sandbox/sources"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// Rehearsal is a stack in a running sandbox.
type Rehearsal struct {
	Sandbox    *sandbox.Sandbox
	Stack      *stacks.Stack
	ProjectDir string
}

// Dir is Pulumi's working folder.
func (r Rehearsal) Dir() string { return filepath.Join(r.Sandbox.Dir(), "stacks", r.Stack.Name) }

// StackFile is the path of the copy.
func (r Rehearsal) StackFile() string { return filepath.Join(r.Dir(), stackfile.Name(r.Stack.Name)) }

// Admin returns the first of the stack's admins that is in its own account.
func (r Rehearsal) Admin() string {
	spec := r.Stack.Spec
	for _, arn := range spec.Access.Admins {
		if strings.Contains(arn, "::"+spec.Account+":") {
			return arn
		}
	}
	return r.account().IAM("role/" + names.DeployRole(r.Stack.Name)) // a valid stack without such an admin has CI roles
}

func (r Rehearsal) account() names.Account {
	return names.Account{ID: r.Stack.Spec.Account, Region: r.Stack.Spec.Region}
}

// Publish serves the stack's charts and the project's repository. It returns the variables that lead the program there,
// and the names of the charts that are stand-ins.
func (r Rehearsal) Publish(ctx context.Context) (variables map[string]string, standIns []string, err error) {
	content := sources.Content{ChartDir: os.Getenv(envvar.Charts), ProjectDir: r.ProjectDir, Revisions: []string{r.Stack.Spec.GitOps.Revision}}
	for _, c := range r.Stack.Clusters {
		for _, resolved := range c.Addons() {
			chart := declaration(resolved)
			if !slices.ContainsFunc(content.Charts, func(other sources.Chart) bool { return other.Name == chart.Name && other.Version == chart.Version }) {
				content.Charts = append(content.Charts, chart)
			}
		}
	}
	for _, a := range r.Stack.Apps {
		for _, p := range a.Placements {
			if gitops.SameRepo(a.Repo, r.Stack.Spec.GitOps.Repo) && !slices.Contains(content.Revisions, p.Revision) {
				content.Revisions = append(content.Revisions, p.Revision)
			}
		}
	}
	published, err := r.Sandbox.Publish(ctx, content)
	return map[string]string{envvar.ChartMirror: published.ChartsURL, envvar.GitOpsRepo: published.GitURL}, published.StandIns, err
}

// declaration guesses the version and plural that a stack file's own chart does not give.
func declaration(r *addon.Resolved) sources.Chart {
	chart := sources.Chart{Name: r.Chart.Name, Version: r.Chart.Version, CRDSwitch: r.Addon.CRDSwitch}
	for _, kind := range r.Addon.Provides {
		chart.CRDs = append(chart.CRDs, sources.CRD{
			Group: kind.Group, Kind: kind.Name, Namespaced: !kind.ClusterScoped,
			Plural: cmp.Or(kind.Plural, strings.ToLower(kind.Name)+"s"), Versions: []string{cmp.Or(kind.Version, "v1")},
		})
	}
	return chart
}

// CopyFiles brings Pulumi's working folder up to date. The copy keeps the sandbox's key, if it has one.
func (r Rehearsal) CopyFiles() error {
	project, err := os.ReadFile(filepath.Join(r.ProjectDir, "Pulumi.yaml"))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(filepath.Join(r.ProjectDir, stackfile.Name(r.Stack.Name)))
	if err != nil {
		return err
	}
	if content, err = stackfile.WithoutSecrets(content); err != nil {
		return err
	}
	secrets, err := engine.ReadSecrets(r.StackFile())
	if err == nil && secrets.EncryptedKey != "" {
		content, err = bootstrap.RecordSecretsProvider(content, secrets.Provider, secrets.EncryptedKey)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("keep the sandbox's key: %w", err)
	}
	return errors.Join(os.MkdirAll(r.Dir(), 0o700),
		atomicfile.Write(filepath.Join(r.Dir(), "Pulumi.yaml"), bytes.NewReader(project), 0o600),
		atomicfile.Write(r.StackFile(), bytes.NewReader(content), 0o600))
}
