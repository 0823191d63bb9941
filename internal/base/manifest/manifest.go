// Package manifest reads Kubernetes objects from YAML or JSON as a cluster would get them, and remembers their lines.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// Document is one map of a file, or one item of a List.
type Document struct {
	File string
	// Object has no nulls, which the API server drops too.
	Object map[string]any
	node   *yaml.Node
}

// Error is a place in a file that cannot be read.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// HasExtension reports whether a file in a folder is one to read.
func HasExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// Parse returns the documents of a file that are not empty.
func Parse(file string, content []byte) ([]Document, *Error) {
	return parse(file, content, func(*yaml.Node) {})
}

// ParseRendered is Parse for what a chart renders. There a key may be repeated, and Helm takes the last.
func ParseRendered(file string, content []byte) ([]Document, *Error) {
	return parse(file, content, dropRepeatedKeys)
}

func parse(file string, content []byte, prepare func(*yaml.Node)) ([]Document, *Error) {
	var documents []Document
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(file, err)
		}
		if len(root.Content) == 0 || root.Content[0].ShortTag() == "!!null" {
			continue
		}
		prepare(&root)
		if err := retag(file, &root); err != nil {
			return nil, err
		}
		found, err := unpack(file, root.Content[0])
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
}

func unpack(file string, node *yaml.Node) ([]Document, *Error) {
	var decoded any
	if err := node.Decode(&decoded); err != nil {
		return nil, syntaxError(file, err)
	}
	object, err := tree.Of(decoded)
	if err != nil {
		return nil, &Error{file, node.Line, "this is no Kubernetes object"}
	}
	dropNulls(object)
	_, items := child(node, "items")
	if items == nil || items.Kind != yaml.SequenceNode || !strings.HasSuffix(tree.Get[string](object, "kind"), "List") {
		return []Document{{file, object, node}}, nil
	}
	var documents []Document
	for _, item := range items.Content {
		found, err := unpack(file, item)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// Line returns the line of the key at a path, or of the nearest key above it that the document has.
func (d Document) Line(path ...string) int {
	node, line := d.node, d.node.Line
	for _, name := range path {
		key, value := child(node, name)
		if value == nil {
			break
		}
		node, line = value, key.Line
	}
	return line
}

func child(node *yaml.Node, name string) (key, value *yaml.Node) {
	if i, err := strconv.Atoi(name); err == nil && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == name {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

var (
	oldTrue  = regexp.MustCompile(`^([yY]|[yY]es|YES|[oO]n|ON)$`)
	oldFalse = regexp.MustCompile(`^([nN]|[nN]o|NO|[oO]ff|OFF)$`)
)

// retag makes scalars mean what they do to Kubernetes' tools, which read YAML 1.1: `privileged: yes` is true.
func retag(file string, node *yaml.Node) *Error {
	for i, n := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		switch {
		case n.Kind != yaml.ScalarNode:
			if err := retag(file, n); err != nil {
				return err
			}
		case strings.Contains(n.Value, "\x00") || n.ShortTag() == "!!binary":
			return &Error{file, n.Line, "this holds binary data"}
		case isKey && n.ShortTag() != "!!merge", n.ShortTag() == "!!timestamp":
			n.Tag = "!!str"
		case n.Style == 0 && (oldTrue.MatchString(n.Value) || oldFalse.MatchString(n.Value)):
			n.Tag, n.Value = "!!bool", strconv.FormatBool(oldTrue.MatchString(n.Value))
		}
	}
	return nil
}

func dropRepeatedKeys(node *yaml.Node) {
	for _, below := range node.Content {
		dropRepeatedKeys(below)
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	seen := map[string]bool{}
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		key := node.Content[i].Value
		if seen[key] {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
		seen[key] = true
	}
}

func dropNulls(node any) {
	switch node := node.(type) {
	case map[string]any:
		for key, value := range node {
			if value == nil {
				delete(node, key)
			}
			dropNulls(value)
		}
	case []any:
		for _, item := range node {
			dropNulls(item)
		}
	}
}

var errorPrefix = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s*)?(?:line (\d+): )?`)

func syntaxError(file string, err error) *Error {
	e := &Error{File: file, Message: "not valid YAML: " + errorPrefix.ReplaceAllString(err.Error(), "")}
	if match := errorPrefix.FindStringSubmatch(err.Error()); match != nil {
		e.Line, _ = strconv.Atoi(match[1]) // no line is line 0
	}
	return e
}
