package policy

import (
	"slices"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// withoutSelector turns the namespace selector of a policy for pods into a match condition. Kyverno 1.19 extends such a
// policy to the pods' owners, but 1.17 does so only if it has no selector, and would pass every Deployment.
func withoutSelector(policy object, namespaces []object) object {
	if rules := rulesOf(policy, "resourceRules"); len(rules) != 1 || !slices.Equal(texts(rules[0], "resources"), []string{"pods"}) {
		return policy
	}
	var selected []string
	for _, namespace := range namespaces {
		if selects(tree.Get[any](policy, "spec", "matchConstraints", "namespaceSelector"), tree.Get[object](namespace, "metadata", "labels")) {
			selected = append(selected, nameOf(namespace))
		}
	}
	return rematched(policy, object{"namespaceSelector": object{"matchLabels": nil, "matchExpressions": nil}}, "request.namespace", selected)
}

func selects(selector any, labels object) bool {
	for key, want := range tree.Get[object](selector, "matchLabels") {
		if value, has := labels[key].(string); !has || value != want {
			return false
		}
	}
	for _, e := range tree.Get[[]any](selector, "matchExpressions") {
		value, has := labels[tree.Get[string](e, "key")].(string)
		in := has && slices.Contains(texts(e, "values"), value)
		if !map[string]bool{"In": in, "NotIn": !in, "Exists": has, "DoesNotExist": !has}[tree.Get[string](e, "operator")] {
			return false
		}
	}
	return true
}
