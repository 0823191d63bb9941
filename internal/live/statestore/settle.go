package statestore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/urns"
)

// Settlement is what became of the interrupted creation of a Kubernetes object.
type Settlement struct {
	URN resource.URN
	// ID is the object's in Pulumi. It is empty if the state lacks nothing.
	ID string
}

// CreatesObject reports whether it is the creation of a Kubernetes object, which a Helm release is not.
func (o Operation) CreatesObject() bool {
	return o.Creates() && strings.HasPrefix(string(o.URN.Type()), "kubernetes:") && o.URN.Type() != urns.HelmRelease
}

// WasCreatingObjects reports whether an earlier run was cut off while it created a Kubernetes object.
func (g *Guard) WasCreatingObjects() bool { return g.creatingObjects }

// Settle ends pending creations, and takes the objects that they have made into the state.
func (g *Guard) Settle(ctx context.Context, settled []Settlement) error {
	message := fmt.Sprintf("settled %d pending creations", len(settled))
	if err := g.rewrite(ctx, "settle", message, func(present *Checkpoint, latest fields) error { return settle(present, latest, settled) }); err != nil {
		return err
	}
	now, err := g.store.Current(ctx)
	if err != nil {
		return fmt.Errorf("read the settled state: %w", err)
	}
	g.interrupted, g.creatingObjects = g.store.Interrupted(now), slices.ContainsFunc(now.Pending, Operation.CreatesObject)
	return nil
}

func settle(present *Checkpoint, latest fields, settled []Settlement) error {
	var resources, pending []fields
	if err := errors.Join(json.Unmarshal(latest["resources"], &resources), json.Unmarshal(latest["pending_operations"], &pending)); err != nil {
		return err
	}
	operations := slices.Clone(present.Pending)
	for _, s := range settled {
		// Several runs may have been cut off at the same resource. The last one's inputs are those that were compared.
		var last json.RawMessage
		for at := slices.Index(operations, Operation{creating, s.URN}); at >= 0; at = slices.Index(operations, Operation{creating, s.URN}) {
			last = pending[at]["resource"]
			operations, pending = slices.Delete(operations, at, at+1), slices.Delete(pending, at, at+1)
		}
		if s.ID == "" {
			continue
		}
		made, err := asCreated(present, last, s)
		if err != nil {
			return fmt.Errorf("read the pending creation of %s: %w", Describe(s.URN), err)
		}
		resources = append(resources, made)
	}
	latest["resources"], latest["pending_operations"] = encode(resources), encode(pending)
	return nil
}

// asCreated returns a pending resource as the Kubernetes provider would have recorded it, but for what the API server adds.
func asCreated(present *Checkpoint, pending json.RawMessage, s Settlement) (fields, error) {
	var r apitype.ResourceV3
	var raw, inputs fields
	if err := errors.Join(json.Unmarshal(pending, &r), json.Unmarshal(pending, &raw), json.Unmarshal(raw["inputs"], &inputs)); err != nil {
		return nil, err
	}
	outputs := fields{"__inputs": raw["inputs"]}
	maps.Copy(outputs, inputs)
	raw["id"], raw["outputs"] = encode(s.ID), encode(outputs)
	// An update since then may have deleted something that it was to come after.
	gone := map[resource.URN]bool{}
	for _, needed := range r.Dependencies {
		gone[needed] = !present.Has(needed)
	}
	detach(r, raw, gone)
	return raw, nil
}
