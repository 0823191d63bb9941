package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A plugin is a Pulumi resource plugin, at the version of its SDK in go.mod.
type plugin struct{ name, version string }

var (
	awsPlugin        = plugin{"aws", "6.83.4"}
	eksPlugin        = plugin{"eks", "2.8.1"}
	kubernetesPlugin = plugin{"kubernetes", "4.32.0"}

	allPlugins = []plugin{awsPlugin, eksPlugin, kubernetesPlugin}
)

// dir returns where Pulumi looks for the plugin.
func (p plugin) dir(pulumiHome string) string {
	return filepath.Join(pulumiHome, "plugins", "resource-"+p.name+"-v"+p.version)
}

func (p plugin) path(pulumiHome string) string {
	return filepath.Join(p.dir(pulumiHome), "pulumi-resource-"+p.name)
}

// LinkPlugins makes the pinned AWS, EKS and Kubernetes plugins resolvable in a PULUMI_HOME, without a download.
// It leaves alone a plugin that is really installed there.
func (t Tools) LinkPlugins(pulumiHome string) error {
	if len(t.plugins) == 0 {
		return errors.New("the Pulumi plugins are not installed: call Ensure, not EnsureServers")
	}
	for p, script := range t.plugins {
		if isUsersProgram(p.path(pulumiHome)) {
			continue
		}
		err := os.MkdirAll(p.dir(pulumiHome), 0o755)
		if err == nil {
			err = writeLauncher(p.path(pulumiHome), script)
		}
		if err != nil {
			return fmt.Errorf("linking the %s plugin: %w", p.name, err)
		}
	}
	return nil
}
