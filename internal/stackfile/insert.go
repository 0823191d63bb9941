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
	return edit(content, path, value, false)
}

// SetText is Insert for a text, which it writes in quotes. If the file has the key, it replaces the value.
func SetText(content []byte, path []string, text string) ([]byte, error) {
	return edit(content, path, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}, true)
}

func edit(content []byte, path []string, value any, replace bool) ([]byte, error) {
	text, marked := strings.CutPrefix(string(content), byteOrderMark)
	root, _, err := parseYAML([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("read the stack file: %w", err)
	}
	_, config := entryOf(root, "config")
	if config == nil {
		return nil, fmt.Errorf("there is no config to put %s in", displayKey(path))
	}
	written := slices.Concat([]string{"config", Namespace + path[0]}, path[1:])
	if bare, _ := entryOf(config, path[0]); bare != nil {
		written[1] = path[0]
	}

	// The edit starts at the last key of the path that the file has.
	e := editor{text: text, step: min(max(config.Column-root.Column, 2), 9), at: root}
	rest := written
	for ; len(rest) > 0; rest = rest[1:] {
		key, below := entryOf(e.at, rest[0])
		if key == nil {
			break
		}
		e.parent, e.key, e.at = e.at, key, below
	}
	if len(rest) == 0 && !replace {
		return nil, fmt.Errorf("%s is on line %d already: edit it there", displayKey(path), e.key.Line)
	}
	var have, added map[string]any
	block, err := yaml.Marshal(nested(written, value))
	if err := cmp.Or(err, yaml.Unmarshal(block, &added), root.Decode(&have), e.encode(nested(rest, value))); err != nil {
		return nil, fmt.Errorf("add %s: %w", displayKey(path), err)
	}

	want := tree.Merge(have, added)
	edits, verb, form := e.edits, "add", "a plain map in UTF-8, without quotes around it,"
	if len(rest) == 0 {
		edits, verb, form = e.overwrite, "change", "plain text on one line, without"
	}
	for _, edited := range edits() {
		var got map[string]any
		if yaml.Unmarshal([]byte(edited), &got) != nil || !reflect.DeepEqual(got, want) {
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
