package diff

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// Releases holds how each add-on is installed, by its cluster's key and its name. Programs of different revisions
// exchange it, so its keys must stay.
type Releases map[string]map[string]Release

// Release is what render does not say of an add-on.
type Release struct {
	Chart     string `json:"chart,omitempty"`
	Version   string `json:"version,omitempty"`
	Repo      string `json:"repo,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Delivery  string `json:"delivery,omitempty"`
	Paused    bool   `json:"paused,omitempty"`
	Timeout   string `json:"timeout,omitempty"`
	// After lists the steps of other add-ons that it waits for.
	After []string `json:"after,omitempty"`
	// Provides lists API versions and kinds, as Helm's capabilities do.
	Provides []string `json:"provides,omitempty"`
}

// Add records the add-ons that one delivery puts on a cluster.
func (all Releases) Add(key, delivery string, set *addon.Set) {
	for _, r := range set.Addons {
		release := Release{Chart: r.Chart.Name, Version: r.Chart.Version, Repo: r.Chart.Repo, Namespace: r.Addon.Namespace, Delivery: delivery, Paused: r.Paused}
		if r.Timeout > 0 {
			release.Timeout = r.Timeout.String()
		}
		for _, kind := range r.Addon.Provides {
			release.Provides = append(release.Provides, kind.Group+"/"+kind.Version, kind.Group+"/"+kind.Version+"/"+kind.Name)
		}
		for _, step := range set.Steps {
			for _, needed := range step.Needs {
				if step.Of == r && needed.Of != r {
					release.After = append(release.After, needed.String())
				}
			}
		}
		release.After = slices.Compact(slices.Sorted(slices.Values(release.After)))
		all.put(key, r.Addon.Name, release)
	}
}

func (all Releases) put(key, name string, r Release) {
	if all[key] == nil {
		all[key] = map[string]Release{}
	}
	all[key][name] = r
}

// releases finds the charts and versions in the plan of a program from before diff.
func (p plan) releases() Releases {
	all := Releases{}
	var shared string
	for _, r := range p.Resources {
		if text := sharedDocument(r.Inputs); text != "" {
			shared = text
		}
	}
	for _, r := range p.Resources {
		key, _, _ := strings.Cut(r.Name, "/")
		text := func(path ...string) string { return tree.Get[string](r.Inputs, path...) }
		switch {
		case r.Type == "kubernetes:helm.sh/v3:Release":
			chart := text("chart")
			all.put(key, text("name"), Release{
				Chart: chart[strings.LastIndex(chart, "/")+1:], Version: text("version"), Namespace: text("namespace"), Delivery: "helm",
			})
		case text("kind") == "HelmRelease" && text("spec", "chart", "spec", "version") != "":
			all.put(key, r.label(gitops.AddonLabel), Release{
				Chart: text("spec", "chart", "spec", "chart"), Version: text("spec", "chart", "spec", "version"),
				Namespace: text("spec", "targetNamespace"), Delivery: "flux", Paused: tree.Get[bool](r.Inputs, "spec", "suspend"),
			})
		case r.registers() != "":
			all.addFromArgoCD(r.registers(), shared, r.annotation(gitops.StepsAnnotation))
		}
	}
	return all
}

// addFromArgoCD lays a cluster's overrides over the shared document, as charts/keelson does.
func (all Releases) addFromArgoCD(key, sharedText, ownText string) {
	var shared struct{ Addons object }
	var own struct {
		Steps []struct {
			Addon  string
			Paused bool
		}
		Overrides []struct {
			Path  []string
			Value any
		}
	}
	if json.Unmarshal([]byte(sharedText), &shared) != nil || json.Unmarshal([]byte(ownText), &own) != nil {
		return
	}
	for _, override := range own.Overrides {
		value := override.Value
		for _, name := range slices.Backward(override.Path) {
			value = object{name: value}
		}
		shared.Addons = tree.Merge(shared.Addons, tree.Get[object](value))
	}
	for _, step := range own.Steps {
		text := func(path ...string) string { return tree.Get[string](shared.Addons[step.Addon], path...) }
		all.put(key, step.Addon, Release{
			Chart: text("source", "chart"), Version: text("source", "targetRevision"), Namespace: text("namespace"), Delivery: "argocd", Paused: step.Paused,
		})
	}
}
