package chartdir

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxValueNodes bounds what the aliases in a values file can expand to.
const maxValueNodes = 1 << 20

// parseValues reads values.yaml as Helm does: keys are strings and may repeat, dates are strings,
// and YAML 1.1's yes, no, on and off are booleans.
func parseValues(text []byte) (map[string]any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("values.yaml: %w", err)
	}
	if len(document.Content) == 0 {
		return map[string]any{}, nil
	}
	var c converter
	values, _ := c.value(document.Content[0], 0).(map[string]any)
	if c.exhausted {
		return nil, errors.New("values.yaml: its aliases expand without end")
	}
	return values, nil
}

type converter struct {
	nodes     int
	exhausted bool
}

var oldBooleans = map[string]bool{"y": true, "yes": true, "on": true, "n": false, "no": false, "off": false}

func (c *converter) value(n *yaml.Node, depth int) any {
	if c.nodes++; c.exhausted || c.nodes > maxValueNodes || depth > 200 {
		c.exhausted = true
		return nil
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.value(n.Alias, depth+1)
	case yaml.MappingNode:
		return c.mapping(n, depth)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = c.value(item, depth+1)
		}
		return list
	}
	if b, ok := oldBooleans[strings.ToLower(n.Value)]; ok && n.Style == 0 {
		return b
	}
	var scalar any
	if tag := n.ShortTag(); tag == "!!str" || tag == "!!timestamp" || n.Decode(&scalar) != nil {
		return n.Value
	}
	return scalar
}

func (c *converter) mapping(n *yaml.Node, depth int) map[string]any {
	m := map[string]any{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], c.value(n.Content[i+1], depth+1)
		if key.ShortTag() != "!!merge" {
			m[key.Value] = value
			continue
		}
		sources, isList := value.([]any)
		if !isList {
			sources = []any{value}
		}
		for _, source := range sources {
			inherited, _ := source.(map[string]any)
			for k, v := range inherited {
				if _, set := m[k]; !set {
					m[k] = v
				}
			}
		}
	}
	return m
}

// coalesce lays values over defaults and changes neither. A null deletes the default. Where there is
// none to delete the null stays, and Helm shows it to the schema.
func coalesce(defaults, values map[string]any) map[string]any {
	out := make(map[string]any, len(defaults))
	maps.Copy(out, defaults)
	for key, value := range values {
		under, hasDefault := defaults[key]
		underMap, underIsMap := under.(map[string]any)
		overMap, overIsMap := value.(map[string]any)
		switch {
		case value == nil && hasDefault:
			delete(out, key)
		case underIsMap && overIsMap:
			out[key] = coalesce(underMap, overMap)
		default:
			out[key] = value
		}
	}
	return out
}

func lookup(values map[string]any, path []string) (value any) {
	value = values
	for _, key := range path {
		m, _ := value.(map[string]any)
		value = m[key]
	}
	return value
}
