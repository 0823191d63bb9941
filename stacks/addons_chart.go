package stacks

import (
	"errors"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// checkAgainstChart checks an add-on's Kubernetes version and raw values against its chart, if that is at hand.
func (l *loader) checkAgainstChart(entry layers, r *addon.Resolved, c *Cluster) {
	chart := l.findChart(entry, r.Chart)
	if chart == nil {
		if len(r.RawValues) > 0 {
			entry.at("values").Warn("run keelson charts pull, and set "+options.ChartsVariable+" to its folder",
				"are not checked, since chart %s %s is not at hand", r.Chart.Name, r.Chart.Version)
		}
		return
	}
	if c.Version != "" && !l.file.At("clusters", c.Key, "version").Rejected() {
		if err := chart.CheckKubernetes(c.Version); err != nil {
			entry.at("version").Refuse("choose a chart version that supports the cluster's", "%v", err)
		}
	}
	if len(r.RawValues) == 0 {
		return
	}
	merged := tree.Get[addon.Values](tree.MapStrings(r.Values, late.Describe))
	for _, p := range chart.CheckValues(r.RawValues, merged) {
		entry.below("values").at(p.Path...).Refuse(p.Fix, "%s", p.Message)
	}
}

func (l *loader) findChart(entry layers, wanted addon.Chart) *chartdir.Chart {
	key := [2]string{wanted.Name, wanted.Version}
	chart, looked := l.charts[key]
	if !looked && addonNameFormat.Matches(wanted.Name) && formats.Version.Matches(wanted.Version) {
		var err error
		if chart, err = chartdir.Find(l.options.Charts, wanted.Name, wanted.Version); err != nil && !errors.Is(err, chartdir.ErrNotFound) {
			entry.at().Refuse("delete it from "+options.ChartsVariable+", and run keelson charts pull", "its chart cannot be read: %v", err)
		}
		l.charts[key] = chart
	}
	return chart
}
