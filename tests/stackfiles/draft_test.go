package stackfiles

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *yaml.Node {
	var document yaml.Node
	return must(&document, yaml.Unmarshal([]byte(text), &document)).Content[0]
}

// cleanFile uses most kinds of key, and has no errors.
func cleanFile() *yaml.Node { return parse(string(must(os.ReadFile("testdata/Pulumi.dev.yaml")))) }

func render(root *yaml.Node, indent int) string {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(indent)
	return must(&b, encoder.Encode(root)).String()
}

// place is a value below config, with the path that messages give it, less their keelson: prefix.
type place struct {
	path string
	// key is nil for a list's item.
	key, value *yaml.Node
	parent     *yaml.Node
}

func (p place) line() int {
	if p.key != nil {
		return p.key.Line
	}
	return p.value.Line
}

// open reports whether the value is data without a Go type, in which "2" is not 2.
func (p place) open() bool {
	return strings.Contains(p.path, ".values") && !strings.Contains(p.path, ".images.") || strings.Contains(p.path, ".objects")
}

// places lists every value below config, parents first.
func places(root *yaml.Node) []place {
	config := root.Content[1+slices.IndexFunc(root.Content, func(n *yaml.Node) bool { return n.Value == "config" })]
	return below("", config)
}

func below(path string, n *yaml.Node) (all []place) {
	for i, value := range n.Content {
		p := place{path: path + "[" + strconv.Itoa(i) + "]", value: value, parent: n}
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 || n.Content[i-1].Value == "secure" {
				continue
			}
			p.key = n.Content[i-1]
			p.path = strings.TrimPrefix(path+"."+strings.TrimPrefix(p.key.Value, stackfile.Namespace), ".")
		}
		all = append(append(all, p), below(p.path, value)...)
	}
	return all
}

// find returns the last value at a path, since a repeated key is reported at its second place.
func find(root *yaml.Node, path string) place {
	for _, p := range slices.Backward(places(root)) {
		if p.path == path {
			return p
		}
	}
	panic("the file has no " + path)
}

// add appends a key to the map that holds path, which starts with a key of config.
func add(root *yaml.Node, path, value string) {
	parent, key := places(root)[0].parent, stackfile.Namespace+path
	if i := strings.LastIndex(path, "."); i >= 0 {
		parent, key = find(root, path[:i]).value, path[i+1:]
	}
	parent.Content = append(parent.Content, parse(key), parse(value))
}

func load(t *testing.T, content string) *stacks.Stack {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, stackfile.Name("dev")), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return must(stacks.New().Load(dir, "dev"))
}

func errorsOf(s *stacks.Stack) []stacks.Problem {
	return slices.DeleteFunc(s.Problems(), func(p stacks.Problem) bool { return p.Warning })
}
