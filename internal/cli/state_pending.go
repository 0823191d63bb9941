package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/live/statestore"
)

// leftInFlight refuses a state whose operations are not known to be those of a run that has ended.
func (r stateRepair) leftInFlight(ctx context.Context) error {
	if r.present == nil {
		return r.Missing(ctx)
	}
	if err := errors.Join(r.Damaged(r.present), r.Guard(r.present).Check(ctx)); err != nil {
		return err
	}
	if len(r.present.Pending) == 0 {
		return fmt.Errorf("%s has no operations in flight", r.stack.Name)
	}
	return nil
}

func (r stateRepair) clearPending(ctx context.Context) error {
	if err := r.leftInFlight(ctx); err != nil {
		return err
	}
	for _, operation := range r.present.Pending {
		r.say("  %s", operation)
	}
	r.say("Whatever these have created stays outside the state, and the next up creates it again.")
	if err := r.confirm(ctx, "Forget these operations of"); err != nil {
		return err
	}
	kept, err := r.ClearPending(ctx, r.present)
	if err != nil {
		return err
	}
	return r.repaired("clear-pending", "", kept, "No operation is in flight any more.")
}

// beingCreated finds a pending creation by its resource's name or URN.
func (r stateRepair) beingCreated(name string) (resource.URN, error) {
	var found []string
	for _, o := range r.present.Pending {
		if o.Creates() && (o.URN.Name() == name || string(o.URN) == name) && !slices.Contains(found, string(o.URN)) {
			found = append(found, string(o.URN))
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no resource named %q was being created: `keelson state %s` lists those that were", name, r.stack.Name)
	case 1:
		return resource.URN(found[0]), nil
	}
	return "", fmt.Errorf("several resources are named %s, so give one's URN, in single quotes:\n  %s", name, strings.Join(found, "\n  "))
}

func (r stateRepair) adopt(ctx context.Context, pair string) error {
	name, id, _ := strings.Cut(pair, "=")
	if name == "" || id == "" {
		return errors.New("--adopt takes NAME=ID: the resource's name as `keelson state` shows it, and the id by which Pulumi imports it")
	}
	if err := r.leftInFlight(ctx); err != nil {
		return err
	}
	urn, err := r.beingCreated(name)
	if err != nil {
		return err
	}
	r.say("%s becomes the stack's %s. From then on, up changes it and destroy deletes it.", id, statestore.Describe(urn))
	if err := r.confirm(ctx, "Adopt it into"); err != nil {
		return err
	}
	kept, err := r.AdoptAndRead(ctx, r.present, urn, id)
	if err != nil {
		return err
	}
	return r.repaired("adopt", string(urn), kept, fmt.Sprintf("Adopted %s as %s.", id, statestore.Describe(urn)))
}
