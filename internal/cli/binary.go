package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/offline/scaffold"
	"github.com/keelson-platform/keelson/internal/sandbox/rehearsal"
)

func buildInfo() *debug.BuildInfo {
	build, _ := debug.ReadBuildInfo()
	return cmp.Or(build, &debug.BuildInfo{})
}

// version names the code of Keelson in a binary, and the project that it was built for.
func version(build *debug.BuildInfo) string {
	text := cmp.Or(scaffold.Version(build), "(devel)")
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			text += ", commit " + setting.Value
		} else if setting.Key == "vcs.modified" && setting.Value == "true" {
			text += " with changes"
		}
	}
	return fmt.Sprintf("%s (%s, %s)", text, build.Path, build.GoVersion)
}

// anyBinary lists the commands, with those below them, that do the same whichever program the binary holds.
var anyBinary = []string{"init", "help", "completion", cobra.ShellCompRequestCmd, "sandbox down", "sandbox status", "sandbox " + rehearsal.LanguageHostCommand}

// checkBinary keeps a binary from running its own program on a project that has another.
func (a *app) checkBinary(cmd *cobra.Command) error {
	if slices.ContainsFunc(anyBinary, func(name string) bool { return strings.HasPrefix(cmd.CommandPath()+" ", "keelson "+name+" ") }) {
		return nil
	}
	project, err := scaffold.Open(a.dir)
	if err != nil {
		return err
	}
	if project.MayDiffer(buildInfo()) {
		a.say("warning: this keelson was not built from %s, and ignores any edit to its Go code: `go run ./cmd/keelson` does not", a.dir)
	}
	if err = project.CheckBinary(buildInfo()); err != nil && !project.HasCommand() { // it has no other binary to turn to
		a.say("warning: %v", err)
		return nil
	}
	return err
}
