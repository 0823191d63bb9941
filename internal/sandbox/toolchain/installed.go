package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// pulumiVersion is the CLI that _tools builds, and the oldest that the sandbox accepts.
const pulumiVersion = "3.218.0"

// LanguageHost is the program by which plain pulumi runs a Go program.
const LanguageHost = "pulumi-language-go"

// installed holds the paths of what the user already has.
type installed struct {
	pulumi       string
	plugins      map[plugin]string
	languageHost bool
}

func findInstalled(ctx context.Context) installed {
	found := installed{pulumi: findPulumi(ctx), plugins: map[plugin]string{}}
	found.languageHost = hasLanguageHost(found.pulumi)
	var homes []string
	if home := os.Getenv("PULUMI_HOME"); filepath.IsAbs(home) {
		homes = append(homes, home)
	}
	if home, err := os.UserHomeDir(); err == nil {
		homes = append(homes, filepath.Join(home, ".pulumi"))
	}
	for _, p := range allPlugins {
		for _, home := range homes {
			// Pulumi keeps a .partial file beside a plugin until it is completely installed.
			if _, err := os.Stat(p.dir(home) + ".partial"); err != nil && isUsersProgram(p.path(home)) {
				found.plugins[p] = p.path(home)
				break
			}
		}
	}
	return found
}

// hasLanguageHost looks where Pulumi does: on PATH, and beside the CLI once links are followed.
func hasLanguageHost(pulumi string) bool {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if target, err := filepath.EvalSymlinks(pulumi); err == nil && pulumi != "" {
		dirs = append(dirs, filepath.Dir(target))
	}
	return slices.ContainsFunc(dirs, func(dir string) bool { return filepath.IsAbs(dir) && isUsersProgram(filepath.Join(dir, LanguageHost)) })
}

// findPulumi returns the first CLI on PATH that is recent enough, or "".
func findPulumi(ctx context.Context) string {
	oldest := semver.MustParse(pulumiVersion)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, "pulumi")
		if !filepath.IsAbs(path) || !isUsersProgram(path) {
			continue
		}
		out, err := command(ctx, "", []string{"PULUMI_SKIP_UPDATE_CHECK=true"}, path, "version").Output()
		if err != nil {
			continue
		}
		version, err := semver.NewVersion(strings.TrimSpace(string(out)))
		if err == nil && version.Major() == oldest.Major() && !version.LessThan(oldest) {
			return path
		}
	}
	return ""
}
