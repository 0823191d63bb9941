package chartcheck

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/stacks"
)

// Rendered is what an add-on's chart renders on one cluster.
type Rendered struct {
	*addon.Resolved
	Cluster *stacks.Cluster
	// Found is nil without a chart, and if that is not at hand.
	Found *chartdir.Chart
	// Manifest has all of the chart's objects but its CRDs. AsksForAPIs says that they may depend on what the cluster serves.
	Manifest    []addon.Object
	AsksForAPIs bool
	// Failures are those of its templates. Err is any other reason why it is not rendered.
	Failures []addon.Problem
	Err      error
}

// Render renders the add-ons of some clusters, but for a chart that refuses its cluster's version. It runs the helm at a
// path, or else that on PATH. folderOf returns the folder that holds a repository's chart.
func Render(ctx context.Context, clusters []*stacks.Cluster, helm string, folderOf func(addon.Chart) (string, error)) []Rendered {
	var all []Rendered
	for _, c := range clusters {
		for _, r := range c.Addons() {
			all = append(all, Rendered{Resolved: r, Cluster: c})
		}
	}
	renderers := map[string]*renderer{}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range all {
		a := &all[i]
		folder := a.find(folderOf)
		if a.Found == nil || a.Found.CheckKubernetes(a.Cluster.Version) != nil {
			continue
		}
		if renderers[folder] == nil {
			renderers[folder] = newRenderer(folder)
			renderers[folder].charts.UseHelm(helm)
			renderers[folder].skipImages = true
		}
		rel := &release{Resolved: a.Resolved, cluster: a.Cluster, renderer: renderers[folder]}
		if a.Err = rel.prepare(func() string { return apisOf(a.Cluster) }); a.Err != nil {
			continue
		}
		workers.Go(func() error {
			out, err := rel.renderer.render(ctx, rel.input)
			if err != nil {
				rel.reportFailure(err)
			}
			a.Manifest, a.AsksForAPIs, a.Failures, a.Err = out.objects, len(rel.traits.AskForAPIs) > 0, rel.found, rel.skipped
			return nil
		})
	}
	_ = workers.Wait() // each has its own error
	return all
}

// find opens the chart, and returns the folder of charts that it is in.
func (a *Rendered) find(folderOf func(addon.Chart) (string, error)) (folder string) {
	switch {
	case !a.HasChart():
	case a.Folder.Dir != "":
		a.Found, a.Err = chartdir.OpenFolder(a.Folder.Dir)
	default:
		if folder, a.Err = folderOf(a.Chart); a.Err == nil {
			a.Found, a.Err = chartdir.Find(folder, a.Chart.Name, a.Chart.Version)
		}
	}
	return folder
}
