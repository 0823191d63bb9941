package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"

	"github.com/keelson-platform/keelson/internal/base/delta"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/workflow"
	"github.com/keelson-platform/keelson/internal/offline/comment"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
)

// previewSections are in the order in which they are shown.
var previewSections = []struct {
	op, heading, sign string
	line, fields      comment.Class
}{
	{"replace", "Replace", "!", comment.Class{Rank: 1, Name: "replacements"}, comment.Class{Rank: 3, Name: "replacements' fields"}},
	{"delete", "Delete", "-", comment.Class{Rank: 2, Name: "deletions"}, comment.Class{}},
	{"update", "Update", "~", comment.Class{Rank: 4, Name: "updates"}, comment.Class{Rank: 6, Name: "updates' fields"}},
	{"create", "Create", "+", comment.Class{Rank: 5, Name: "creations"}, comment.Class{}},
	{"import", "Import", "=", comment.Class{Rank: 5, Name: "imports"}, comment.Class{}},
}

func previewTitle(stack string) comment.Phrase { return comment.Say("Preview of %s", stack) }

// accountSections takes nil for a preview that failed before it had an account.
func accountSections(account *ledger.Account) []comment.Section {
	if account == nil {
		return nil
	}
	taken := comment.Section{Heading: comment.Say("What this takes over")}
	for _, found := range account.Taken() {
		taken.Entries = append(taken.Entries, comment.Entry{
			Line: "! " + found.Sentence(), Details: found.Lines(), Class: comment.Class{Name: "adoptions"}, DetailClass: comment.Class{Rank: 3, Name: "adoptions' fields"},
		})
	}
	return []comment.Section{comment.Problems("What this loses", account.Paragraphs()...), taken}
}

func previewReport(stack string, found workflow.Preview) comment.Report {
	var reasons []string
	for _, r := range found.Refusals {
		reasons = append(reasons, r.String())
	}
	report := comment.Report{
		Title: previewTitle(stack), Sections: append(accountSections(found.Account), comment.Problems("`up` will refuse this", reasons...)),
	}
	report.Sections = append(report.Sections, comment.Problems(workflow.LeftOutHeading, found.LeftOut.Lines()...))
	report.Sections = append(report.Sections, comment.Problems(workflow.RolloutHeading, found.Rollout...))
	changes := slices.SortedFunc(slices.Values(found.Changes), byName)
	var summary []string
	var counts []any
	for _, kind := range previewSections {
		section := comment.Section{Heading: comment.Say(kind.heading), Folded: kind.op == "create"}
		for _, c := range changes {
			if c.Op != kind.op || !cmp.Or(c.Step.New, c.Step.Old).Custom { // a component is only its children
				continue
			}
			entry := comment.Entry{Line: kind.sign + " " + describeStep(c), Class: kind.line, DetailClass: kind.fields}
			if c.Step.Old != nil && c.Step.New != nil && kind.op != "create" && kind.op != "import" {
				entry.Details = changedFields(c.Step)
			}
			section.Entries = append(section.Entries, entry)
		}
		if n := len(section.Entries); n > 0 {
			summary, counts = append(summary, "%d to "+kind.op), append(counts, n)
		}
		report.Sections = append(report.Sections, section)
	}
	report.Summary = comment.Say(cmp.Or(strings.Join(summary, ", "), "No changes")+".", counts...)
	return report
}

func byName(a, b engine.Change) int {
	return cmp.Or(cmp.Compare(resource.URN(a.URN).Name(), resource.URN(b.URN).Name()), cmp.Compare(a.URN, b.URN))
}

func describeStep(c engine.Change) string {
	text := resource.URN(c.URN).Name() + " (" + c.Step.Type + ")"
	switch {
	case c.Op == "delete" && c.Step.Old.RetainOnDelete:
		return text + " only leaves the state"
	case c.Op == "replace" && len(c.Step.Keys) > 0:
		return text + " because of " + strings.Join(slices.Compact(slices.Sorted(slices.Values(c.Step.Keys))), ", ")
	}
	return text
}

// changedFields compares the inputs, and adds the fields whose change only the provider sees, such as those in a secret.
func changedFields(step *apitype.StepEventMetadata) []string {
	fields := delta.Between(readableInputs(step.Old.Inputs), readableInputs(step.New.Inputs))
	lines, reported := delta.Lines(fields), slices.Sorted(maps.Keys(step.DetailedDiff))
	if len(reported) == 0 {
		reported = step.Diffs
	}
	for _, path := range reported {
		top := topKey(path)
		value, known := step.New.Inputs[top]
		_, hidden := readable(value).(delta.Hidden)
		switch shown := slices.ContainsFunc(fields, func(f delta.Field) bool { return topKey(f.Path) == top }); {
		case top == "valueYamlFiles" || !known && step.Old.Inputs[top] == nil:
		case hidden && !shown:
			lines = append(lines, delta.Note(path+": "+delta.Mask))
		case !shown:
			lines = append(lines, delta.Note(path))
		}
	}
	return lines
}

func topKey(path string) string { return path[:strings.IndexAny(path+".", ".[")] }

// readableInputs leaves out what providers keep for themselves, and a release's values file, which is in its values too.
func readableInputs(inputs map[string]any) map[string]any {
	kept := tree.Get[map[string]any](delta.Rewrite(inputs, readable))
	delete(kept, "valueYamlFiles")
	return kept
}

func readable(node any) any {
	if node == any(plugin.UnknownStringValue) {
		return "(known after up)"
	}
	fields, _ := node.(map[string]any)
	switch fields[sig.Key] {
	case sig.Secret:
		return delta.Hidden{}
	case sig.AssetSig, sig.ArchiveSig:
		return delta.Hidden{Value: fields["hash"]}
	case sig.ResourceReference:
		return fields["urn"]
	}
	maps.DeleteFunc(fields, func(key string, _ any) bool { return key == "__defaults" || key == "__meta" })
	return node
}
