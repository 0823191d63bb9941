package chartdir

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/suggest"
)

// Problem is one thing wrong with a chart's values. It never quotes a value, which could be a secret.
type Problem struct {
	// Path leads from the root of the values to the key at fault; an index in a list is a decimal number.
	// It is empty for a problem with the chart or with the values as a whole.
	Path         []string
	Message, Fix string
}

// CheckValues reports, in order of path, the keys of user that the chart does not know, and where the
// chart's defaults with merged on top break its values.schema.json. user is what a person wrote, and merged
// is that on top of Keelson's own values.
func (c *Chart) CheckValues(user, merged map[string]any) []Problem {
	text, err := json.Marshal(given{user, merged})
	if err != nil {
		return []Problem{{
			Message: "the values cannot be passed to Helm: they hold something that JSON cannot, such as .nan or a key that is no string",
			Fix:     "put it in quotes",
		}}
	}
	problems, seen := c.checked.Load(string(text))
	if !seen {
		problems = c.checkEncoded(text)
		c.checked.Store(string(text), problems)
	}
	return slices.Clone(problems.([]Problem))
}

type given struct{ User, Merged map[string]any }

// checkEncoded decodes the values, so that Go types such as []string have become JSON's.
func (c *Chart) checkEncoded(text []byte) []Problem {
	var values given
	_ = json.Unmarshal(text, &values) // the encoder wrote it
	problems, err := remember(c, func() ([]Problem, error) { return c.check(values.User, values.Merged) }, "values", string(text))
	if err != nil {
		return []Problem{{
			Message: fmt.Sprintf("chart %s %s cannot be read: %v", c.Name, c.Version, err),
			Fix:     fmt.Sprintf("delete %s and run `keelson charts pull`", c.Path),
		}}
	}
	// A key that is unknown to both checks is reported once, by the first.
	slices.SortStableFunc(problems, func(a, b Problem) int { return slices.Compare(a.Path, b.Path) })
	return slices.CompactFunc(problems, func(a, b Problem) bool { return slices.Equal(a.Path, b.Path) })
}

func (c *Chart) check(user, merged map[string]any) ([]Problem, error) {
	root, err := c.load()
	if err != nil {
		return nil, err
	}
	var problems []Problem
	if len(user) > 0 {
		known, err := root.shape()
		if err != nil {
			return nil, err
		}
		problems = known.unknownKeys(user, nil, false)
	}
	if len(problems) > 0 {
		// Charts run many strings through tpl, so the values may themselves read a key of the user's invention.
		invented := &shape{words: map[string]bool{}}
		invented.addTemplate(fmt.Sprint(merged))
		problems = slices.DeleteFunc(problems, func(p Problem) bool { return invented.has(p.Path) })
	}
	violations, err := root.violations(merged)
	return append(problems, violations...), err
}

// unknownKeys walks values along the shape. Beneath a map that templates pass around, there is no telling
// which keys they read, so a key is reported only if it resembles a known one. The same goes for customary
// keys when there are no templates to ask.
func (s *shape) unknownKeys(values map[string]any, path []string, passed bool) []Problem {
	if s.free || !s.closed {
		return nil
	}
	passed = passed || s.passed
	var problems []Problem
	for key, value := range values {
		here := slices.Concat(path, []string{key})
		if child := s.keys[key]; child != nil {
			nested, _ := value.(map[string]any)
			problems = append(problems, child.unknownKeys(nested, here, passed)...)
			continue
		}
		fix, resembles := s.hint(key)
		plausible := passed || s.reduced && len(path) > 0 && customary.MatchString(key)
		if !plausible || resembles && !s.words[key] {
			problems = append(problems, Problem{here, unknownKey(key), fix})
		}
	}
	return problems
}

func unknownKey(key string) string { return fmt.Sprintf("the chart has no value %q here", key) }

const removeKey = "remove it, or look up its name and place in the chart's values.yaml"

// synonyms are the keys that charts disagree on, and that are too far apart to pass for typing mistakes.
var synonyms = map[string]string{
	"replicas": "replicaCount", "replicaCount": "replicas",
	"enabled": "create", "create": "enabled",
	"env": "extraEnv", "extraEnv": "env",
}

// hint says what to do about an unknown key, and whether it resembles a known one.
func (s *shape) hint(key string) (string, bool) {
	if first, rest, dotted := strings.Cut(key, "."); dotted && s.keys[first] != nil {
		return fmt.Sprintf("nest it: put %q under %q", rest, first), true
	}
	known := slices.Collect(maps.Keys(s.keys))
	if meant, ok := suggest.Closest(key, known); ok {
		return fmt.Sprintf("did you mean %q?", meant), true
	}
	if meant, ok := synonyms[key]; ok && s.keys[meant] != nil {
		return fmt.Sprintf("did you mean %q?", meant), true
	}
	var parents []string
	for name, child := range s.keys {
		if child.closed && child.keys[key] != nil {
			parents = append(parents, name)
		}
	}
	if len(parents) == 1 {
		return fmt.Sprintf("did you mean to put it under %q?", parents[0]), false
	}
	return removeKey, false
}
