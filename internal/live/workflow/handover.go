package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/operate/fleet"
)

// handOverAndUpdate runs the update, between the steps that adoptions and changes of delivery need. Pulumi reads
// retainOnDelete from the state, so setting it there spares a second update.
func (s Stack) handOverAndUpdate(ctx context.Context, u Update) error {
	if len(u.Targets) > 0 { // Pulumi would import what is no target too.
		u.Account.Adoptions = nil
	}
	if len(u.Account.Taken()) == 0 {
		return s.runEngine(ctx, u)
	}
	if err := s.Guard.MayUpdate(ctx); err != nil { // Another run may have begun while the question stood.
		return err
	}
	if err := s.Guard.Retain(ctx, u.Account.Released(), true); err != nil {
		return err
	}
	adoptions := s.World.Adoptions(u.Account)
	err := adoptions.Begin(ctx)
	if err == nil {
		err = s.runEngine(ctx, u)
	}
	if err := errors.Join(err, adoptions.End(context.WithoutCancel(ctx))); err != nil {
		return fmt.Errorf("%w\nNothing that was being taken over has been uninstalled. Run the command again to go on", err)
	}
	return s.Guard.Retain(ctx, slices.Sorted(maps.Keys(u.Account.Imports())), false)
}

func (s Stack) finishAdoptions(ctx context.Context, f Fleet, rows []fleet.Row) {
	unfinished, err := f.FinishAdoptions(ctx, rows)
	if err != nil {
		s.Say("warning: cannot finish the adoptions, so run up again: %v", err)
	}
	if len(unfinished) > 0 {
		s.Say("warning: these adoptions end with the first up that finds them healthy: %s", strings.Join(unfinished, ", "))
	}
}
