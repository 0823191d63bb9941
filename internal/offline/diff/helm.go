package diff

import (
	"context"
	"errors"
	"fmt"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// render returns a chart's objects, or nil for the zero rendering.
func render(ctx context.Context, charts *chartdir.Renderer, r chartdir.Rendering) (things, error) {
	if r == (chartdir.Rendering{}) {
		return nil, nil
	}
	documents, err := charts.Render(ctx, r)
	if errors.Is(err, chartdir.ErrNotFound) {
		return nil, fmt.Errorf("%s lacks %s %s: run `keelson charts pull` at both revisions", options.ChartsVariable, r.Chart, r.Version)
	} else if err != nil {
		return nil, err
	}
	rendered := things{}
	for _, d := range documents {
		rendered[Subject{Kind: Manifest, Addon: r.Release, Name: addon.ObjectID(d.Object)}] = d.Object
	}
	return rendered, nil
}
