package chartdir

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const maxSubchartDepth = 8

// node is a chart or a subchart. What is costly to work out is worked out on first use.
type node struct {
	meta      metadata
	files     Files
	subcharts []subchart

	defaults func() (map[string]any, error)
	schema   func() (*jsonschema.Schema, error) // nil without values.schema.json
	shape    func() (*shape, error)
}

// subchart is one use of a chart by its parent.
type subchart struct {
	dependency
	chart *node // nil for a dependency that is declared but not included
}

// key is where the parent's values hold the subchart's.
func (s subchart) key() string { return cmp.Or(s.Alias, s.Name) }

func newNode(files Files, b *budget, depth int) (*node, error) {
	if depth > maxSubchartDepth {
		return nil, errors.New("subcharts are nested too deeply")
	}
	n := &node{files: files}
	// Charts of apiVersion v1 list their dependencies in requirements.yaml.
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if err := yaml.Unmarshal(files[name], &n.meta); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	n.defaults = sync.OnceValues(func() (map[string]any, error) { return parseValues(files["values.yaml"]) })
	n.schema = sync.OnceValues(func() (*jsonschema.Schema, error) { return compileSchema(files["values.schema.json"]) })
	n.shape = sync.OnceValues(n.buildShape)

	included, err := includedCharts(files, b, depth)
	if err != nil {
		return nil, err
	}
	for _, d := range n.meta.Dependencies {
		n.subcharts = append(n.subcharts, subchart{d, included[d.Name]})
	}
	for _, name := range slices.Sorted(maps.Keys(included)) {
		if !slices.ContainsFunc(n.meta.Dependencies, func(d dependency) bool { return d.Name == name }) {
			n.subcharts = append(n.subcharts, subchart{dependency{Name: name}, included[name]})
		}
	}
	// Only values, schemas and templates are looked at from here on; CRDs are most of a chart's bulk.
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return !strings.HasPrefix(name, "values.") && !strings.HasPrefix(name, "templates/")
	})
	return n, nil
}

// includedCharts returns, by name, the charts in charts/ and the bare values in subcharts/.
func includedCharts(files Files, b *budget, depth int) (map[string]*node, error) {
	found := map[string]Files{}
	for name, content := range files {
		parts := strings.SplitN(name, "/", 3)
		switch {
		case parts[0] != "charts" && parts[0] != "subcharts":
		case len(parts) == 3:
			if found[parts[1]] == nil {
				found[parts[1]] = Files{}
			}
			found[parts[1]][parts[2]] = content
		case strings.HasSuffix(name, ".tgz"):
			unpacked, err := readArchive(bytes.NewReader(content), b, "")
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			found[parts[1]] = unpacked
		}
	}
	included := map[string]*node{}
	for _, place := range slices.Sorted(maps.Keys(found)) {
		n, err := newNode(found[place], b, depth+1)
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", place, err)
		}
		included[cmp.Or(n.meta.Name, place)] = n
	}
	return included, nil
}
