package argo

import (
	"slices"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// ApplicationSet holds the fields of an ApplicationSet that Keelson reads.
type ApplicationSet struct {
	Metadata kube.Meta
	Spec     struct {
		Generators []struct {
			List     struct{ Elements []Element }
			Clusters struct {
				Selector struct{ MatchExpressions []struct{ Values []string } }
			}
		}
		Template struct{ Spec struct{ Source Settings } }
	}
	Status struct{ Conditions []Condition }
}

// Element is what an ApplicationSet of Keelson's wants of one application on one cluster.
type Element struct {
	App, Cluster, Team, Namespace string
	Source                        Settings
}

// Problem says why the set cannot write its Applications. It is empty if it can.
func (s ApplicationSet) Problem() string {
	for _, c := range s.Status.Conditions {
		if c.Type == "ErrorOccurred" && c.Status == "True" {
			return c.Message
		}
	}
	return ""
}

// Selects reports whether a set of add-ons is for a cluster. That of a stack without rings names none, and is for all.
func (s ApplicationSet) Selects(cluster string) bool {
	for _, generator := range s.Spec.Generators {
		for _, named := range generator.Clusters.Selector.MatchExpressions {
			if !slices.Contains(named.Values, cluster) {
				return false
			}
		}
	}
	return true
}

// Element returns the set's entry for an application on a cluster, if it has one.
func (s ApplicationSet) Element(app, cluster string) (Element, bool) {
	for _, generator := range s.Spec.Generators {
		for _, e := range generator.List.Elements {
			if e.App == app && e.Cluster == cluster {
				return e, true
			}
		}
	}
	return Element{}, false
}
