package diff

import (
	"time"

	"github.com/keelson-platform/keelson/internal/declare/dryrun"
	"github.com/keelson-platform/keelson/internal/offline/cost"
)

// CompareCosts prices both sides from one table and on one day, so that neither a release nor the date makes a difference.
func CompareCosts(base, head Side, today time.Time) *cost.Change {
	return new(cost.Compare(base.estimate(today), head.estimate(today)))
}

func (s Side) estimate(today time.Time) cost.Estimate {
	var resources []dryrun.Resource
	for _, r := range s.planned {
		resources = append(resources, dryrun.Resource{URN: r.URN, Type: r.Type, Name: r.Name, Parent: r.Parent, Provider: r.Provider, Inputs: r.Inputs, Read: r.Read})
	}
	return cost.Of(resources, today)
}
