package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/keelson-platform/keelson/internal/declare/dryrun"
	"github.com/keelson-platform/keelson/internal/offline/baseline"
	"github.com/keelson-platform/keelson/internal/offline/diff"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// invalidBase is a base whose own stack file is refused.
type invalidBase struct{ problems error }

func (e invalidBase) Error() string {
	return "the base's stack is not in order:\n" + e.problems.Error()
}

func releasesOf(stack *stacks.Stack) diff.Releases {
	releases := diff.Releases{}
	for _, c := range stack.Clusters {
		releases.Add(c.Key, stacks.Helm, c.Helm)
		releases.Add(c.Key, c.Delivery, c.GitOps)
	}
	return releases
}

// readSide reads a stack of the project in dir with the running program.
func (a *app) readSide(stack *stacks.Stack, dir string) (side diff.Side, err error) {
	out := diff.Output{Contents: diff.ContentsOf(stack), Releases: releasesOf(stack), Renames: stackfile.RenamesOf(stack), Account: dryrun.SettingOf(stack).Account}
	if out.StackFile, err = os.ReadFile(filepath.Join(dir, stackfile.Name(stack.Name))); err != nil {
		return side, err
	}
	if out.Plan, err = plan.Of(stack); err != nil {
		return side, err
	}
	return diff.Read(out, a.options.Today)
}

// readBase uses the base's own program if that differs, since add-ons and environments are Go code.
func (a *app) readBase(ctx context.Context, export *baseline.Export, name, rendered string) (side diff.Side, notes []string, err error) {
	switch {
	case export.SameProgram():
	case !export.HasCommand():
		notes = append(notes, "The base has other Go code, and no cmd/keelson to run it with, so what that code changes is not shown.")
	default:
		a.say("The base has other Go code, so its own command is being built.")
		debug.FreeOSMemory() // The compiler and that command can use what the work tree's plan has left.
		program, err := export.Build(ctx)
		if err != nil {
			return side, nil, err
		}
		if len(program.Borrowed) > 0 {
			notes = append(notes, "The base was built with "+strings.Join(program.Borrowed, ", ")+" as that is now, since the commit does not hold it.")
		}
		side, err = a.readSideWith(ctx, program, export.Dir, name, rendered)
		return side, notes, err
	}
	stack, err := a.read(export.Dir, name)
	if err == nil {
		err = stack.Err()
	}
	if err != nil {
		return side, notes, invalidBase{err}
	}
	side, err = a.readSide(stack, export.Dir)
	return side, notes, err
}

func (a *app) readSideWith(ctx context.Context, program *baseline.Program, dir, name, rendered string) (side diff.Side, err error) {
	if _, err := program.Run(ctx, "check", name); err != nil {
		return side, invalidBase{err}
	}
	planned, err := program.Run(ctx, "plan", name, "--json")
	_, renderErr := program.Run(ctx, "render", name, "--out", rendered)
	listed, listErr := program.Run(ctx, "diff", name, "--"+releasesFlag)
	content, readErr := os.ReadFile(filepath.Join(dir, stackfile.Name(name)))
	stack, loadErr := a.read(dir, name) // This program may find problems in it, but can tell which clusters are renamed.
	if err := cmp.Or(err, renderErr, listErr, readErr, loadErr); err != nil {
		return side, fmt.Errorf("the base's command failed: %w", err)
	}
	out := diff.Output{StackFile: content, Contents: diff.ContentsIn(rendered), Plan: &plan.Plan{}, Renames: stackfile.RenamesOf(stack), Account: dryrun.SettingOf(stack).Account}
	if err := json.Unmarshal([]byte(planned), out.Plan); err != nil {
		return side, fmt.Errorf("read what plan printed: %w", err)
	}
	if err := json.Unmarshal([]byte(listed), &out.Releases); err != nil {
		return side, fmt.Errorf("read the base's releases: %w", err)
	}
	return diff.Read(out, a.options.Today)
}
