package workflow

import (
	"context"
	"fmt"

	"github.com/keelson-platform/keelson/internal/live/statestore"
)

// begin refuses a stack that may not be updated. Then, if the user agrees, it settles the creations of Kubernetes objects
// that a killed run has left pending. Pulumi would otherwise fail to create an object that exists.
func (s Stack) begin(ctx context.Context) error {
	if err := s.Guard.MayUpdate(ctx); err != nil {
		return err
	}
	settled, err := s.World.Settlements(ctx)
	if err != nil || len(settled) == 0 {
		return err
	}
	var lines []string
	for _, one := range settled {
		outcome := "has left nothing that the state lacks, and will be forgotten."
		if one.ID != "" {
			outcome = "has made " + one.ID + ", which will be taken into the state."
		}
		lines = append(lines, "The interrupted creation of "+statestore.Describe(one.URN)+" "+outcome)
	}
	if err := s.Ask(ctx, Question{Action: "Edit the state of", Losses: lines}); err != nil {
		return err
	}
	if err := s.Guard.Settle(ctx, settled); err != nil {
		return fmt.Errorf("settle the interrupted creations: %w", err)
	}
	for _, one := range settled {
		if one.ID == "" {
			continue
		}
		if err := s.Engine.Reread(ctx, string(one.URN)); err != nil { // That adds what the API server has filled in.
			return err
		}
	}
	return nil
}
