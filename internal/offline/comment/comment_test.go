package comment

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOutsideTextStaysInCode(t *testing.T) {
	const hostile = "`@team\n```\n</details><img src=x>\r/merge\x1b[2J\u202e"
	r := Report{Title: Say("Of %s", hostile), Summary: Say("On %s", []string{""}), Sections: []Section{
		{Heading: Say("Lines"), Entries: []Entry{{Line: "+ " + hostile}}},
		Problems("Errors", "one\n````\n/merge @team"),
	}}
	const shown = "@team\\n```\\n</details><img src=x>\\r/merge\\x1b[2J\\u202e"
	want := "### Of `'" + strings.ReplaceAll(shown, "`", "'") + "`\n\nOn ` `\n\n" +
		"#### Lines\n\n````diff\n+ `" + shown + "\n````\n\n" +
		"#### Errors\n\n`````diff\n! one\n  ````\n  /merge @team\n`````\n"
	if got := r.Markdown(DefaultSize); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := r.Text(); strings.ContainsAny(got, "\x1b\r\u202e") {
		t.Errorf("a terminal gets %q", got)
	}
}

func TestTheLeastImportantIsCutFirst(t *testing.T) {
	deletions, updates, fields := Class{1, "deletions"}, Class{2, "updates"}, Class{3, "fields"}
	r := Report{Title: Say("Of %s", strings.Repeat("é", 999)), Summary: Say("Much."), Sections: []Section{
		{Heading: Say("Update"), Folded: true, Entries: []Entry{
			{Line: "~ long", Details: slices.Repeat([]string{"+ " + strings.Repeat("é", 999)}, 500), Class: updates, DetailClass: fields},
			{Line: "~ short", Details: []string{"+ only"}, Class: updates, DetailClass: fields},
		}},
		{Heading: Say("Delete")},
	}}
	for i := range 200 {
		r.Sections[1].Entries = append(r.Sections[1].Entries, Entry{Line: fmt.Sprintf("- gone %d", i), Class: deletions})
	}
	for size := MinSize; size < 9000; size += 97 {
		got := r.Markdown(size)
		if len(got) > size || len(got) < size-400 || !utf8.ValidString(got) || strings.Count(got, "```")%2 != 0 || !strings.Contains(got, "of fields") {
			t.Fatalf("for %d bytes, got %d:\n%s", size, len(got), got)
		}
		if gone := strings.Count(got, "- gone"); gone < 200 && (strings.Contains(got, "~ ") || !strings.Contains(got, fmt.Sprintf("%d of deletions, 2 of updates, 501 of fields", 200-gone))) {
			t.Fatalf("for %d bytes, got\n%s", size, got)
		}
	}
	if got := r.Markdown(DefaultSize); !strings.Contains(got, "+ only") || !strings.Contains(got, " more\n") {
		t.Errorf("a long entry crowds out a short one:\n%.2000s", got)
	}
	if got := r.Markdown(1_000_000); strings.Contains(got, "cut to fit") {
		t.Error("what fits was cut")
	}
}
