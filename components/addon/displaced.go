package addon

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// displaced warns of each map or list of the add-on's own values that loses entries to the raw values. Only two maps
// merge, so whoever means to add one entry may drop the others. A new scalar or a null is taken to be meant.
func displaced(own, raw Values, path []string) (problems []Problem) {
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		here, over := slices.Concat(path, []string{key}), raw[key]
		var lost []string
		var shape, fix string
		switch under := own[key].(type) {
		case Values:
			if above, merges := over.(Values); merges {
				problems = append(problems, displaced(under, above, here)...)
				continue
			}
			shape, fix = "map", "write it as a map, which is merged with Keelson's; null there removes a key"
			lost = slices.DeleteFunc(slices.Sorted(maps.Keys(under)), func(name string) bool { return hasEntry(over, name) })
		case []any:
			shape, fix = "list", "lists are not merged: repeat the items that should stay, which `keelson render` shows without this key"
			lost = lostItems(under, over)
		}
		if over != nil && len(lost) > 0 {
			problems = append(problems, Problem{
				Setting: here, Fix: fix, Warning: true,
				Message: fmt.Sprintf("takes the place of Keelson's own %s, which loses %s", shape, strings.Join(lost, ", ")),
			})
		}
	}
	return problems
}

// lostItems names the items of a list that its replacement has no counterpart of.
func lostItems(list []any, replacement any) (lost []string) {
	kept, _ := replacement.([]any)
	for i, item := range list {
		name := entryName(item)
		if !hasEntry(replacement, name) && !slices.ContainsFunc(kept, func(other any) bool { return reflect.DeepEqual(item, other) }) {
			lost = append(lost, cmp.Or(name, fmt.Sprint("item ", i+1)))
		}
	}
	return lost
}

// hasEntry reports whether a map has a key, or a list an item of that name.
func hasEntry(node any, name string) bool {
	list, _ := node.([]any)
	_, isKey := tree.Get[Values](node)[name]
	return isKey || name != "" && slices.ContainsFunc(list, func(item any) bool { return entryName(item) == name })
}

// entryName returns what an item of a list sets, such as a flag or a variable, without the value that it gives it.
func entryName(item any) string {
	name, _, _ := strings.Cut(strings.TrimLeft(tree.Get[string](item), "-"), "=")
	return cmp.Or(name, tree.Get[string](item, "name"), tree.Get[string](item, "metadata", "name"), tree.Get[string](item, "topologyKey"))
}
