// Package rollout describes the rings in which a change reaches a stack's clusters, and reads from a state how far the
// last change has come.
package rollout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// HubRing is the number of the ring that comes before all others. It holds the hub's control plane and nodes, Argo CD,
// and what that needs.
const HubRing = 0

// ErrStopped ends a program that was asked to go no further than a ring. Pulumi deletes nothing after an error, which is
// what keeps the later rings whole.
var ErrStopped = errors.New("the rollout stops here, as asked")

// Ring is a set of clusters that get a change together.
type Ring struct {
	// Number counts from 1, in the order of the stack file. The rest of the clusters have the last.
	Number int `json:"number"`
	// Selector is empty for the hub's ring and for the rest.
	Selector map[string]string `json:"selector,omitempty"`
	// Clusters are keys, sorted.
	Clusters []string `json:"clusters"`
}

// Picks says which clusters the ring is for.
func (r Ring) Picks() string {
	switch {
	case r.Number == HubRing:
		return "the hub and Argo CD"
	case len(r.Selector) == 0:
		return "the rest"
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(r.Selector)) {
		pairs = append(pairs, key+"="+r.Selector[key])
	}
	return strings.Join(pairs, ",")
}

func (r Ring) String() string { return fmt.Sprintf("ring %d (%s)", r.Number, r.Picks()) }

// Plan is a stack's rollout. A stack without one has no rings.
type Plan struct {
	// Rings are in their order, and none is empty.
	Rings []Ring
	Soak  time.Duration
	// Through, if set, is the number of the last ring that this run changes.
	Through *int
}

// RingOf returns the number of the ring in which a cluster gets its add-ons. That is the later of a hub's two.
func (p Plan) RingOf(key string) int {
	for _, ring := range slices.Backward(p.Rings) {
		if slices.Contains(ring.Clusters, key) {
			return ring.Number
		}
	}
	return HubRing
}

// Reaches reports whether this run comes to a cluster's control plane and nodes.
func (p Plan) Reaches(key string) bool {
	return p.Through == nil || slices.ContainsFunc(p.Rings, func(r Ring) bool { return r.Number <= *p.Through && slices.Contains(r.Clusters, key) })
}

// Shown returns the plan with other keys for its clusters, such as those of the stack file.
func (p Plan) Shown(keys func([]string) []string) Plan {
	p.Rings = slices.Clone(p.Rings)
	for i, ring := range p.Rings {
		p.Rings[i].Clusters = keys(ring.Clusters)
	}
	return p
}

// Digests stand for all that the stack file gives each cluster in each ring, by the ring's number and the cluster's key.
type Digests map[int]map[string]string

// These take a *stacks.Stack, and package stacks sets them. Methods there would be public, and so could never change.
var (
	PlanOf    func(stack any) Plan
	DigestsOf func(stack any) (Digests, error)
)
