package chartcheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/internal/client/helmcli"
	"github.com/keelson-platform/keelson/stacks"
)

// release is one add-on on one cluster, while it is examined.
type release struct {
	*addon.Resolved
	cluster *stacks.Cluster
	// byHelm is true if Pulumi installs it, and inFile if the stack file alone describes it.
	byHelm, inFile bool

	renderer *renderer
	chart    *chartdir.Chart
	traits   chartdir.Traits
	// values have stand-ins for what is not known yet, and the CRDs switched on. input holds them as text.
	values addon.Values
	input  chartdir.Rendering

	// output is nil until its chart is rendered.
	output *output

	found []addon.Problem
	// skipped says why the chart is not rendered.
	skipped error
}

// prepare works out what the chart is rendered with, or returns why it cannot be rendered.
func (r *release) prepare(apis func() string) (err error) {
	r.input = chartdir.Rendering{
		Release: r.Addon.InstalledName(), Namespace: r.Addon.Namespace, Chart: r.Chart.Name, Version: r.Chart.Version, Dir: r.Folder.Dir,
		Kubernetes: r.cluster.Version,
	}
	if r.chart, err = r.renderer.charts.Find(r.input); err != nil {
		return err
	}
	if r.traits, err = r.renderer.traitsOf(r.chart); err != nil {
		return fmt.Errorf("read chart %s %s: %w", r.Chart.Name, r.Chart.Version, err)
	}
	r.values = tree.Get[addon.Values](tree.MapStrings(r.ValuesWithCRDs(true), withStandIns))
	compact, err := json.Marshal(r.values)
	if err != nil {
		return fmt.Errorf("encode the values: %w", err)
	}
	if bytes.Contains(compact, []byte("{{")) {
		r.traits.AddTemplate("values", fmt.Sprint(r.values))
	}
	if len(r.traits.AskForAPIs) > 0 {
		r.input.APIs = apis()
	}
	// The chart gets a real cluster's values, since the name may also be part of some other text in them.
	like := r.likeness(string(compact))
	if first, seen := r.renderer.alike[like]; seen {
		r.values, r.input = first.values, first.input
		return nil
	}
	r.renderer.alike[like] = r
	r.input.Values, err = tree.JSON(r.values)
	return err
}

func apisOf(c *stacks.Cluster) string {
	var apis []string
	for _, r := range c.Addons() {
		for _, kind := range r.Addon.Provides {
			apis = append(apis, chartdir.APIsOf(kind.Group, kind.Version, kind.Name)...)
		}
	}
	return chartdir.JoinAPIs(apis)
}

func (r *release) examine(ctx context.Context) {
	if !r.HasChart() {
		r.checkImages()
		return
	}
	// Loading has checked the schema of every add-on that has raw values.
	if len(r.RawValues) == 0 && !r.traits.PartialSchema {
		for _, p := range r.chart.CheckValues(nil, r.values) {
			r.fail(r.doubt(""), p.Fix, p.Message, slices.Concat([]string{"values"}, p.Path)...)
		}
	}
	out, err := r.renderer.render(ctx, r.input)
	if err != nil {
		r.reportFailure(err)
		return
	}
	for _, f := range out.Flaws {
		doubt := r.doubt("")
		if f.RarelyApplied {
			doubt = "it is a hook that an installation does not run"
		}
		r.fail(doubt, fixValues, "the chart renders an invalid "+r.withoutSecrets(f.Text), "values")
	}
	r.checkRoles(out)
	r.checkTolerations(out)
	r.output = &out
	r.checkImages()
	r.checkCRDs(ctx, out)
}

const fixValues = "correct the add-on's values; the chart's values.yaml describes them"

// reportFailure blames the values only for a failure in a template. Any other is one of helm or of the folder.
func (r *release) reportFailure(err error) {
	var failure *helmcli.Failure
	if !errors.As(err, &failure) || failure.Reason() == "" {
		r.skipped = errors.New(r.withoutSecrets(err.Error()))
		return
	}
	reason := failure.Reason()
	if !strings.Contains(reason, "/templates/") {
		r.skipped = fmt.Errorf("helm says: %s", r.withoutSecrets(reason))
		// Argo CD and Flux may fetch the subcharts themselves.
		if _, missing, found := strings.Cut(reason, "missing in charts/ directory: "); found && r.byHelm && r.Folder.Path != "" {
			r.fail("", "run helm dependency build "+r.Folder.Path+", and commit the subcharts", "the chart lacks its subcharts "+missing, "path")
		}
		return
	}
	r.fail(r.doubt(reason), fixValues, fmt.Sprintf("chart %s %s does not render: %.1000s", r.Chart.Name, r.Chart.Version, r.withoutSecrets(reason)), "values")
}

// doubt says why the deployment may not fail as the rendering did, or returns "". Helm's reason names the
// templates that failed, and is empty if none did.
func (r *release) doubt(helmsReason string) string {
	switch {
	case r.Paused:
		return "the add-on is paused"
	case r.traits.LooksUp:
		return "the chart reads the cluster with lookup"
	case r.cluster.Version == "":
		return "the cluster's version is not known"
	case strings.Contains(r.input.Values, unknown):
		return "a stand-in took the place of a secret"
	case slices.ContainsFunc(r.traits.AskForAPIs, func(template string) bool { return strings.Contains(helmsReason, template) }):
		return "the template asks which APIs the cluster serves"
	}
	return ""
}

// fail reports an error or, with a doubt, a warning.
func (r *release) fail(doubt, fix, message string, setting ...string) {
	if doubt != "" {
		message += " (it may still deploy, since " + doubt + ")"
	}
	r.found = append(r.found, addon.Problem{Setting: setting, Message: message, Fix: fix, Warning: doubt != ""})
}

func (r *release) warn(fix, message string, setting ...string) {
	r.found = append(r.found, addon.Problem{Setting: setting, Message: message, Fix: fix, Warning: true})
}
