// Package chartcheck renders the charts of a stack's add-ons, and reports what would go wrong when they are deployed.
// A finding is an error only if the deployment is sure to fail.
package chartcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/memo"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// Result is what the renderings show.
type Result struct {
	Problems    []stacks.Problem
	NotRendered []Skipped
}

// Skipped names the add-ons whose charts were not rendered, for one reason.
type Skipped struct {
	Addons []string `json:"addons"`
	Reason string   `json:"reason"`
}

// Check renders a stack's add-ons from a folder of charts, unless its file has errors. The catalogue is the add-ons
// that are written in Go. Given names, it renders only those add-ons. The cache may be nil. Check fails only when it is
// interrupted.
func Check(ctx context.Context, stack *stacks.Stack, catalogue []*addon.Addon, charts string, cache *memo.Cache, only ...string) (Result, error) {
	if stack.Err() != nil {
		return Result{}, nil
	}
	renderer := newRenderer(charts)
	renderer.charts.UseCache(ctx, cache)
	renderer.skipImages = stack.Spec.Images.Mirror == ""
	releases, err := examineAll(ctx, stack, catalogue, renderer, only...)
	if err != nil {
		return Result{}, err
	}
	return Result{Problems: problemsOf(stack, releases), NotRendered: skippedOf(releases)}, nil
}

func examineAll(ctx context.Context, stack *stacks.Stack, catalogue []*addon.Addon, renderer *renderer, only ...string) ([]*release, error) {
	releases := releasesOf(stack, catalogue, renderer, only)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, rel := range releases {
		if rel.skipped == nil {
			workers.Go(func() error {
				rel.examine(ctx)
				return ctx.Err()
			})
		}
	}
	return releases, workers.Wait()
}

func releasesOf(stack *stacks.Stack, catalogue []*addon.Addon, renderer *renderer, only []string) (releases []*release) {
	for _, c := range stack.Clusters {
		apis := sync.OnceValue(func() string { return apisOf(c) })
		for _, r := range c.Addons() {
			if len(only) > 0 && !slices.Contains(only, r.Addon.Name) {
				continue
			}
			inGo := slices.ContainsFunc(catalogue, func(a *addon.Addon) bool { return a.Name == r.Addon.Name && a.Chart == r.Addon.Chart })
			rel := &release{Resolved: r, cluster: c, byHelm: slices.Contains(c.Helm.Addons, r), inFile: !inGo, renderer: renderer}
			if r.HasChart() {
				rel.skipped = rel.prepare(apis)
			}
			releases = append(releases, rel)
		}
	}
	return releases
}

// problemsOf reports each finding once. Where the line is that of more clusters than have it, the message names them.
func problemsOf(stack *stacks.Stack, releases []*release) (problems []stacks.Problem) {
	affected, installed := map[stacks.Problem][]string{}, map[string]int{}
	for _, rel := range releases {
		installed[rel.Addon.Name]++
	}
	of := map[stacks.Problem]string{}
	for _, rel := range releases {
		for _, found := range rel.found {
			p := stackfile.AddonAt(stack, rel.cluster.Key, rel.Addon.Name, found.Setting...).Place()
			p.Message, p.Fix, p.Warning = found.Message, found.Fix, found.Warning
			if affected[p] == nil {
				problems, of[p] = append(problems, p), rel.Addon.Name
			}
			affected[p] = append(affected[p], rel.cluster.FileKey)
		}
	}
	for i, p := range problems {
		if keys := slices.Compact(affected[p]); len(keys) < installed[of[p]] && strings.HasPrefix(p.Key, stackfile.Namespace+"addons") {
			problems[i].Message += " (on " + strings.Join(keys, ", ") + ")"
		}
	}
	slices.SortStableFunc(problems, func(a, b stacks.Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return problems
}

func skippedOf(releases []*release) (skipped []Skipped) {
	addons := map[string][]string{}
	for _, rel := range releases {
		reason := rel.skipped
		if errors.Is(reason, chartdir.ErrNotFound) {
			reason = fmt.Errorf("%s lacks their charts: run `keelson charts pull`", options.ChartsVariable)
		}
		if reason != nil {
			addons[reason.Error()] = append(addons[reason.Error()], rel.Addon.Name)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(addons)) {
		skipped = append(skipped, Skipped{Addons: sortedSet(addons[reason]), Reason: reason})
	}
	return skipped
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
