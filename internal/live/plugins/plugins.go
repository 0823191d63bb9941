// Package plugins tells whether Pulumi would run the resource plugins at the versions of the program's SDKs.
//
// Pulumi takes, in this order: a plugin that Pulumi.yaml names, one on PATH, and the pinned version in its own folder,
// which it downloads if need be. It runs the first two whatever their version, and warns only of an older one.
package plugins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-eks/sdk/v2/go/eks"
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Plugin is one that the program needs, and what Pulumi would run for it.
type Plugin struct {
	Name, Pinned string
	// Path is empty if it is not installed.
	Path string
	// Fix says how to get the pinned version.
	Fix string
	// override says that Pulumi did not choose it by its version.
	override bool
}

// Find returns the plugins of the project in a folder. It starts none.
func Find(dir string) ([]Plugin, error) {
	project, err := workspace.LoadProject(filepath.Join(dir, "Pulumi.yaml"))
	if err != nil {
		return nil, err
	}
	home, err := workspace.GetPluginDir()
	if err != nil {
		return nil, err
	}
	var named []workspace.PluginOptions
	if project.Plugins != nil {
		named = project.Plugins.Providers
	}
	found, err := pinned()
	for i := range found {
		found[i].locate(dir, home, named)
	}
	return found, err
}

func (p *Plugin) locate(dir, home string, named []workspace.PluginOptions) {
	program := "pulumi-resource-" + p.Name
	for _, entry := range named {
		if version := strings.TrimPrefix(entry.Version, "v"); entry.Name == p.Name && (version == "" || version == p.Pinned) {
			if !filepath.IsAbs(entry.Path) {
				entry.Path = filepath.Join(dir, entry.Path)
			}
			p.Path, _ = filepath.Abs(filepath.Join(entry.Path, program)) // without a working folder, Pulumi.yaml was not read
			p.override, p.Fix = true, "remove it from plugins.providers in Pulumi.yaml"
			return
		}
	}
	if path, err := exec.LookPath(program); err == nil && !env.IgnoreAmbientPlugins.Value() {
		p.Path, p.override, p.Fix = path, true, "take it off PATH, or set PULUMI_IGNORE_AMBIENT_PLUGINS=true"
		return
	}
	p.Fix = fmt.Sprintf("run `pulumi plugin install resource %s %s --reinstall`", p.Name, p.Pinned)
	folder := filepath.Join(home, "resource-"+p.Name+"-v"+p.Pinned)
	if _, err := os.Stat(folder + ".partial"); err != nil {
		p.Path, _ = exec.LookPath(filepath.Join(folder, program))
	}
}

// Verify starts the plugin and asks for its version. One that is missing is in order if Pulumi may download it.
func (p Plugin) Verify(ctx context.Context) error {
	if p.Path == "" {
		if env.DisableAutomaticPluginAcquisition.Value() {
			return fmt.Errorf("the program pins version %s of the %s plugin, which is not installed, and downloads are turned off", p.Pinned, p.Name)
		}
		return nil
	}
	version, err := askVersion(ctx, p.Path)
	if err != nil {
		return fmt.Errorf("the %s plugin %s does not tell its version: %w", p.Name, p.Path, err)
	}
	if version = strings.TrimPrefix(version, "v"); version != p.Pinned {
		return fmt.Errorf("the %s plugin %s is version %q, and the program pins %s", p.Name, p.Path, version, p.Pinned)
	}
	return nil
}

// Check refuses a plugin that would run in place of the pinned one. It trusts Pulumi's own folder, and so usually
// starts nothing.
func Check(ctx context.Context, dir string) error {
	found, err := Find(dir)
	for _, p := range found {
		if p.override || p.Path == "" {
			if problem := p.Verify(ctx); problem != nil {
				err = errors.Join(err, fmt.Errorf("%w: %s", problem, p.Fix))
			}
		}
	}
	return err
}

// pinned declares each SDK's provider under mocks, since that is the one way in which all of them tell their version.
func pinned() ([]Plugin, error) {
	var m mocks
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		_, err1 := aws.NewProvider(ctx, "aws", nil)
		_, err2 := eks.NewProvider(ctx, "eks", nil)
		_, err3 := kubernetes.NewProvider(ctx, "kubernetes", nil)
		return errors.Join(err1, err2, err3)
	}, pulumi.WithMocks("keelson", "plugins", &m))
	slices.SortFunc(m.found, func(a, b Plugin) int { return strings.Compare(a.Name, b.Name) })
	return m.found, err
}

type mocks struct {
	mu    sync.Mutex
	found []Plugin
}

func (m *mocks) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.found = append(m.found, Plugin{Name: args.Name, Pinned: args.RegisterRPC.GetVersion()})
	return args.Name, nil, nil
}

func (*mocks) Call(pulumi.MockCallArgs) (resource.PropertyMap, error) { return nil, nil }
