package readiness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/internal/offline/chartcheck"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// checkFile reports what the stack file would be refused for at the new version. A shared key counts for every cluster.
func (c *cluster) checkFile(_ context.Context, r *Result) error {
	for _, p := range c.Stack.Problems() {
		ofAnother := slices.ContainsFunc(c.Stack.Clusters, func(other *stacks.Cluster) bool {
			return other != c.spec && strings.HasPrefix(p.Key+".", stackfile.KeyAt(c.Stack, "clusters", other.Key).Key()+".")
		})
		if !p.Warning && !ofAnother && !strings.Contains(p.Message, " needs Kubernetes ") { // checkAddons has more to say of those.
			r.add(Blocker, fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Key), p.Fix, "%s", p.Message)
		}
	}
	return nil
}

// render renders the add-ons of all the clusters. It downloads the charts that are not at hand.
func (s *survey) render(ctx context.Context) ([]chartcheck.Rendered, error) {
	downloads, err := os.MkdirTemp("", "keelson-charts-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the charts: %w", err)
	}
	defer os.RemoveAll(downloads)
	return chartcheck.Render(ctx, s.clusters, s.Helm, func(chart addon.Chart) (string, error) {
		return once(s, fmt.Sprint("pull ", chart), func() (string, error) {
			if s.Charts != "" && chartdir.HasWhole(s.Charts, chart.Name, chart.Version) {
				return s.Charts, nil
			}
			_, err := chartdir.Pull(ctx, downloads, chartdir.Ref(chart))
			return downloads, err
		})
	}), nil
}

// addons returns the cluster's own renderings.
func (c *cluster) addons() ([]chartcheck.Rendered, error) {
	all, err := c.rendered()
	return slices.DeleteFunc(slices.Clone(all), func(a chartcheck.Rendered) bool { return a.Cluster != c.spec }), err
}

func (c *cluster) checkCharts(_ context.Context, r *Result) error {
	addons, err := c.addons()
	for _, a := range addons {
		object := "add-on " + a.Addon.Name
		r.cannot(object, a.Err)
		for _, p := range a.Failures {
			r.add(blockerIf(!p.Warning), object, p.Fix, "%s", p.Message)
		}
		c.judgeManifest(r, object, a.Objects, "write %s in its objects", true)
		// Without a cluster, Helm tells a chart that every API is served.
		c.judgeManifest(r, object, a.Manifest, "choose a version of the chart, or values, with which it has %s", !a.AsksForAPIs)
	}
	return err
}

func (c *cluster) checkAddons(ctx context.Context, r *Result) error {
	addons, err := c.addons()
	for _, a := range addons {
		object := "add-on " + a.Addon.Name
		if needs := c.unmetNeed(a); needs != "" {
			r.add(Blocker, object, c.betterVersion(ctx, a.Resolved), "%s %s needs Kubernetes %s", a.Chart.Name, a.Chart.Version, needs)
		} else if a.Found == nil {
			r.cannot(object, a.Err)
		}
	}
	return err
}

// unmetNeed returns the constraint of an add-on, or of its chart, that the new version does not meet.
func (c *cluster) unmetNeed(a chartcheck.Rendered) string {
	if a.Addon.Kubernetes != nil {
		needs := a.Addon.Kubernetes(a.Chart.Version)
		if constraint, err := semver.NewConstraint(needs); err == nil && !constraint.Check(semver.MustParse(c.to.String())) {
			return needs
		}
	}
	if a.Found != nil && a.Found.CheckKubernetes(c.to.String()) != nil {
		return a.Found.KubeVersion
	}
	return ""
}

// betterVersion prefers a version that also suits the running cluster, since add-ons are updated after the control plane.
func (c *cluster) betterVersion(ctx context.Context, a *addon.Resolved) string {
	if a.Chart.Repo == "" {
		return "correct kubeVersion in the Chart.yaml of " + a.Folder.Path
	}
	versions, err := once(c.survey, fmt.Sprint("versions ", a.Chart), func() ([]chartdir.Version, error) { return chartdir.Versions(ctx, chartdir.Ref(a.Chart)) })
	var both, only chartdir.Choice
	if err == nil {
		both, err = chartdir.NewestFor(versions, a.Addon.Kubernetes, c.running.String(), c.to.String())
	}
	if err == nil && both.Version == "" {
		only, err = chartdir.NewestFor(versions, a.Addon.Kubernetes, c.to.String())
	}
	switch {
	case err != nil:
		return fmt.Sprintf("choose a version that supports %s; the search for one failed: %v", c.to, err)
	case both.Version != "":
		return fmt.Sprintf("set its version to %s, and run up before you raise the cluster's", both.Version)
	case only.Version != "":
		return fmt.Sprintf("set its version to %s in the change that raises the cluster's, since none supports both", only.Version)
	}
	return fmt.Sprintf("wait for a version that supports %s, since %s has none, or remove the add-on", c.to, a.Chart.Repo)
}
