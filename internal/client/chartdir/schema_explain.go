package chartdir

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const seeSchema = "see the chart's values.schema.json"

// explain words a validation error anew, because the library's own messages quote the values.
func explain(e *jsonschema.ValidationError, prefix []string) []Problem {
	path := slices.Concat(prefix, e.InstanceLocation)
	var problems []Problem
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			problems = append(problems, explain(cause, prefix)...)
		}
	case *kind.AdditionalProperties:
		for _, key := range k.Properties {
			problems = append(problems, Problem{slices.Concat(path, []string{key}), unknownKey(key), removeKey})
		}
	case *kind.Required:
		for _, key := range k.Missing {
			problems = append(problems, Problem{slices.Concat(path, []string{key}), "the chart requires this value", "set it"})
		}
	case *kind.Type:
		message := fmt.Sprintf("the chart wants %s here, not %s", typeNames(k.Want...), typeNames(k.Got))
		problems = []Problem{{path, message, typeFix(k)}}
	default:
		message, fix := describe(e.ErrorKind)
		problems = []Problem{{path, message, fix}}
	}
	return problems
}

func describe(errorKind jsonschema.ErrorKind) (message, fix string) {
	const outOfRange = "the number is outside the chart's range"
	switch k := errorKind.(type) {
	case *kind.Enum:
		return "the chart does not allow this value", "use one of " + literals(k.Want...)
	case *kind.Const:
		return "the chart does not allow this value", "use " + literals(k.Want)
	case *kind.Pattern:
		return "the text is not of the form that the chart wants", "make it match " + k.Want
	case *kind.Format:
		return "the text is not of the form that the chart wants", "give a valid " + k.Want
	case *kind.Minimum:
		return outOfRange, "use at least " + number(k.Want)
	case *kind.Maximum:
		return outOfRange, "use at most " + number(k.Want)
	case *kind.AnyOf, *kind.OneOf:
		return "the value is none of the forms that the chart allows", seeSchema
	}
	if keywords := errorKind.KeywordPath(); len(keywords) > 0 {
		return fmt.Sprintf("the value breaks the rule %q of the chart's schema", keywords[0]), seeSchema
	}
	return "the chart's schema does not allow this value", seeSchema
}

func typeFix(k *kind.Type) string {
	switch {
	case k.Got == "null":
		return "remove the key: it has no default for null to delete"
	case slices.Contains(k.Want, "string") && (k.Got == "number" || k.Got == "boolean"):
		return "put it in quotes"
	}
	return "give " + typeNames(k.Want...)
}

var yamlTypeNames = map[string]string{
	"array": "a list", "boolean": "a boolean", "integer": "an integer", "null": "null",
	"number": "a number", "object": "a map", "string": "a string",
}

func typeNames(types ...string) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = yamlTypeNames[t]
	}
	return strings.Join(names, " or ")
}

// literals prints values of the schema, which came from JSON.
func literals(values ...any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		text, _ := json.Marshal(value)
		texts[i] = string(text)
	}
	return strings.Join(texts, ", ")
}

func number(r *big.Rat) string {
	f, _ := r.Float64()
	return fmt.Sprint(f)
}
