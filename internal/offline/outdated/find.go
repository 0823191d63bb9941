package outdated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/stacks"
)

// parallelRows bounds how many repositories are read at once.
const parallelRows = 8

// Request says which versions to look for. The zero value asks the repositories about every chart.
type Request struct {
	// Addons limits the search to these. Each has the version that is wanted, or "".
	Addons map[string]string
	// From is the stack whose versions are wanted, instead of the repositories' newest. It may be nil.
	From           *stacks.Stack
	AllowDowngrade bool
}

// search reads each list of versions once, for all rows.
type search struct {
	Request
	source []*Row
	lists  sync.Map
}

// Find returns the rows of these stacks. What goes wrong with a repository ends up in the rows that need it.
func Find(ctx context.Context, all []*stacks.Stack, request Request) ([]*Row, error) {
	rows := []*Row{}
	for _, stack := range all {
		rows = append(rows, rowsOf(stack)...)
	}
	rows, err := only(rows, request.Addons)
	if err != nil {
		return nil, err
	}
	s := &search{Request: request}
	if s.From != nil {
		s.source = rowsOf(s.From)
	}
	// The charts of CRDs go second, since they take their leaders' versions.
	for _, followers := range []bool{false, true} {
		var workers errgroup.Group
		workers.SetLimit(parallelRows)
		for _, row := range rows {
			if (len(row.leaders) > 0) == followers {
				workers.Go(func() error {
					if err := s.settle(ctx, row); err != nil {
						row.Error = err.Error()
					}
					return ctx.Err()
				})
			}
		}
		if err := workers.Wait(); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (s *search) settle(ctx context.Context, row *Row) error {
	switch wanted, folder := s.Addons[row.Addon], row.selected.Folder.Path; {
	case folder != "" && wanted != "":
		return fmt.Errorf("its chart is the project's folder %s: change the version in its Chart.yaml", folder)
	case folder != "":
		row.note("the chart is the project's folder %s", folder)
		return nil
	case wanted != "":
		return s.offer(ctx, row, wanted)
	case s.From != nil:
		return s.promote(ctx, row)
	case len(row.leaders) > 0:
		return s.follow(ctx, row)
	}
	return s.newest(ctx, row)
}

// follow offers a chart of CRDs the version that its leaders get, and fails unless that is one version.
func (s *search) follow(ctx context.Context, row *Row) error {
	first := row.leaders[0]
	if slices.ContainsFunc(row.leaders, func(leader *Row) bool { return leader.Error != "" }) {
		return nil
	}
	for _, other := range row.leaders {
		if other.Suitable != first.Suitable {
			return fmt.Errorf("it cannot stay in step with %s, which gets %s on %s and %s on %s: give %s a version of its own wherever %[1]s has one",
				first.Addon, cmp.Or(first.Suitable, first.Current), strings.Join(first.Clusters, ", "),
				cmp.Or(other.Suitable, other.Current), strings.Join(other.Clusters, ", "), row.Addon)
		}
	}
	if first.Suitable == "" {
		return nil
	}
	row.note("in step with %s", first.Addon)
	return s.offer(ctx, row, first.Suitable)
}

// newest asks the chart's own repository what there is, and the stack's mirror what can be installed.
func (s *search) newest(ctx context.Context, row *Row) error {
	origin, mirror := row.selected.Origin, row.selected.Chart.Repo
	newest, choice, err := s.choose(ctx, row, origin)
	row.Newest = newest
	if choice.Obstacle != "" {
		row.note("%s", choice.Obstacle)
	}
	if mirror == origin {
		row.Suitable = choice.Version
		return err
	}
	if err != nil { // Those who have a mirror often cannot reach the origin.
		row.note("only the mirror was read: %v", err)
	}
	newest, mirrored, err := s.choose(ctx, row, mirror)
	if err != nil {
		return err
	}
	if row.Newest == "" && mirrored.Obstacle != "" {
		row.note("%s", mirrored.Obstacle)
	}
	if compare(choice.Version, cmp.Or(mirrored.Version, row.Current)) > 0 {
		row.note("the mirror lacks %s: copy it to %s", choice.Version, mirror)
	}
	row.Newest, row.Suitable = cmp.Or(row.Newest, newest), mirrored.Version
	return nil
}

// choose returns the newest of the newer versions in one repository, and the newest of those that suit the row's clusters.
func (s *search) choose(ctx context.Context, row *Row, repo string) (string, chartdir.Choice, error) {
	ref := chartdir.Ref{Repo: repo, Name: row.selected.Chart.Name, Version: row.Current}
	list, _ := s.lists.LoadOrStore(ref, sync.OnceValues(func() ([]chartdir.Version, error) { return chartdir.Versions(ctx, ref) }))
	versions, err := list.(func() ([]chartdir.Version, error))()
	if err != nil || len(versions) == 0 {
		return "", chartdir.Choice{}, err
	}
	choice, err := chartdir.NewestFor(versions, row.selected.Addon.Kubernetes, row.Kubernetes...)
	return versions[0].Name, choice, err
}

// promote offers the version that the other stack has under the same key, or else the lowest that it has.
func (s *search) promote(ctx context.Context, row *Row) error {
	same := slices.DeleteFunc(slices.Clone(s.source), func(other *Row) bool {
		return other.Addon != row.Addon || other.selected.Chart.Name != row.selected.Chart.Name || other.selected.Folder.Path != ""
	})
	if len(same) == 0 {
		row.note("%s does not have this chart", s.From.Name)
		return nil
	}
	source := slices.MinFunc(same, func(a, b *Row) int { return compare(a.Current, b.Current) })
	if i := slices.IndexFunc(same, func(other *Row) bool { return other.Key == row.Key }); i >= 0 {
		source = same[i]
	}
	if compare(source.Current, row.Current) < 0 && !s.AllowDowngrade {
		row.note("%s has the older %s, which only --allow-downgrade writes", s.From.Name, source.Current)
		return nil
	}
	return s.offer(ctx, row, source.Current)
}

// offer fails unless the repository from which the stack installs has this very version, and it suits the clusters.
func (s *search) offer(ctx context.Context, row *Row, wanted string) error {
	if strings.TrimPrefix(wanted, "v") == strings.TrimPrefix(row.Current, "v") {
		return nil
	}
	row.Newest = wanted
	if compare(wanted, row.Current) < 0 && !s.AllowDowngrade {
		return fmt.Errorf("%s is older than %s: add --allow-downgrade if you mean that", wanted, row.Current)
	}
	version, err := chartdir.Lookup(ctx, chartdir.Ref{Repo: row.selected.Chart.Repo, Name: row.selected.Chart.Name, Version: wanted})
	if err != nil {
		return err
	}
	choice, err := chartdir.NewestFor([]chartdir.Version{version}, row.selected.Addon.Kubernetes, row.Kubernetes...)
	if choice.Obstacle != "" {
		return errors.New(choice.Obstacle)
	}
	row.Suitable = choice.Version
	return err
}
