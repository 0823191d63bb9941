package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/offline/comment"
)

// width is that of the text. Columns beyond it go on in a further table.
const width = 120

// column is the clusters of one stack that have the same versions. Its first cell is its heading.
type column struct {
	stack       string
	keys, cells []string
}

func (c column) width() int {
	return 2 + len(slices.MaxFunc(c.cells, func(a, b string) int { return len(a) - len(b) }))
}

// columns starts with that of the rows' names.
func (f Fleet) columns() []column {
	rows := f.rows()
	columns := []column{{cells: []string{"CLUSTERS", rows[0].name, "  support", "  until"}}}
	for _, r := range rows[1:] {
		columns[0].cells = append(columns[0].cells, r.name)
	}
	for _, c := range f.Clusters {
		cells := []string{c.Stack + "/" + c.Key, c.Kubernetes.cell("?"), c.Support.State, cmp.Or(c.Support.Until, "-")}
		if c.Support.Due {
			cells[2] += " !"
		}
		for _, r := range rows[1:] {
			cells = append(cells, r.of(&c).cell("no chart"))
		}
		i := slices.IndexFunc(columns, func(o column) bool { return o.stack == c.Stack && slices.Equal(o.cells[1:], cells[1:]) })
		if i < 0 {
			columns = append(columns, column{c.Stack, []string{c.Key}, cells})
			continue
		}
		same := &columns[i]
		same.cells[0] = fmt.Sprintf("%s/%s +%d", c.Stack, same.keys[0], len(same.keys))
		same.keys = append(same.keys, c.Key)
	}
	return columns
}

func (v *Version) cell(ifEmpty string) string {
	switch {
	case v == nil:
		return "-"
	case v.Differs:
		return v.Version + " *"
	}
	return cmp.Or(v.Version, ifEmpty)
}

// tables divides the columns so that each part fits the width, and starts with the rows' names.
func tables(columns []column) (parts [][]column) {
	used := width
	for _, c := range columns[1:] {
		if used += c.width(); used > width {
			parts, used = append(parts, []column{columns[0]}), columns[0].width()+c.width()
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], c)
	}
	return parts
}

// notes explains the headings and the marks. Every name from a stack file goes through show.
func (f Fleet) notes(columns []column, show func(string) string) (notes []string) {
	list := func(names []string) string {
		var shown []string
		for _, name := range names {
			shown = append(shown, show(name))
		}
		return strings.Join(shown, ", ")
	}
	var cells []string
	for _, c := range columns {
		if cells = append(cells, c.cells...); len(c.keys) > 1 {
			notes = append(notes, show(c.cells[0])+" is "+list(c.keys)+".")
		}
	}
	for _, mark := range [][2]string{
		{"*", "is not the version that most clusters have."},
		{"!", fmt.Sprintf("means that standard support has ended, or ends within %d days.", noticeDays)},
	} {
		if slices.ContainsFunc(cells, func(cell string) bool { return strings.HasSuffix(cell, " "+mark[0]) }) {
			notes = append(notes, show(mark[0])+" "+mark[1])
		}
	}
	for _, u := range f.Unread {
		notes = append(notes, show(u.Stack)+" is missing here, since its file is not in order.")
	}
	return notes
}

// Text returns the table for a terminal.
func (f Fleet) Text() string {
	var b strings.Builder
	columns := f.columns()
	for _, table := range tables(columns) {
		for i := range table[0].cells {
			line := ""
			for _, c := range table {
				line += fmt.Sprintf("%-*s", c.width(), comment.Printable(c.cells[i]))
			}
			b.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		b.WriteString("\n")
	}
	for _, note := range f.notes(columns, comment.Printable) {
		line := ""
		for _, word := range strings.Fields(note) {
			if len(line)+len(word) > width {
				b.WriteString(strings.TrimRight(line, " ") + "\n")
				line = "  "
			}
			line += word + " "
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

// Markdown returns the same with the marked cells in bold.
func (f Fleet) Markdown() string {
	var b strings.Builder
	columns := f.columns()
	for _, table := range tables(columns) {
		for i := range table[0].cells {
			for _, c := range table {
				cell := comment.Cell(strings.TrimSpace(c.cells[i]))
				if strings.HasSuffix(c.cells[i], " *") || strings.HasSuffix(c.cells[i], " !") {
					cell = "**" + cell + "**"
				}
				b.WriteString("| " + cell + " ")
			}
			if b.WriteString("|\n"); i == 0 {
				b.WriteString(strings.Repeat("| --- ", len(table)) + "|\n")
			}
		}
		b.WriteString("\n")
	}
	for _, note := range f.notes(columns, comment.Cell) {
		b.WriteString("- " + note + "\n")
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}
