// Package policy runs a cluster's Kyverno policies on manifests, with Kyverno's CLI.
//
// The CLI exits with 0 when it could not read a policy, and when it evaluated nothing. So its exit code is never taken
// for a pass: it must count every policy, and report on every object that it was given.
package policy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

type object = addon.Object

// Violation is an object that breaks a policy, or on which the policy fails to evaluate.
type Violation struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Object  string `json:"object"`
	Policy  string `json:"policy"`
	Message string `json:"message"`
}

// Result is what one set of policies says of some manifests.
type Result struct {
	// Checked counts the objects that at least one policy passed or failed.
	Checked int `json:"checked"`
	// Violations are in the order of the objects.
	Violations []Violation `json:"violations"`
	// Unused names the policies that applied to no object.
	Unused []string `json:"unused"`
	// NotRun names the policies of other kinds than ValidatingPolicy, which need a cluster or a registry.
	NotRun []string `json:"notRun"`
}

// Check runs policies on objects as if each were being created. Those without a namespace go into the given one. If that
// is empty too, they must pass wherever they may go: every policy applies, and no exception by namespace.
func (c CLI) Check(ctx context.Context, policies []addon.Object, objects []manifest.Document, namespace string) (Result, error) {
	result := Result{Violations: []Violation{}, Unused: []string{}, NotRun: []string{}}
	var set policySet
	for _, p := range policies {
		switch addon.KindOf(p).Name {
		case "ValidatingPolicy":
			set.policies = append(set.policies, p)
		case "PolicyException":
			set.exceptions = append(set.exceptions, p)
		default:
			result.NotRun = append(result.NotRun, addon.KindOf(p).Name+"/"+nameOf(p))
		}
	}
	if len(set.policies) == 0 {
		return result, nil
	}
	if err := c.load(ctx, set); err != nil {
		return result, err
	}

	subjects, sources := place(objects, namespace, set.policies)
	namespaces := namespacesOf(subjects)
	var verdicts []verdict
	for _, b := range batches(set, subjects, namespaces) {
		found, err := c.apply(ctx, b, namespaces)
		if err != nil {
			return result, err
		}
		verdicts = append(verdicts, found...)
	}
	slices.SortFunc(verdicts, func(a, b verdict) int {
		return cmp.Or(cmp.Compare(sources[a.uid()], sources[b.uid()]), cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Message, b.Message))
	})

	checked, used := map[int]bool{}, map[string]bool{}
	for _, v := range verdicts {
		if v.Result == "skip" {
			continue
		}
		i := sources[v.uid()]
		checked[i], used[v.Policy] = true, true
		if d := objects[i]; v.Result != "pass" {
			result.Violations = append(result.Violations, Violation{d.File, d.Line(), describe(d.Object), v.Policy, v.Message})
		}
	}
	result.Checked, result.Violations = len(checked), slices.Compact(result.Violations)
	for _, p := range set.policies {
		if !used[nameOf(p)] {
			result.Unused = append(result.Unused, nameOf(p))
		}
	}
	return result, nil
}

func describe(o object) string {
	if namespace := namespaceOf(o); namespace != "" {
		return addon.KindOf(o).Name + " " + namespace + "/" + nameOf(o)
	}
	return addon.KindOf(o).Name + " " + nameOf(o)
}

const (
	// anyNamespace stands for those that no policy names.
	anyNamespace = "keelson-any-namespace"
	nameLabel    = "kubernetes.io/metadata.name"
)

// place returns a copy of each object for every namespace that it is to be checked in. Names need not be unique among
// manifests, so each copy gets a UID, by which sources holds the index of its object.
func place(objects []manifest.Document, namespace string, policies []object) (subjects []object, sources map[string]int) {
	anywhere := []string{anyNamespace}
	for _, p := range policies {
		selector := tree.Get[any](p, "spec", "matchConstraints", "namespaceSelector")
		anywhere = append(anywhere, cmp.Or(tree.Get[string](selector, "matchLabels", nameLabel), anyNamespace))
		for _, e := range tree.Get[[]any](selector, "matchExpressions") {
			if tree.Get[string](e, "key") == nameLabel && tree.Get[string](e, "operator") == "In" {
				anywhere = append(anywhere, texts(e, "values")...)
			}
		}
	}
	slices.Sort(anywhere)
	anywhere = slices.Compact(anywhere)

	sources = map[string]int{}
	for i, d := range objects {
		namespaces, metadata := anywhere, object{"name": nameOf(d.Object)}
		if isNamespace(d.Object) {
			namespaces, metadata["labels"] = []string{nameOf(d.Object)}, object{nameLabel: nameOf(d.Object)}
		} else if known := cmp.Or(namespaceOf(d.Object), namespace); known != "" {
			namespaces = []string{known}
		}
		for _, in := range namespaces {
			uid := strconv.Itoa(len(subjects))
			metadata["namespace"], metadata["uid"], sources[uid] = in, uid, i
			subjects = append(subjects, tree.Merge(d.Object, object{"metadata": maps.Clone(metadata)}))
		}
	}
	return subjects, sources
}

// namespacesOf returns the subjects' namespaces, for policies that look at their labels. Only those that are among the
// manifests have more labels than their name.
func namespacesOf(subjects []object) []object {
	byName := map[string]object{}
	for _, s := range subjects {
		if name := namespaceOf(s); isNamespace(s) {
			byName[name] = object{"metadata": s["metadata"]}
		} else if byName[name] == nil {
			byName[name] = object{"metadata": object{"name": name, "labels": object{nameLabel: name}}}
		}
	}
	return slices.Collect(maps.Values(byName))
}

func isNamespace(o object) bool   { return addon.KindOf(o).String() == "Namespace." }
func namespaceOf(o object) string { return tree.Get[string](o, "metadata", "namespace") }
func uidOf(o object) string       { return tree.Get[string](o, "metadata", "uid") }

func texts(node any, key string) []string {
	var found []string
	for _, item := range tree.Get[[]any](node, key) {
		found = append(found, tree.Get[string](item))
	}
	return found
}
