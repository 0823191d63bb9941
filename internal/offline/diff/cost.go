package diff

import (
	"time"

	"github.com/keelson-platform/keelson/internal/offline/cost"
)

// CompareCosts prices both sides from one table and on one day, so that neither a release nor the date makes a difference.
func CompareCosts(base, head Side, today time.Time) *cost.Change {
	return new(cost.Compare(base.estimate(today), head.estimate(today)))
}

func (s Side) estimate(today time.Time) cost.Estimate {
	if s.cost == nil {
		return cost.Of(nil, today)
	}
	return *s.cost
}
