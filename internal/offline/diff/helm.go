package diff

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/internal/client/helmcli"
)

// rendering is all that a chart is rendered with.
type rendering struct{ addon, chart, version, namespace, values, kubernetes, apis string }

// helm renders the charts of a folder.
type helm struct {
	charts  string
	program helmcli.Helm
	// missing says why it cannot.
	missing error
}

func newHelm(charts string) helm {
	h := helm{charts: charts}
	if charts == "" {
		h.missing = fmt.Errorf("set %s to a folder, and run `keelson charts pull`", options.ChartsVariable)
	} else {
		h.program, h.missing = helmcli.Find("")
	}
	return h
}

func (h helm) find(r rendering) (string, error) {
	if h.missing != nil {
		return "", h.missing
	}
	chart, err := chartdir.Find(h.charts, r.chart, r.version)
	if errors.Is(err, chartdir.ErrNotFound) {
		return "", fmt.Errorf("%s lacks %s %s: run `keelson charts pull` at both revisions", options.ChartsVariable, r.chart, r.version)
	} else if err != nil {
		return "", err
	}
	files, err := chart.Files()
	if err != nil {
		return "", err
	}
	if !files.HasTemplates() {
		return "", fmt.Errorf("%s holds their charts without templates", options.ChartsVariable)
	}
	return filepath.Abs(chart.Path)
}

// render returns nil for the zero rendering. Helm gets neither a cluster nor the user's settings.
func (h helm) render(ctx context.Context, r rendering) (things, error) {
	if r == (rendering{}) {
		return nil, nil
	}
	chart, err := h.find(r)
	if err != nil {
		return nil, err
	}
	// Placeholders would fail a schema, which may also refer to the network. Loading the stack has checked the values.
	t := helmcli.Template{
		Release: r.addon, Namespace: r.namespace, Chart: chart, Values: r.values, APIs: []string{r.apis}, SkipTests: true, SkipSchema: true, Isolated: true,
	}
	if r.kubernetes != "" {
		t.Kubernetes = r.kubernetes + ".0"
	}
	documents, err := h.program.Render(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("cannot render %s %s: %w", r.chart, r.version, err)
	}
	rendered := things{}
	for _, d := range documents {
		rendered[Subject{Kind: Manifest, Addon: r.addon, Name: addon.ObjectID(d.Object)}] = d.Object
	}
	return rendered, nil
}
