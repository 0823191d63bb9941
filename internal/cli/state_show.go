package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/keelson-platform/keelson/internal/live/session"
	"github.com/keelson-platform/keelson/internal/live/statestore"
)

func (a *app) showState(ctx context.Context, b *session.Backend, present *statestore.Checkpoint, limit int) error {
	report, err := b.Report(ctx, present, limit)
	if err != nil {
		return err
	}
	if a.json {
		err = a.printJSON(report)
	} else {
		a.printState(report)
	}
	switch {
	case err != nil:
		return err
	case present == nil:
		return b.Missing(ctx)
	case len(present.Pending) > 0 && len(report.Locks) == 0:
		a.say("warning: %s", b.Interrupted(present))
	}
	return b.Damaged(present)
}

func (a *app) printState(r statestore.Report) {
	if len(r.Locks) == 0 {
		a.print("%s is not locked.", r.Stack)
	}
	for _, lock := range r.Locks {
		a.print("%s is locked by %s.", r.Stack, oneLine(lock.String()))
		if lock.Process != statestore.Running {
			a.print("If that has ended: keelson state %s --unlock %s", r.Stack, oneLine(lock.ID))
		}
	}
	var pending, versions, history [][]string
	for _, o := range r.Pending {
		pending = append(pending, []string{o.Op, string(o.URN.Type()), o.URN.Name()})
	}
	for _, v := range r.Versions {
		content := v.Content()
		if v.Present {
			content += " (present)"
		}
		versions = append(versions, []string{v.ID, timeText(v.Written), content})
	}
	for _, e := range r.History {
		history = append(history, []string{timeText(e.Started), e.Kind, e.Result, cmp.Or(e.Caller, "-"), cmp.Or(e.Version, "-"), changeText(e)})
	}
	a.printSection("IN FLIGHT\tTYPE\tNAME", pending)
	a.printSection("VERSION\tWRITTEN\tCONTENT", versions)
	a.printSection("STARTED\tOPERATION\tRESULT\tBY\tLEFT VERSION\tCHANGES", history)
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func changeText(e statestore.Entry) string {
	var parts []string
	for _, op := range slices.Sorted(maps.Keys(e.Changes)) {
		parts = append(parts, fmt.Sprintf("%s %d", op, e.Changes[op]))
	}
	if e.Commit != "" {
		commit := fmt.Sprintf("commit %.7s by %s", e.Commit, e.Author)
		if e.Dirty {
			commit += " with uncommitted changes"
		}
		parts = append(parts, commit)
	}
	return strings.Join(slices.DeleteFunc(append(parts, e.Message, e.Job), func(part string) bool { return part == "" }), ", ")
}

// oneLine keeps others' text from breaking a table or steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// printSection prints a table after an empty line, unless it has no rows.
func (a *app) printSection(headings string, rows [][]string) {
	if len(rows) > 0 {
		a.print("")
		a.printTable(headings, rows)
	}
}

func (a *app) printTable(headings string, rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, headings)
	for _, row := range rows {
		for i := range row {
			row[i] = oneLine(row[i])
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		a.print("%s", strings.TrimRight(line, " \n"))
	}
}
