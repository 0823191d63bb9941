package chartdir

import (
	"fmt"
	"regexp"
	"strings"
)

// shape is what a chart knows at one place in its values. A map is checked only if it is closed and not free.
type shape struct {
	keys map[string]*shape
	// closed is set where the chart's defaults are a map with keys in it.
	closed bool
	// free is set where any content is right, although the defaults show some.
	free bool
	// passed is set where templates hand the map on, to a variable or a helper.
	passed bool
	// words are the field names that the chart's templates mention anywhere.
	words map[string]bool
	// reduced is set within a chart that has no templates to show which undocumented keys it reads.
	reduced bool
}

// at returns the shape at path, which becomes known if it was not.
func (s *shape) at(path ...string) *shape {
	for _, key := range path {
		if s.keys == nil {
			s.keys = map[string]*shape{}
		}
		if s.keys[key] == nil {
			s.keys[key] = &shape{words: s.words, reduced: s.reduced}
		}
		s = s.keys[key]
	}
	return s
}

func (s *shape) has(path []string) bool {
	return len(path) == 0 || s.keys[path[0]] != nil && s.keys[path[0]].has(path[1:])
}

// buildShape gathers the evidence: defaults, keys that are commented out, schema, templates and subcharts.
func (n *node) buildShape() (*shape, error) {
	defaults, err := n.defaults()
	if err != nil {
		return nil, err
	}
	schema, err := n.schema()
	if err != nil {
		return nil, err
	}
	root := &shape{words: map[string]bool{}, reduced: !n.files.HasTemplates()}
	root.addDefaults(defaults)
	root.addComments(string(n.files["values.yaml"]))
	root.addSchema(schema, 0)
	root.addTemplates(n.files)
	root.addTemplate(fmt.Sprint(defaults)) // for strings that the chart runs through tpl
	root.free, root.passed = false, false
	root.at("global").free = true
	if root.reduced {
		root.at("nameOverride")
		root.at("fullnameOverride")
	}
	for _, sub := range n.subcharts {
		if err := root.addSubchart(sub); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func (s *shape) addDefaults(defaults map[string]any) {
	s.closed = len(defaults) > 0
	for key, value := range defaults {
		child := s.at(key)
		if nested, ok := value.(map[string]any); ok {
			child.addDefaults(nested)
			child.free = isFreeForm(key, nested)
		}
	}
}

func (s *shape) addSubchart(sub subchart) error {
	for _, tag := range sub.Tags {
		s.at("tags", tag)
	}
	for condition := range strings.SplitSeq(sub.Condition, ",") {
		if condition = strings.TrimSpace(condition); condition != "" {
			s.at(strings.Split(condition, ".")...)
		}
	}
	if sub.chart == nil {
		s.at(sub.key()).free = true
		return nil
	}
	if sub.chart.meta.Type == "library" {
		s.addTemplates(sub.chart.files) // they run on the parent's values
		s.free, s.passed = false, false
	}
	own, err := sub.chart.shape()
	if err != nil {
		return err
	}
	// The condition is not on record in a chart that is reduced to its values, and is nearly always this.
	s.at(sub.key(), "enabled")
	s.at(sub.key()).adopt(own)
	return nil
}

// adopt lets a subchart decide which maps are checked, since its parent's defaults list only overrides.
// The keys that the parent adds stay known.
func (s *shape) adopt(own *shape) {
	s.closed, s.free, s.passed, s.words = own.closed, own.free, own.passed, own.words
	s.reduced = own.reduced
	for key, child := range own.keys {
		s.at(key).adopt(child)
	}
}

var (
	// freeName matches keys that by convention hold a part of a Kubernetes object, or names of the user's choosing.
	freeName = regexp.MustCompile(`(?i)(annotations|labels|selectors?|securitycontext|affinity|resources|` +
		`probe|strategy|lifecycle|dnsconfig|tlsconfig|env|envvars|args|flags|params|featuregates|seccompprofile|` +
		`volume|containerport|disruptionbudget|updatepolicy|issuerref|privatekey|metadata|configurationspec)$|^route`)
	// customary matches keys that charts often read for a component without listing them in values.yaml.
	customary = regexp.MustCompile(`(?i)(annotations|labels|selector|securitycontext|relabelings)$|^(resources|` +
		`volumes|volumeMounts|initContainers|envFrom|lifecycle|imagePullSecrets|replicas|ports|nodePort|clusterIP|` +
		`externalTrafficPolicy|interval|scrapeTimeout|honorLabels|issuerRef|version|sha)$`)
	// configName matches keys that may hold a program's own configuration, or just a group of the chart's values.
	configName = regexp.MustCompile(`(?i)(config|configuration|settings)$`)
	// foreignKey matches keys that templates cannot spell as a field, or that are names of environment variables.
	foreignKey = regexp.MustCompile(`[./]|^[A-Z][A-Z0-9]*_[A-Z0-9_]+$`)
)

// isFreeForm tells from its name and its defaults whether a map takes keys that the defaults do not show.
func isFreeForm(name string, defaults map[string]any) bool {
	if freeName.MatchString(name) || foreignKey.MatchString(name) {
		return true
	}
	for key, value := range defaults {
		if _, isMap := value.(map[string]any); !isMap && foreignKey.MatchString(key) {
			return true
		}
		if strings.ContainsAny(key, "_-") && configName.MatchString(name) {
			return true
		}
	}
	return false
}
