package tests

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/stacks"
)

var extendLists = flag.Bool("extend-lists", false, "add new URNs and exported names to their lists in testdata")

// wantListKept wants each line of a list to be among the current or former ones, and each current one in the list.
// Updating the list only ever adds to it.
func wantListKept(t *testing.T, file string, current, former []string, whyKept string) {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	listed := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	if gone := without(listed, slices.Concat(current, former)); len(gone) > 0 {
		t.Errorf("these lines of %s are gone. %s\n  %s", file, whyKept, strings.Join(gone, "\n  "))
	}
	switch added := without(current, listed); {
	case *extendLists:
		must(t, os.WriteFile(file, []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(append(listed, added...)))), "\n")+"\n"), 0o600))
	case len(added) > 0:
		t.Errorf("these are new. If they are meant to stay for good, run: go test ./tests -run %s -extend-lists\n  %s", t.Name(), strings.Join(added, "\n  "))
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func TestTheShippedStacksKeepTheirURNs(t *testing.T) {
	var current, former []string
	for _, name := range []string{"dev", "stage", "prod"} {
		stack, err := stacks.New().Load("..", name)
		must(t, err)
		must(t, stack.Err())
		planned, err := plan.Of(stack)
		must(t, err)
		for _, r := range planned.Resources {
			current, former = append(current, r.URN), append(former, aliasesOf(planned, r)...)
		}
	}
	wantListKept(t, "testdata/urns.txt", current, former,
		"A URN is made of a resource's type, its name and its parents' types. Pulumi deletes each of these from users' accounts on their next up: "+
			"restore the URN, or give the resource pulumi.Aliases with the old one. Remove a line only if the resource is meant to be deleted.")
}

// aliasesOf returns a resource's former URNs: by its own aliases, and by those that it inherits from its parent.
func aliasesOf(p *plan.Plan, r plan.Resource) (former []string) {
	own, parent := resource.URN(r.URN), resource.URN(r.Parent)
	below := func(parent resource.URN, token, name string) string {
		var path tokens.Type
		if parent != "" && parent.QualifiedType() != resource.RootStackType {
			path = parent.QualifiedType()
		}
		return string(resource.NewURN(own.Stack(), own.Project(), path, tokens.Type(token), name))
	}
	former = slices.Clone(r.Aliases)
	if i := slices.IndexFunc(p.Resources, func(other plan.Resource) bool { return other.URN == r.Parent }); i >= 0 {
		for _, old := range aliasesOf(p, p.Resources[i]) {
			name := r.Name
			if rest, prefixed := strings.CutPrefix(name, parent.Name()); prefixed {
				name = resource.URN(old).Name() + rest
			}
			former = append(former, below(resource.URN(old), r.Type, name))
		}
	}
	return former
}

func TestAnAliasKeepsTheURNsOfAComponentAndItsChildren(t *testing.T) {
	planned := func(token, name string, opts ...pulumi.ResourceOption) *plan.Plan {
		p, err := plan.OfProgram(func(ctx *pulumi.Context) error {
			var parent, child pulumi.ResourceState
			if err := ctx.RegisterComponentResource(token, name, &parent, opts...); err != nil {
				return err
			}
			return ctx.RegisterComponentResource("test:index:Child", name+"/child", &child, pulumi.Parent(&parent))
		}, "dev", names.Account{}, nil)
		must(t, err)
		return p
	}
	lost := func(after *plan.Plan) int {
		var former []string
		for _, r := range after.Resources {
			former = append(former, aliasesOf(after, r)...)
		}
		before := planned("test:index:Old", "old").Resources
		return len(without([]string{before[0].URN, before[1].URN}, former))
	}
	alias := pulumi.Aliases([]pulumi.Alias{{Type: pulumi.String("test:index:Old"), Name: pulumi.String("old")}})
	if plain, aliased := lost(planned("test:index:New", "new")), lost(planned("test:index:New", "new", alias)); plain != 2 || aliased != 0 {
		t.Errorf("a rename loses %d URNs, and %d with an alias; want 2 and 0", plain, aliased)
	}
}
