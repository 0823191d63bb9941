package chartdir

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compileSchema loads nothing but text: what a reference to another document describes is left unchecked.
func compileSchema(text []byte) (*jsonschema.Schema, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	const location = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("values.schema.json: %w", err)
	}
	dropOutsideReferences(document)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, fmt.Errorf("values.schema.json: %w", err)
	}
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, fmt.Errorf("values.schema.json: %w", err)
	}
	return schema, nil
}

func dropOutsideReferences(document any) {
	switch d := document.(type) {
	case []any:
		for _, item := range d {
			dropOutsideReferences(item)
		}
	case map[string]any:
		if ref, ok := d["$ref"].(string); ok && !strings.HasPrefix(ref, "#") {
			delete(d, "$ref")
		}
		if dialect, ok := d["$schema"].(string); ok && !strings.Contains(dialect, "//json-schema.org/draft") {
			delete(d, "$schema")
		}
		for _, value := range d {
			dropOutsideReferences(value)
		}
	}
}

// addSchema adds the schema's properties to the maps that are checked. hops counts the references followed
// since the last property, because they may form a loop.
func (s *shape) addSchema(schema *jsonschema.Schema, hops int) {
	if schema == nil || !s.closed || hops > 4 {
		return
	}
	for key, property := range schema.Properties {
		s.at(key).addSchema(property, 0)
	}
	if _, described := schema.AdditionalProperties.(*jsonschema.Schema); described || len(schema.PatternProperties) > 0 {
		s.free = true
	}
	for _, other := range slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf, []*jsonschema.Schema{schema.Ref}) {
		s.addSchema(other, hops+1)
	}
}

// violations checks the chart and its enabled subcharts, each against its own schema, as Helm does.
func (n *node) violations(values map[string]any) ([]Problem, error) {
	if !n.hasSchema() {
		return nil, nil
	}
	effective, err := n.effective(values)
	if err != nil {
		return nil, err
	}
	return n.validate(effective, nil)
}

func (n *node) hasSchema() bool {
	return n.files["values.schema.json"] != nil ||
		slices.ContainsFunc(n.subcharts, func(s subchart) bool { return s.chart != nil && s.chart.hasSchema() })
}

// effective returns what the chart's templates would see, with each enabled subchart's values under its key.
func (n *node) effective(values map[string]any) (map[string]any, error) {
	defaults, err := n.defaults()
	if err != nil {
		return nil, err
	}
	out := coalesce(defaults, values)
	for _, sub := range n.subcharts {
		if sub.chart == nil {
			continue
		}
		given, _ := out[sub.key()].(map[string]any)
		parentGlobal, _ := out["global"].(map[string]any)
		ownGlobal, _ := given["global"].(map[string]any)
		own, err := sub.chart.effective(coalesce(given, map[string]any{"global": coalesce(ownGlobal, parentGlobal)}))
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", sub.Name, err)
		}
		// The condition may be among the subchart's own defaults, so only an outright "off" leaves them out.
		if sub.enabled(out) {
			out[sub.key()] = own
		}
	}
	return out, nil
}

// enabled follows Helm: the first condition that is a boolean decides, or else the tags do.
func (s subchart) enabled(values map[string]any) bool {
	for condition := range strings.SplitSeq(s.Condition, ",") {
		if on, ok := lookup(values, strings.Split(strings.TrimSpace(condition), ".")).(bool); ok {
			return on
		}
	}
	enabled := true
	for _, tag := range s.Tags {
		if on, ok := lookup(values, []string{"tags", tag}).(bool); ok {
			if on {
				return true
			}
			enabled = false
		}
	}
	return enabled
}

func (n *node) validate(values map[string]any, path []string) ([]Problem, error) {
	schema, err := n.schema()
	if err != nil {
		return nil, err
	}
	var problems []Problem
	if schema != nil {
		var invalid *jsonschema.ValidationError
		if errors.As(schema.Validate(values), &invalid) {
			problems = explain(invalid, path)
		}
	}
	for _, sub := range n.subcharts {
		own, _ := values[sub.key()].(map[string]any)
		if sub.chart == nil || !sub.enabled(values) {
			continue
		}
		more, err := sub.chart.validate(own, slices.Concat(path, []string{sub.key()}))
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", sub.Name, err)
		}
		problems = append(problems, more...)
	}
	return problems, nil
}
