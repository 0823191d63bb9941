package tests

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/stacks"
)

func TestAHundredClustersWithTheWholeCatalogue(t *testing.T) {
	p := newOffline(t)
	p.setClusters(numberedKeys("shop", 100))
	planWith := func(addons string) []plan.Resource {
		p.set("dev", addons, `dns: {zone: dev.example.com, delegated: true}`)
		stack, err := stacks.New().Load(p.dir, "dev")
		must(t, err)
		planned, err := plan.Of(stack)
		must(t, err)
		return planned.Resources
	}
	resources := planWith(wholeCatalogue)

	t.Run("no object is over 500 kB", func(t *testing.T) {
		size := func(node any) int {
			encoded, err := json.Marshal(node)
			must(t, err)
			return len(encoded)
		}
		var parent object
		steps := 0
		for _, r := range resources {
			if r.Inputs["kind"] == "ApplicationSet" {
				parent = tree.Get[object](r.Inputs, "spec", "template", "spec")
			}
			steps = max(steps, size(tree.Get[string](r.Inputs, "metadata", "annotations", gitops.StepsAnnotation)))
			if r.Inputs["kind"] != nil && size(r.Inputs) > 500_000 {
				t.Errorf("%s has %d bytes", r.Name, size(r.Inputs))
			}
		}
		if parent == nil || steps < 1000 {
			t.Fatal("the plan has no ApplicationSet, or no cluster's steps")
		}
		// Argo CD keeps the source in the spec, the operation, its state, its result, the comparison, and each entry of the history.
		history, limited := parent["revisionHistoryLimit"].(float64)
		if !limited {
			history = 10
		}
		if grown := (5 + int(history)) * (size(parent["source"]) + steps); grown > 500_000 {
			t.Errorf("a parent Application grows to %d bytes", grown)
		}
	})
	t.Run("a shared value changes the ApplicationSet and the hub's release, and no Secret", func(t *testing.T) {
		after := planWith(strings.Replace(wholeCatalogue, "metrics-server: {}", "metrics-server: {values: {replicas: 3}}", 1))
		if len(after) != len(resources) {
			t.Fatalf("%d resources became %d", len(resources), len(after))
		}
		var changed []string
		for i, r := range after {
			if r.URN != resources[i].URN || !reflect.DeepEqual(r.Inputs, resources[i].Inputs) {
				changed = append(changed, r.Name)
			}
		}
		if slices.Sort(changed); !slices.Equal(changed, []string{"hub/metrics-server/release", "infra-charts"}) {
			t.Errorf("these change: %q", changed)
		}
	})
}
