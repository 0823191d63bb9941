package workflow

import (
	"context"
	"time"

	"github.com/keelson-platform/keelson/internal/live/engine"
)

// Update is what the user asks of an update, or of its preview.
type Update struct {
	engine.Options
	Allowed Allowed
	// Timeout bounds each wait: for a cluster to be cleared, and for the fleet to be healthy.
	Timeout time.Duration
	// NoWait looks at the fleet only once.
	NoWait bool
}

// Preview is what an update would do.
type Preview struct {
	engine.Findings
	// Refusals say why Up would stop.
	Refusals []Refusal
}

// Preview changes nothing, and takes no lock. After a failure, the result holds the engine's reasons.
func (s Stack) Preview(ctx context.Context, u Update) (Preview, error) {
	found, err := s.Engine.Preview(ctx, u.Options)
	return Preview{found, u.Allowed.refusals(found.Changes, s.Production)}, err
}
