package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

type policySet struct{ policies, exceptions []object }

// batch is one run of the CLI.
type batch struct {
	policySet
	subjects []object
	// disguises are the entries of the CLI's values file that make it take custom kinds for PodTemplates.
	disguises []object
}

// knownAPIs are those whose kinds the CLI can map to resources without a cluster. Any other object ends its run.
var knownAPIs = []string{
	"v1", "apps/v1", "autoscaling/v1", "autoscaling/v2", "batch/v1", "policy/v1", "networking.k8s.io/v1",
	"rbac.authorization.k8s.io/v1", "scheduling.k8s.io/v1", "storage.k8s.io/v1",
}

// batches returns the runs that cover the subjects. It leaves out those that no policy is for, since the CLI compiles
// every policy anew for each.
func batches(set policySet, subjects, namespaces []object) []batch {
	var known, custom batch
	known.exceptions, custom.exceptions = set.exceptions, set.exceptions
	for _, s := range subjects {
		kind := addon.KindOf(s)
		if slices.Contains(knownAPIs, tree.Get[string](s, "apiVersion")) {
			if slices.ContainsFunc(set.policies, func(p object) bool { return mayBeFor(p, kind) }) {
				known.subjects = append(known.subjects, s)
			}
		} else if slices.ContainsFunc(set.policies, func(p object) bool { return isFor(p, s) }) {
			custom.subjects = append(custom.subjects, s)
			custom.disguises = append(custom.disguises, object{
				"subresource":    object{"name": "podtemplates/custom", "group": kind.Group, "version": kind.Version, "kind": kind.Name},
				"parentResource": object{"name": "podtemplates", "version": "v1", "kind": "PodTemplate"},
			})
		}
	}
	for _, p := range set.policies {
		known.policies = append(known.policies, withoutSelector(p, namespaces))
		custom.policies = append(custom.policies, aimed(p, custom.subjects))
	}
	return slices.DeleteFunc([]batch{known, custom}, func(b batch) bool { return len(b.subjects) == 0 })
}

// aimed returns a policy that applies to the same subjects in their disguise. Its expressions see them as they are.
func aimed(policy object, subjects []object) object {
	var uids []string
	for _, s := range subjects {
		if isFor(policy, s) {
			uids = append(uids, uidOf(s))
		}
	}
	return rematched(policy, object{"resourceRules": []object{everything()}, "excludeResourceRules": []object{}}, "object.metadata.uid", uids)
}

// rematched returns a policy with other match constraints, that applies only if a field has one of these values.
func rematched(policy, constraints object, field string, values []string) object {
	literals := []string{`""`}
	for _, value := range values {
		literals = append(literals, strconv.QuoteToASCII(value))
	}
	condition := object{"name": "keelson-check", "expression": fmt.Sprintf("%s in [%s]", field, strings.Join(literals, ", "))}
	return tree.Merge(policy, object{"spec": object{
		"matchConstraints": constraints,
		"matchConditions":  slices.Concat([]any{condition}, tree.Get[[]any](policy, "spec", "matchConditions")),
	}})
}

func everything() object {
	all := []string{"*"}
	return object{"apiGroups": all, "apiVersions": all, "resources": all, "operations": all}
}

func rulesOf(policy object, key string) []any {
	return tree.Get[[]any](policy, "spec", "matchConstraints", key)
}

// mayBeFor errs towards yes, and leaves the rest to the CLI. Kyverno extends a policy for pods to their owners.
func mayBeFor(policy object, kind addon.Kind) bool {
	ownsPods := kind.Group == "apps" || kind.Group == "batch" || kind.Name == "ReplicationController"
	return slices.ContainsFunc(rulesOf(policy, "resourceRules"), func(rule any) bool {
		return covers(rule, kind) || ownsPods && lists(rule, "resources", "pods")
	})
}

// isFor reports whether a policy's rules match the creation of an object.
func isFor(policy, subject object) bool {
	matches := func(rule any) bool {
		kind, names := addon.KindOf(subject), texts(rule, "resourceNames")
		return covers(rule, kind) && lists(rule, "apiVersions", kind.Version) && lists(rule, "operations", "CREATE") &&
			(len(names) == 0 || slices.Contains(names, nameOf(subject)))
	}
	return slices.ContainsFunc(rulesOf(policy, "resourceRules"), matches) && !slices.ContainsFunc(rulesOf(policy, "excludeResourceRules"), matches)
}

// covers has no CRD to look at, so it tries the regular plurals.
func covers(rule any, kind addon.Kind) bool {
	name := strings.ToLower(kind.Name)
	return lists(rule, "apiGroups", kind.Group) && lists(rule, "resources", name, name+"s", name+"es", strings.TrimSuffix(name, "y")+"ies", "*/*")
}

func lists(rule any, key string, wanted ...string) bool {
	return slices.ContainsFunc(texts(rule, key), func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
}
