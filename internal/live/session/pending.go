package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/internal/operate/limit"
)

// Settlements warns of each creation that it cannot settle. The update then tries that again, and fails if the object exists.
func (w world) Settlements(ctx context.Context) (settled []statestore.Settlement, err error) {
	if w.guard.state == nil || !w.guard.state.WasCreatingObjects() {
		return nil, nil
	}
	deployed, pending, err := w.pulumi.InFlight(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the operations in flight: %w", err)
	}
	within, seen := limit.New(w.Name, w.Site.Options.Clusters, deployed), map[resource.URN]bool{}
	for _, o := range slices.Backward(pending) { // Only the last attempt at a resource counts.
		urn := o.Resource.URN
		if !(statestore.Operation{Op: string(o.Type), URN: urn}).CreatesObject() || seen[urn] || !within.Covers(urn) {
			continue
		}
		seen[urn] = true
		if s, err := settlementOf(ctx, o.Resource, deployed); err != nil {
			w.project.say("warning: cannot settle the creation of %s: %v. Once that is seen to, run up again, or `keelson state %s --clear-pending`",
				statestore.Describe(urn), err, w.Name)
		} else {
			settled = append(settled, s)
		}
	}
	return settled, ctx.Err()
}

func settlementOf(ctx context.Context, r apitype.ResourceV3, deployed []apitype.ResourceV3) (s statestore.Settlement, err error) {
	s.URN = r.URN
	// A patch can be applied again whatever became of it, and an object that the state has by now needs nothing.
	if strings.HasSuffix(string(r.Type), "Patch") || slices.ContainsFunc(deployed, func(other apitype.ResourceV3) bool { return isSameObject(r, other) }) {
		return s, nil
	}
	var provider apitype.ResourceV3
	var hasParent, replaces bool
	for _, other := range deployed {
		if string(other.URN)+"::"+string(other.ID) == r.Provider {
			provider = other
		}
		hasParent, replaces = hasParent || other.URN == r.Parent, replaces || other.URN == r.URN
	}
	kubeconfig := tree.Get[string](provider.Inputs, "kubeconfig")
	if kubeconfig == "" || provider.Created == nil {
		return s, errors.New("the state has no way into its cluster")
	}
	// An object that is older than the provider may be that of another stack on the same cluster.
	if s.ID, err = drift.Created(ctx, kubeconfig, r.Inputs, *provider.Created); s.ID != "" && (replaces || !hasParent) {
		return s, fmt.Errorf("%s exists, and the state has no place for it", s.ID)
	}
	return s, err
}

func isSameObject(a, b apitype.ResourceV3) bool {
	same := func(key string) bool {
		return tree.Get[string](a.Inputs, "metadata", key) == tree.Get[string](b.Inputs, "metadata", key)
	}
	return a.Provider == b.Provider && a.Type == b.Type && same("namespace") && same("name") && !b.PendingReplacement
}

func (g guard) Settle(ctx context.Context, settled []statestore.Settlement) error {
	return g.state.Settle(ctx, settled)
}
