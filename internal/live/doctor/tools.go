package doctor

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/plugins"
	"github.com/keelson-platform/keelson/internal/live/session"
)

func toolChecks(ctx context.Context) []Check {
	version, err := engine.Version(ctx)
	checks := []Check{Judge("pulumi", version, err, "install Pulumi's latest release")}
	for _, program := range append(slices.Clone(session.DeployTools), "git") {
		args := []string{"--version"}
		if program == "kubectl" {
			args = []string{"version", "--client"}
		}
		out, err := exec.CommandContext(ctx, program, args...).Output()
		line, _, _ := strings.Cut(string(out), "\n")
		checks = append(checks, Judge(program, line, err, "install "+program+", and put it on PATH"))
	}
	return checks
}

func pluginChecks(ctx context.Context, dir string) []Check {
	found, err := plugins.Find(dir)
	if err != nil {
		return []Check{{Name: "plugins", Status: Unknown, Detail: err.Error(), Fix: "correct Pulumi.yaml"}}
	}
	var probes []Probe
	for _, p := range found {
		probes = append(probes, func(ctx context.Context) Check {
			name, err := "plugin "+p.Name, p.Verify(ctx)
			if err == nil && p.Path == "" {
				return Check{Name: name, Status: Warning, Detail: p.Pinned + " is not installed, so Pulumi will download it", Fix: p.Fix}
			}
			return Judge(name, p.Pinned, err, p.Fix)
		})
	}
	return Run(ctx, probes)
}
