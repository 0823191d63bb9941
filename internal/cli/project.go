package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/offline/scaffold"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/stacks"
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
var anyBinary = []string{"init", "help", "completion", cobra.ShellCompRequestCmd, "sandbox down", "sandbox status"}

// checkBinary keeps a binary from running its own program on a project that has another.
func (a *app) checkBinary(cmd *cobra.Command, _ []string) error {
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

// chartProblems are only warnings in a project that init did not write, since that may keep its chart elsewhere.
func (a *app) chartProblems(stack *stacks.Stack) ([]stacks.Problem, error) {
	needed := slices.ContainsFunc(stack.Clusters, func(c *stacks.Cluster) bool { return c.Delivery != stacks.Helm }) ||
		slices.ContainsFunc(stack.Apps, func(app *apps.App) bool { return app.Previews != nil })
	if !needed {
		return nil, nil
	}
	stale, err := scaffold.StaleChart(a.dir)
	if err == nil && len(stale) == 0 {
		return nil, nil
	}
	message := "is not the chart that this version of Keelson needs: " + strings.Join(stale, ", ")
	if err != nil {
		message = "cannot be read: " + err.Error()
	}
	project, err := scaffold.Open(a.dir)
	return []stacks.Problem{{
		File: gitops.ChartPath, Message: message, Fix: "run `keelson charts refresh`, and commit the folder", Warning: !project.HasCommand(),
	}}, err
}
