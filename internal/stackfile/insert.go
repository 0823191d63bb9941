package stackfile

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

const byteOrderMark = "\uFEFF"

// Insert returns a stack file with a new key, at a path below the keelson: namespace. It adds the maps on the way that
// the file lacks, and leaves all other text as it is. It refuses an edit that would change the meaning of another key.
func Insert(content []byte, path []string, value any) ([]byte, error) {
	return edit(content, path, value, nil)
}

// Text is what a key is to hold.
type Text struct {
	Path  []string
	Value string
}

// SetTexts is Insert for texts, which it writes in quotes. If the file has a key, it replaces the value. Keys that share
// an anchor go on sharing it if they get the same text.
func SetTexts(content []byte, texts ...Text) ([]byte, error) {
	root, _, err := parseYAML(bytes.TrimPrefix(content, []byte(byteOrderMark)))
	if err != nil {
		return nil, fmt.Errorf("read the stack file: %w", err)
	}
	all := map[string]any{}
	for _, t := range texts {
		_, written, _ := locate(root, t.Path)
		all = tree.Merge(all, map[string]any{written[0]: nested(written[1:], t.Value)})
	}
	// In the file's order, an anchor changes before its aliases, which may then need no edit.
	for _, t := range slices.SortedStableFunc(slices.Values(texts), func(a, b Text) int {
		first, _, _ := locate(root, a.Path)
		second, _, _ := locate(root, b.Path)
		return cmp.Or(first.key.Line-second.key.Line, first.key.Column-second.key.Column)
	}) {
		if content, err = edit(content, t.Path, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: t.Value}, all); err != nil {
			return nil, err
		}
	}
	return content, nil
}

// locate returns an editor at the last key of a path that the file has, the whole path as the file spells it, and the
// part of that which the file lacks.
func locate(root *yaml.Node, path []string) (e editor, written, rest []string) {
	_, config := entryOf(root, "config")
	written = slices.Concat([]string{"config", Namespace + path[0]}, path[1:])
	if bare, _ := entryOf(config, path[0]); bare != nil {
		written[1] = path[0]
	}
	e = editor{key: &yaml.Node{}, at: root}
	for rest = written; len(rest) > 0; rest = rest[1:] {
		key, below := entryOf(e.at, rest[0])
		if key == nil {
			break
		}
		e.parent, e.key, e.at = e.at, key, below
	}
	return e, written, rest
}

// edit gives one key a value. Of the keys that the file has, only those in replaceable may change.
func edit(content []byte, path []string, value any, replaceable map[string]any) ([]byte, error) {
	text, marked := strings.CutPrefix(string(content), byteOrderMark)
	root, _, err := parseYAML([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("read the stack file: %w", err)
	}
	_, config := entryOf(root, "config")
	if config == nil {
		return nil, fmt.Errorf("there is no config to put %s in", displayKey(path))
	}
	e, written, rest := locate(root, path)
	e.text, e.step = text, min(max(config.Column-root.Column, 2), 9)
	if len(rest) == 0 && replaceable == nil {
		return nil, fmt.Errorf("%s is on line %d already: edit it there", displayKey(path), e.key.Line)
	}
	var have, added map[string]any
	block, err := yaml.Marshal(nested(written, value))
	if err := cmp.Or(err, yaml.Unmarshal(block, &added), root.Decode(&have), e.encode(nested(rest, value))); err != nil {
		return nil, fmt.Errorf("add %s: %w", displayKey(path), err)
	}

	holdsValue := func(file map[string]any) bool { return reflect.DeepEqual(file, tree.Merge(file, added)) }
	if replaceable != nil && holdsValue(have) {
		return content, nil
	}
	want := tree.Merge(tree.Merge(have, added), replaceable)
	edits, verb, form := e.edits, "add", "a plain map in UTF-8, without quotes around it,"
	if len(rest) == 0 {
		edits, verb, form = e.overwrite, "change", "plain text on one line, without"
	}
	for _, edited := range edits() {
		var got map[string]any
		if yaml.Unmarshal([]byte(edited), &got) != nil || !holdsValue(got) || !reflect.DeepEqual(tree.Merge(got, replaceable), want) {
			continue
		}
		if marked {
			edited = byteOrderMark + edited
		}
		return []byte(edited), nil
	}
	return nil, fmt.Errorf("cannot %s %s without changing other keys: write %s on line %d as %s an alias or an anchor that others use",
		verb, displayKey(path), e.key.Value, e.key.Line, form)
}

// entryOf returns a key that a map itself has, and its value.
func entryOf(m *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; m != nil && m.Kind == yaml.MappingNode && i+1 < len(m.Content); i += 2 {
		if m.Content[i].Value == name {
			return m.Content[i], m.Content[i+1]
		}
	}
	return nil, nil
}

func nested(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}

// encode writes the new entry in both styles.
func (e *editor) encode(entry any) error {
	var node yaml.Node
	if err := node.Encode(entry); err != nil {
		return err
	}
	var block bytes.Buffer
	encoder := yaml.NewEncoder(&block)
	encoder.SetIndent(e.step)
	if err := cmp.Or(encoder.Encode(&node), encoder.Close()); err != nil {
		return err
	}
	node.Style = yaml.FlowStyle
	flow, err := yaml.Marshal(&node)
	e.block, e.flow = block.String(), strings.TrimSuffix(strings.TrimPrefix(string(flow), "{"), "}\n")
	return err
}
