package diff

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/base/delta"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// unsettled stands for what differs between two renderings of the same values.
const unsettled = "(differs each time)"

// pair is what a chart is rendered with on both sides. The zero rendering is an add-on that the base lacks.
type pair [2]chartdir.Rendering

// addManifests gives both sides the objects of each chart whose input differs. It returns what it could not render.
func addManifests(ctx context.Context, base, head Side, charts string) ([]string, error) {
	sides, users := [2]Side{base, head}, map[pair][]string{}
	for key, has := range head.clusters {
		for subject := range has { // an add-on that goes takes its objects along
			if subject.Kind != Addon || sameInput(base, head, key, subject.Addon) {
				continue
			}
			if p := (pair{base.rendering(key, subject.Addon), head.rendering(key, subject.Addon)}); p[0] != p[1] {
				users[p] = append(users[p], key)
			}
		}
	}
	pairs := slices.Collect(maps.Keys(users))
	rendered, failures := make([][2]things, len(pairs)), make([]error, len(pairs))
	renderer := chartdir.NewRenderer(charts)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range pairs {
		workers.Go(func() error {
			rendered[i], failures[i] = renderPair(ctx, renderer, p)
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}

	skipped := map[string]map[string]bool{}
	for i, p := range pairs {
		if err := failures[i]; err != nil {
			if skipped[err.Error()] == nil {
				skipped[err.Error()] = map[string]bool{}
			}
			skipped[err.Error()][p[1].Release] = true
			continue
		}
		for j, side := range sides {
			side.giveManifests(users[p], rendered[i][j])
		}
	}
	var notes []string
	for _, reason := range delta.Keys(skipped, nil) {
		notes = append(notes, "The manifests of "+strings.Join(delta.Keys(skipped[reason], nil), ", ")+" are not compared: "+reason)
	}
	return notes, nil
}

// renderPair renders both sides twice, to find the certificates and passwords that a chart makes up. Unlike an add-on's
// Unstable fields, that also covers the charts that a stack file brings.
func renderPair(ctx context.Context, charts *chartdir.Renderer, p pair) (first [2]things, err error) {
	var second [2]things
	for _, round := range []*[2]things{&first, &second} {
		for i, r := range p {
			if round[i], err = render(ctx, charts, r); err != nil {
				return first, err
			}
		}
		if first[0] == nil { // of a new add-on, only the names are shown
			return first, nil
		}
	}
	for i, rendered := range first {
		for subject, o := range rendered {
			if again := second[i][subject]; again == nil { // its name is made up
				delete(rendered, subject)
			} else {
				rendered[subject] = tree.Get[object](settle(o, again))
			}
		}
	}
	return first, nil
}

// settle returns a tree with a placeholder for each leaf that is another in its second rendering.
func settle(node, again any) any {
	switch node := node.(type) {
	case object:
		for key, value := range node {
			node[key] = settle(value, child(again, key))
		}
	case []any:
		for i, value := range node {
			node[i] = settle(value, child(again, strconv.Itoa(i)))
		}
	default:
		if node != again {
			return unsettled
		}
	}
	return node
}
