// Package flux writes, as plain data, the objects through which Flux delivers a cluster's add-ons.
//
// Each step is a HelmRelease with a ConfigMap of values. All of them are in one namespace and name a service account,
// which is what Flux's multi-tenancy lockdown asks for.
package flux

import (
	"slices"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/chartrepo"
)

// Namespace is Flux's.
const Namespace = "flux-system"

// OwnName is the name of the objects that a cluster has only one of.
const OwnName = "keelson"

// Cluster is what Flux delivers to one cluster.
type Cluster struct {
	// Set must be resolved for GitOps, so that a chart's CRDs are no step of their own.
	Set *addon.Set
	// Repo, Revision and Folder locate the project in Git.
	Repo, Revision, Folder string
	// Path is the folder of the team's manifests, and Secret holds the repository's credentials. Either may be empty.
	Path, Secret string
	// Logins open the private chart repositories. Their late marks end up in Secrets, and nowhere else.
	Logins chartrepo.Logins
}

// Object is one object, with the ids (addon.ObjectID) of the objects that Pulumi must create before it and delete after it.
type Object struct {
	Body  addon.Object
	After []string
}

// Objects returns the cluster's objects, sorted so that each follows those in its After.
// encode turns a tree, which may hold late marks, into a JSON string or an input that yields one.
func (c Cluster) Objects(encode func(document any) any) []Object {
	var objects []Object
	// add returns the object's id. An object that several others use is added once.
	add := func(body addon.Object, after ...string) string {
		id := addon.ObjectID(body)
		if !slices.ContainsFunc(objects, func(o Object) bool { return addon.ObjectID(o.Body) == id }) {
			objects = append(objects, Object{Body: body, After: after})
		}
		return id
	}
	// The rights must outlast the releases: Flux skips the uninstall of one whose service account is gone.
	rights := func() string { return add(adminBinding(), add(serviceAccount())) }

	releases := map[*addon.Step]string{}
	for _, step := range c.Set.Steps {
		source, secret := c.chartRepository(step.Of.Chart.Repo)
		if step.Phase == addon.Objects || step.Of.Folder.Path != "" {
			source, secret = c.gitRepository(), nil
		}
		var login []string
		if secret != nil {
			login = append(login, add(secret))
		}
		after := []string{rights(), add(source, login...), add(valuesConfigMap(step, encode))}
		for _, needed := range step.Needs { // dependsOn orders installs and upgrades, but not removals
			after = append(after, releases[needed])
		}
		releases[step] = add(c.helmRelease(step, source), after...)
	}
	if c.Path != "" {
		source := c.gitRepository()
		after := []string{rights(), add(source)}
		for _, step := range c.Set.Steps {
			after = append(after, releases[step])
		}
		add(c.kustomization(source), after...)
	}
	return objects
}

// kustomization applies the team's manifests. It cannot depend on a HelmRelease, so it retries until their kinds exist.
func (c Cluster) kustomization(source addon.Object) addon.Object {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", OwnName, addon.Values{
		"sourceRef":          reference(source),
		"path":               c.Path,
		"interval":           driftInterval,
		"retryInterval":      "1m",
		"prune":              true,
		"deletionPolicy":     "Orphan",
		"serviceAccountName": OwnName,
	})
}

func object(apiVersion, kind, name string, spec addon.Values) addon.Object {
	return addon.Object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata(name), "spec": spec}
}

func metadata(name string) addon.Values { return addon.Values{"name": name, "namespace": Namespace} }
