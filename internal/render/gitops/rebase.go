package gitops

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// TemplatePath is where an ApplicationSet has the text that ValuesTemplate returns.
const TemplatePath = "spec.template.spec.source.helm.values"

// revisionOf matches a cluster's entry among the revisions of a values template.
func revisionOf(clusterName string) *regexp.Regexp {
	return regexp.MustCompile("^(.*?index \\(dict(?: `[^`]*` `[^`]*`)*? `" + regexp.QuoteMeta(clusterName) + "` `)[^`]*")
}

// Definitions returns a cluster's add-ons as charts/keelson has them once it has applied the cluster's overrides.
func (f Fleet) Definitions(key string) addon.Values { return f.definitions(f.Clusters[key]) }

// Rebase delivers a cluster's add-ons through an ApplicationSet whose shared values must stay as they are deployed. It
// takes that set's values template, and the cluster's Document and Definitions as JSON.
//
// The document that it returns has the cluster's differences from the deployed values. The template that it returns
// differs only in the cluster's revision, so every other parent keeps the values that it has.
func Rebase(valuesTemplate, document, definitions string) (newTemplate, newDocument string, err error) {
	var shared, cluster, own addon.Values
	for into, text := range map[*addon.Values]string{&shared: DecodeValues(valuesTemplate).Shared, &cluster: document, &own: definitions} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber() // A float would round large numbers.
		if err := decoder.Decode(into); err != nil {
			return "", "", fmt.Errorf("read the values for Argo CD: %w", err)
		}
	}
	deployed := tree.Get[addon.Values](shared, "addons")
	maps.DeleteFunc(deployed, func(name string, _ any) bool { return own[name] == nil })
	if edits := overrides(nil, deployed, own); !reflect.DeepEqual(edits, cluster["overrides"]) {
		cluster["overrides"] = edits
		revise(cluster)
		document, _ = tree.JSON(cluster) // It was decoded from JSON.
	}
	entry := revisionOf(tree.Get[string](cluster, "name"))
	return entry.ReplaceAllString(valuesTemplate, "${1}"+tree.Get[string](cluster, "revision")), document, nil
}
