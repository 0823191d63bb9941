package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// tableBlock matches where a page has the table of a Go type's keys.
var tableBlock = regexp.MustCompile(`(?s)(<!-- generated from (\S+) -->\n).*?(<!-- end -->)`)

// tables writes the manual's tables of keys. A struct's keys are rows of the table that holds the struct, unless it has
// a table of its own. So no key is left out.
type tables struct {
	// own holds the types that have a table.
	own      map[string]bool
	problems []error
}

// fillTables returns the pages with their tables written anew.
func (m model) fillTables(pages map[string][]byte) (map[string][]byte, error) {
	t := &tables{own: map[string]bool{}}
	for _, page := range pages {
		for _, match := range tableBlock.FindAllSubmatch(page, -1) {
			t.own[string(match[2])] = true
		}
	}
	structs := map[string]*key{}
	for _, root := range append(slices.Collect(maps.Values(m.settings)), m.spec) {
		collectStructs(root, structs)
		if len(root.fields) > 0 && !t.own[root.typ.String()] {
			t.problems = append(t.problems, fmt.Errorf("no page has the lines <!-- generated from %s --> and <!-- end -->", root.typ))
		}
	}
	filled := map[string][]byte{}
	for name, page := range pages {
		filled[name] = tableBlock.ReplaceAllFunc(page, func(block []byte) []byte {
			match := tableBlock.FindSubmatch(block)
			k := structs[string(match[2])]
			if k == nil {
				t.problems = append(t.problems, fmt.Errorf("%s: stack files have no type %s", name, match[2]))
				return block
			}
			rows := strings.ReplaceAll(t.rows(k, ""), "]("+name+"#", "](#")
			return fmt.Appendf(nil, "%s\n| Key | Default | Meaning |\n| --- | --- | --- |\n%s\n%s", match[1], rows, match[3])
		})
	}
	return filled, errors.Join(t.problems...)
}

func collectStructs(k *key, into map[string]*key) {
	if k.item != nil {
		collectStructs(k.item, into)
	}
	if k.typ.Kind() == reflect.Struct {
		into[k.typ.String()] = k
	}
	for _, field := range k.fields {
		collectStructs(field, into)
	}
}

func (t *tables) rows(parent *key, prefix string) (rows string) {
	for _, k := range parent.fields {
		path := prefix + k.name
		if k.name != "" {
			if k.meaning == "" {
				t.problems = append(t.problems, fmt.Errorf("the field of %s in %s has no comment", k.name, parent.typ))
			}
			rows += fmt.Sprintf("| `%s` | %s | %s |\n", path, k.byDefault, strings.ReplaceAll(k.meaning+choicesOf(k), "|", `\|`))
		}
		inner := k
		for ; inner.item != nil; inner = inner.item {
			path += map[reflect.Kind]string{reflect.Map: ".NAME", reflect.Slice: "[]"}[inner.typ.Kind()]
		}
		if k.name != "" {
			path += "."
		}
		if !t.own[inner.typ.String()] {
			rows += t.rows(inner, path)
		}
	}
	return rows
}

// choicesOf lists a key's choices, unless its meaning names them all.
func choicesOf(k *key) string {
	choices := cmp.Or(k.item, k).choices
	if !slices.ContainsFunc(choices, func(choice string) bool { return !strings.Contains(k.meaning, "`"+choice+"`") }) {
		return ""
	}
	amount := "One"
	if k.item != nil {
		amount = "Any"
	}
	return " " + amount + " of `" + strings.Join(choices, "`, `") + "`."
}
