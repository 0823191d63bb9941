package catalog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// recoveryResources are written when a node joins, or when a policy is corrected. They are in no namespace, so no
// selector keeps a policy off them.
var recoveryResources = [][2]string{
	{"", "nodes"},
	{"certificates.k8s.io", "certificatesigningrequests"},
	{"storage.k8s.io", "csinodes"},
	{"storage.k8s.io", "volumeattachments"},
	{"vpcresources.k8s.aws", "cninodes"},
	{"karpenter.sh", "nodeclaims"},
	{policiesAPI.name, ValidatingPolicy.Plural},
	{policiesAPI.name, MutatingPolicy.Plural},
	{policiesAPI.name, ImageValidatingPolicy.Plural},
}

// policyFile is one document of a team's file, and what is wrong with it.
type policyFile struct {
	manifest.Document
	problems []addon.FileProblem
	refused  bool
}

func (f *policyFile) warn(key, message, fix string) {
	f.problems = append(f.problems, addon.FileProblem{
		File: f.File, Line: f.Line(strings.Split(key, ".")...), Key: key, Problem: addon.Problem{Message: message, Fix: fix, Warning: true},
	})
}

func (f *policyFile) refuse(key, message, fix string) {
	f.warn(key, message, fix)
	f.problems[len(f.problems)-1].Warning, f.refused = false, true
}

func (f *policyFile) get(key string) any { return tree.Get[any](f.Object, strings.Split(key, ".")...) }

// check leaves the rest of the schema, and the expressions, to Kyverno. declared holds the place of each policy so far.
func (f *policyFile) check(declared map[string]string) {
	kind := addon.KindOf(f.Object)
	if f.checkKind(kind); f.refused {
		return
	}
	name := tree.Get[string](f.Object, "metadata", "name")
	switch id := kind.Name + " " + name; {
	case !formats.ObjectName.Matches(name) || len(name) > 63:
		f.refuse("metadata.name", fmt.Sprintf("%.100q is not a policy's name", name), "write it like my-policy, in at most 63 characters")
	case strings.HasPrefix(name, policyPrefix):
		f.refuse("metadata.name", "names that start with "+policyPrefix+" are Keelson's", "rename it")
	case declared[id] != "":
		f.refuse("metadata.name", id+" is declared at "+declared[id]+" already", "remove or rename one of them")
	default:
		declared[id] = fmt.Sprintf("%s:%d", f.File, f.Line())
	}
	exception := isKind(kind, PolicyException)
	if namespace := f.get("metadata.namespace"); namespace != nil && (!exception || namespace != Kyverno.Namespace) {
		f.refuse("metadata.namespace", "a "+kind.Name+" cannot have this namespace", "remove it")
	}
	if exception {
		return
	}
	for _, key := range []string{"spec.matchConditions", "spec.matchConstraints.namespaceSelector.matchExpressions"} {
		if _, isList := f.get(key).([]any); !isList && f.get(key) != nil {
			f.refuse(key, "must be a list", "start each item with a dash")
		}
	}
	f.checkRules(kind)
	if f.get("spec.validationActions") != nil {
		f.warn("spec.validationActions", "has no effect, since the environment decides", "remove it, or set action in the stack file")
	}
	if f.get("spec.failurePolicy") != nil {
		f.warn("spec.failurePolicy", "has no effect, since the stack file decides", "remove it, or set kyverno.failClosed")
	}
}

func (f *policyFile) checkKind(kind addon.Kind) {
	clusterWide, namespaced := strings.CutPrefix(kind.Name, "Namespaced")
	switch {
	case kind.Group != policiesAPI.name || !slices.Contains([]string{"v1", "v1beta1", "v1alpha1"}, kind.Version):
		f.refuse("apiVersion", fmt.Sprintf("%.100q is not a version of %s", tree.Get[string](f.Object, "apiVersion"), policiesAPI.name),
			"write a ValidatingPolicy of policies.kyverno.io/v1; Kyverno has deprecated ClusterPolicy and Policy")
	case namespaced:
		f.refuse("kind", "policies arrive before applications, so its namespace may not exist yet",
			"make it a "+clusterWide+", and limit it with namespaces in the stack file")
	case !isKind(kind, Kyverno.Provides...):
		f.refuse("kind", fmt.Sprintf("%.100q is no kind of %s", kind.Name, policiesAPI.name),
			"use ValidatingPolicy, ImageValidatingPolicy, MutatingPolicy, GeneratingPolicy, DeletingPolicy or PolicyException")
	}
}

func (f *policyFile) checkRules(kind addon.Kind) {
	const key = "spec.matchConstraints.resourceRules"
	rules, _ := f.get(key).([]any)
	if len(rules) == 0 {
		f.refuse(key, "the policy applies to nothing", "list the resources that it is for")
	}
	if !canRefuse(kind) {
		return
	}
	for i, rule := range rules {
		at := key + "." + strconv.Itoa(i)
		lists := func(field, value string) bool {
			return slices.ContainsFunc(tree.Get[[]any](rule, field), func(item any) bool {
				name, _, _ := strings.Cut(tree.Get[string](item), "/") // a node's status counts as the node
				return name == value || name == "*"
			})
		}
		if lists("operations", "DELETE") {
			f.refuse(at+".operations", "a policy may not stand in the way of deletion", "list CREATE and UPDATE only")
		}
		j := slices.IndexFunc(recoveryResources, func(r [2]string) bool { return lists("apiGroups", r[0]) && lists("resources", r[1]) })
		if j >= 0 && tree.Get[string](rule, "scope") != "Namespaced" {
			f.refuse(at+".resources", "a policy on "+recoveryResources[j][1]+" could block the cluster's recovery",
				"name other resources, or give the rule scope: Namespaced")
		}
	}
}
