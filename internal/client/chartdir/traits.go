package chartdir

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Traits are what a chart's source, with its subcharts', tells of how it renders.
type Traits struct {
	// LooksUp is true if a template reads objects from the cluster, which a rendering without one cannot.
	LooksUp bool
	// AskForAPIs lists the templates that ask what the cluster serves, each as templates/NAME.
	AskForAPIs []string
	// CRDsDependOnAPIs is true if one of those holds a CRD.
	CRDsDependOnAPIs bool
	// PartialSchema is true if a schema cannot be read, or refers to another file. Helm may then accept other values.
	PartialSchema bool
	// CRDSwitches are the dotted paths of the booleans that are named after CRDs, the shortest first.
	CRDSwitches []string
}

var (
	comment     = regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/`)
	callsLookup = regexp.MustCompile(`(^-?|[\s(|])lookup\s`)
	refersOut   = regexp.MustCompile(`"\$ref"\s*:\s*"[^#]`)
	namesCRDs   = regexp.MustCompile(`(?i)crd|customResourceDefinition`)
)

// Traits reads the chart's templates and default values.
func (c *Chart) Traits() (Traits, error) { return remember(c, c.readTraits, "traits") }

func (c *Chart) readTraits() (Traits, error) {
	var t Traits
	root, err := c.load()
	if err == nil {
		err = t.addChart(root, "")
	}
	slices.SortFunc(t.CRDSwitches, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	t.CRDSwitches = slices.Compact(t.CRDSwitches)
	return t, err
}

// AddTemplate takes in one more template. Charts also run values as templates.
func (t *Traits) AddTemplate(name, text string) {
	actions := actionsOf(comment.ReplaceAllString(text, "{{"))
	t.LooksUp = t.LooksUp || slices.ContainsFunc(actions, callsLookup.MatchString)
	if slices.ContainsFunc(actions, func(action string) bool { return strings.Contains(action, "APIVersions") }) {
		t.AskForAPIs = append(slices.Clip(t.AskForAPIs), name)
		t.CRDsDependOnAPIs = t.CRDsDependOnAPIs || strings.Contains(text, "CustomResourceDefinition")
	}
}

func (t *Traits) addChart(n *node, prefix string) error {
	for name, content := range n.files {
		if strings.HasPrefix(name, "templates/") {
			t.AddTemplate(name, string(content))
		}
	}
	if _, err := n.schema(); err != nil || refersOut.Match(n.files["values.schema.json"]) {
		t.PartialSchema = true
	}
	defaults, err := n.defaults()
	if err != nil {
		return err
	}
	t.addSwitches(defaults, prefix)
	for _, sub := range n.subcharts {
		if sub.chart == nil {
			continue
		}
		if err := t.addChart(sub.chart, prefix+sub.key()+"."); err != nil {
			return err
		}
	}
	return nil
}

func (t *Traits) addSwitches(values map[string]any, prefix string) {
	for key, value := range values {
		switch value := value.(type) {
		case map[string]any:
			t.addSwitches(value, prefix+key+".")
		case bool:
			if namesCRDs.MatchString(prefix + key) {
				t.CRDSwitches = append(t.CRDSwitches, prefix+key)
			}
		}
	}
}
