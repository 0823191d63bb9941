package drift

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/keelson-platform/keelson/internal/declare/upgrades"
)

// Clean reports whether all that should be checked was, and nothing differs.
func (r Report) Clean() bool { return len(r.Drift)+len(r.Unknown) == 0 }

// Unreachable reports whether a cluster could not be read at all.
func (r Report) Unreachable() bool {
	return slices.ContainsFunc(r.Unknown, func(g Gap) bool { return g.Layer == "" })
}

// URNs lists the AWS resources that an update with a refresh puts back.
func (r Report) URNs() (all []string) {
	for _, f := range r.Drift {
		if f.URN != "" {
			all = append(all, f.URN)
		}
		all = append(all, f.Remakes...)
	}
	return all
}

// Upgrades returns the Helm releases that an update must upgrade.
func (r Report) Upgrades() upgrades.Releases {
	all := upgrades.Releases{}
	for _, f := range r.Drift {
		maps.Copy(all, f.Upgrade)
	}
	return all
}

// Within returns the drift of the resources that another report has too, for fixing after an update. So it leaves
// out what only a further update would create again.
func (r Report) Within(other Report) Report {
	return r.filter(func(f Finding) bool {
		return f.Remakes == nil && slices.ContainsFunc(other.Drift, func(o Finding) bool { return o.Subject == f.Subject })
	})
}

// OnClusters returns the drift that is fixed before an update: that of all but AWS, and the clusters' dead access entries.
func (r Report) OnClusters() Report {
	return r.filter(func(f Finding) bool { return f.Layer != layerAWS || f.Remakes != nil })
}

// Remade returns the drift whose fix deletes something in AWS, which the next update creates again.
func (r Report) Remade() Report { return r.filter(func(f Finding) bool { return f.Remakes != nil }) }

func (r Report) filter(keep func(Finding) bool) Report {
	return Report{Drift: slices.DeleteFunc(slices.Clone(r.Drift), func(f Finding) bool { return !keep(f) })}
}

// Fix does the part of each repair that no update does. One that fails does not stop the others.
func (r Report) Fix(ctx context.Context) error {
	var errs []error
	for _, f := range r.Drift {
		if f.Fix == nil {
			continue
		}
		if err := f.Fix(ctx); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", f.Subject, err))
		}
	}
	return errors.Join(errs...)
}
