package catalog

import (
	"fmt"
	"slices"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// podRule is a rule for pods, and for the pod templates of the workloads that own them.
//
// Each names those workloads itself. Kyverno can derive them from a rule for pods alone, but not beside Rollouts or
// ephemeral containers, and it does so by replacing text in the expressions.
type podRule struct {
	name string
	// reads is the path of the part of a pod that the rule looks at.
	reads string
	// ephemeral also checks the containers that kubectl debug adds.
	ephemeral bool
	variables []addon.Values
	// offenders is a CEL list of what breaks the rule, which follows the message. It may use variables.pod.
	offenders string
	message   string
}

// podOf returns the CEL expression for the pod or pod template in object or oldObject.
func podOf(object string) string {
	return fmt.Sprintf("(object.kind == 'Pod' ? %[1]s : object.kind == 'CronJob' ? %[1]s.spec.jobTemplate.spec.template : %[1]s.?spec.?template.orValue({}))", object)
}

func (r podRule) policy(c addon.Cluster, a admission, scope policyScope) addon.Object {
	pod := podOf("object")
	conditions := []addon.Values{
		notBeingDeleted(),
		// A Rollout may refer to a Deployment instead, which is checked itself.
		celNamed("has-containers", "size("+pod+".?spec.?containers.orValue([])) > 0"),
		// What was there before the policy can still be scaled, adopted, orphaned and finished.
		celNamed("new-or-changed", fmt.Sprintf("request.operation != 'UPDATE' || %[1]s.?%[3]s != %[2]s.?%[3]s", pod, podOf("oldObject"), r.reads)),
	}
	var accounts []string
	for _, e := range scope.Except {
		if e.ServiceAccount != "" {
			accounts = append(accounts, e.Namespace+"/"+e.ServiceAccount)
		}
	}
	if len(accounts) > 0 {
		conditions = append(conditions, celNamed("not-excepted",
			fmt.Sprintf("!(request.namespace + '/' + %s.?spec.?serviceAccountName.orValue('default') in %s)", pod, celList(accounts))))
	}
	policy := ValidatingPolicy.Object(policyPrefix+r.name, addon.Values{
		"validationActions": []string{a.action(scope)},
		"failurePolicy":     a.failurePolicy(scope),
		"matchConstraints": addon.Values{
			"namespaceSelector": addon.Values{"matchExpressions": a.namespaces(scope)},
			"resourceRules":     r.resources(c),
		},
		"matchConditions": conditions,
		"variables":       slices.Concat([]addon.Values{celNamed("pod", pod)}, r.variables, []addon.Values{celNamed("offenders", r.offenders)}),
		"validations": []addon.Values{{
			"expression":        "size(variables.offenders) == 0",
			"messageExpression": celText(r.message+": ") + " + variables.offenders.join(', ')",
		}},
	})
	return tree.Merge(policy, addon.Values{"metadata": scope.reasons()})
}

func (r podRule) resources(c addon.Cluster) []addon.Values {
	rule := func(group, version string, resources ...string) addon.Values {
		return addon.Values{
			"apiGroups": []string{group}, "apiVersions": []string{version}, "resources": resources, "operations": []string{"CREATE", "UPDATE"},
		}
	}
	core := []string{"pods", "replicationcontrollers"}
	if r.ephemeral {
		core = append(core, ephemeralContainers)
	}
	rules := []addon.Values{
		rule("", "v1", core...),
		rule("apps", "v1", "daemonsets", "deployments", "replicasets", "statefulsets"),
		rule("batch", "v1", "cronjobs", "jobs"),
	}
	if runs(c, ArgoRollouts) {
		rules = append(rules, rule(Rollout.Group, Rollout.Version, Rollout.Plural))
	}
	return rules
}

const ephemeralContainers = "pods/ephemeralcontainers"

// podReaders returns what the reports controller must read besides what the view role shows. Kyverno calls a policy
// ready only if it may read every resource that the policy names.
func podReaders(c addon.Cluster) []addon.Values {
	readers := []addon.Values{{"apiGroups": []string{""}, "resources": []string{ephemeralContainers}}}
	if runs(c, ArgoRollouts) {
		readers = append(readers, addon.Values{"apiGroups": []string{Rollout.Group}, "resources": []string{Rollout.Plural}})
	}
	return readers
}

// runs reports whether the cluster has an add-on, by any delivery.
func runs(c addon.Cluster, a *addon.Addon) bool {
	c.Addons = slices.Concat(c.Earlier, c.Addons, c.Later)
	return c.Has(a)
}
