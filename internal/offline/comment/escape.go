package comment

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Phrase is our own words around names from outside.
type Phrase struct {
	format string
	names  []any
}

// Say makes a phrase. Each string among the arguments is a name, and so is each item of a []string.
func Say(format string, args ...any) Phrase { return Phrase{format, args} }

func (p Phrase) text() string { return p.fill(Printable) }

func (p Phrase) markdown() string { return p.fill(span) }

func (p Phrase) fill(show func(string) string) string {
	args := make([]any, len(p.names))
	for i, arg := range p.names {
		switch arg := arg.(type) {
		case string:
			args[i] = show(arg)
		case []string:
			var shown []string
			for _, name := range arg {
				shown = append(shown, show(name))
			}
			args[i] = strings.Join(shown, ", ")
		default:
			args[i] = arg
		}
	}
	return fmt.Sprintf(p.format, args...)
}

// Printable spells out what could end a line, move a terminal's cursor, or turn the text around.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// fit clips first, to save time, and again because Printable may lengthen the text.
func fit(text string, size int) string { return clip(Printable(clip(text, size)), size) }

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// span has a quotation mark in place of each backtick, which would end it.
func span(name string) string {
	const width = 80
	if name == "" {
		name = " "
	}
	return "`" + strings.ReplaceAll(fit(name, width), "`", "'") + "`"
}

// block has a fence that is longer than any in its lines.
func block(lines []string) string {
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "diff\n" + text + "\n" + fence
}

// Cell returns a code span for a table, where even a span ends at a bar.
func Cell(text string) string { return strings.ReplaceAll(span(text), "|", `\|`) }
