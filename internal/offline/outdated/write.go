package outdated

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/internal/offline/chartcheck"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// Project is the project whose stack file is edited.
type Project struct {
	Program stacks.Program
	Options options.Options
	Dir     string
}

// Written is what has been written.
type Written struct {
	File    string   `json:"file"`
	Changes []Change `json:"changes"`
	// Notes say what to know of the changes, and Warnings are those that the file did not have before.
	Notes    []string         `json:"notes,omitempty"`
	Warnings []stacks.Problem `json:"warnings,omitempty"`
}

// Change is one version that has been written.
type Change struct {
	Key  string `json:"key"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Write puts the suitable versions of a stack's rows into its own file, and never into a shared one. It saves only a file
// that loads and whose new charts render. After an error, the file is as it was.
func (p Project) Write(ctx context.Context, stack *stacks.Stack, rows []*Row) (*Written, error) {
	w := &Written{File: stackfile.Name(stack.Name), Changes: []Change{}}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *Row) bool { return row.Suitable == "" })
	if len(rows) == 0 {
		return w, nil
	}
	file := filepath.Join(p.Dir, w.File)
	original, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the stack file: %w", err)
	}
	var versions []stackfile.Text
	for _, row := range rows {
		versions = append(versions, stackfile.Text{Path: row.path, Value: row.Suitable})
		w.record(stack, row)
	}
	content, err := stackfile.SetTexts(original, versions...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.File, err)
	}
	if err := p.try(ctx, stack, rows, content, w); err != nil {
		return nil, err
	}
	if now, err := os.ReadFile(file); err != nil || !bytes.Equal(now, original) {
		return nil, fmt.Errorf("%s has been changed meanwhile: run the command again", w.File)
	}
	if err := atomicfile.Replace(file, content); err != nil {
		return nil, fmt.Errorf("write %s: %w", w.File, err)
	}
	return w, nil
}

func (w *Written) record(stack *stacks.Stack, row *Row) {
	w.Changes = append(w.Changes, Change{row.Key, row.Current, row.Suitable})
	if at := stackfile.KeyAt(stack, row.path...); at.IsSet() && at.Place().File != w.File {
		w.note("%s now overrides %s:%d, which other stacks may read and which is unchanged.", row.Key, at.Place().File, at.Place().Line)
	}
	if own := row.selected.Addon.Chart.Version; own != "" && compare(own, row.Suitable) != 0 {
		w.note("The values and rights of %s are written for its chart %s: read the release notes of %s.", row.Addon, own, row.Suitable)
	}
}

func (w *Written) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(w.Notes, note) {
		w.Notes = append(w.Notes, note)
	}
}

// try pulls the new charts, and checks the stack as it would be with this content.
func (p Project) try(ctx context.Context, before *stacks.Stack, rows []*Row, content []byte, w *Written) (err error) {
	if p.Options.Charts == "" {
		if p.Options.Charts, err = os.MkdirTemp("", "keelson-outdated-"); err != nil {
			return fmt.Errorf("make a folder for the charts: %w", err)
		}
		defer func() { _ = os.RemoveAll(p.Options.Charts) }()
	}
	var names []string
	for _, row := range rows {
		ref := chartdir.Ref{Repo: row.selected.Chart.Repo, Name: row.selected.Chart.Name, Version: row.Suitable}
		if _, err := chartdir.Pull(ctx, p.Options.Charts, ref); err != nil {
			return err
		}
		names = append(names, row.Addon)
	}
	p.Options.Drafts = map[string][]byte{before.Name: content}
	options.Attach(&p.Program, p.Options)
	after, err := p.Program.Load(p.Dir, before.Name)
	if err != nil {
		return err
	}
	rendered, err := chartcheck.Check(ctx, after, p.Program.Addons, p.Options.Charts, p.Options.RenderCache, names...)
	if err != nil {
		return err
	}
	var refusals []string
	for _, problem := range slices.Concat(after.Problems(), rendered.Problems) {
		if !problem.Warning {
			problem.Line = 0 // It is a line of the draft, which is never written.
			refusals = append(refusals, problem.String())
		} else if !slices.ContainsFunc(before.Problems(), func(old stacks.Problem) bool { return old.Key == problem.Key && old.Message == problem.Message }) {
			w.Warnings = append(w.Warnings, problem)
		}
	}
	if len(refusals) > 0 {
		return errors.New("the stack would have these problems:\n" + strings.Join(refusals, "\n"))
	}
	for _, skipped := range rendered.NotRendered {
		w.note("Not rendered: %s: %s", strings.Join(skipped.Addons, ", "), skipped.Reason)
	}
	return checkReach(before, after, rows)
}

// checkReach fails unless each cluster has the versions that were meant for it. One with a repository of its own may
// still take its version from keelson:addons.
func checkReach(before, after *stacks.Stack, rows []*Row) error {
	meant := map[string]string{}
	for _, row := range rowsOf(before) {
		meant[row.Key] = row.Current
	}
	for _, row := range rows {
		meant[row.Key] = row.Suitable
	}
	for _, row := range rowsOf(after) {
		if row.Current != meant[row.Key] {
			return fmt.Errorf("%s on %s would get %s too: set %s to %q first", row.Addon, strings.Join(row.Clusters, ", "),
				row.Current, row.Key, meant[row.Key])
		}
	}
	return nil
}
