package chartdir

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/memo"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/client/helmcli"
)

// AnyCluster stands for a cluster's name in values, so that one rendering serves all clusters.
const AnyCluster = "keelson-any-cluster"

// Rendering is all that a chart is rendered with. It can be a map's key.
type Rendering struct {
	Release, Namespace, Chart, Version string
	// Dir is the chart's folder, if it is one of the project's.
	Dir string
	// Values is a YAML document.
	Values string
	// Kubernetes is the cluster's minor version, if that is known. APIs comes from JoinAPIs.
	Kubernetes, APIs string
	// SkipCRDs leaves out the chart's crds/ folder, as a release does.
	SkipCRDs bool
}

// APIsOf returns what Helm's capabilities list for a kind. A stack file's `provides` has no versions, so the usual one
// stands in.
func APIsOf(group, version, kind string) []string {
	if version == "" {
		version = "v1"
	}
	return []string{group + "/" + version, group + "/" + version + "/" + kind}
}

// JoinAPIs returns the same text for the same APIs, in whatever order.
func JoinAPIs(apis []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(apis))), ",")
}

// Renderer renders the charts of a folder with the helm on PATH. It is safe for concurrent use.
type Renderer struct {
	dir  string
	helm helmcli.Helm
	// noHelm says why it can render nothing.
	noHelm error
	// found holds a function that returns the chart, by its name, version and folder.
	found sync.Map

	cache *memo.Cache
	// helmIdentity is set along with the cache.
	helmIdentity func() (string, error)
}

// NewRenderer returns a renderer for a folder. If that is empty or there is no helm, its methods say so.
func NewRenderer(dir string) *Renderer {
	r := &Renderer{dir: dir}
	r.helm, r.noHelm = helmcli.Find("")
	return r
}

// UseHelm makes it run the helm at a path, unless that is empty.
func (r *Renderer) UseHelm(path string) { r.helm, r.noHelm = helmcli.Find(path) }

// HasWhole reports whether a folder holds a chart with its templates.
func HasWhole(dir, name, version string) bool {
	_, err := findWhole(dir, name, version, nil)
	return err == nil
}

// Find returns the chart of a rendering, if it can be rendered. The error is ErrNotFound for one that the folder lacks.
func (r *Renderer) Find(in Rendering) (*Chart, error) {
	if r.dir == "" && in.Dir == "" {
		return nil, fmt.Errorf("set %s to a folder, and run `keelson charts pull`", options.ChartsVariable)
	}
	if r.noHelm != nil {
		return nil, r.noHelm
	}
	find, _ := r.found.LoadOrStore([3]string{in.Chart, in.Version, in.Dir}, sync.OnceValues(func() (chart *Chart, err error) {
		if in.Dir != "" {
			chart, err = OpenFolder(in.Dir)
		} else {
			chart, err = findWhole(r.dir, in.Chart, in.Version, r.cache)
		}
		if err == nil && r.cache != nil {
			chart.UseCache(r.cache)
			go func() { _, _ = r.helmIdentity() }() // Helm answers while the renderings are prepared.
		}
		return chart, err
	}))
	return find.(func() (*Chart, error))()
}

func findWhole(dir, name, version string, cache *memo.Cache) (*Chart, error) {
	chart, err := Find(dir, name, version)
	if err != nil {
		return nil, err
	}
	chart.UseCache(cache)
	whole, err := remember(chart, func() (bool, error) {
		files, err := chart.Files()
		return files.HasTemplates(), err
	}, "has templates")
	if err != nil {
		return nil, err
	}
	if !whole {
		return nil, fmt.Errorf("%s holds their charts without templates", options.ChartsVariable)
	}
	return chart, nil
}

// Render returns a chart's objects, without its tests. Helm gets neither a cluster nor the user's settings.
func (r *Renderer) Render(ctx context.Context, in Rendering) ([]manifest.Document, error) {
	chart, err := r.Find(in)
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(chart.Path)
	if err != nil {
		return nil, fmt.Errorf("find chart %s: %w", chart.Path, err)
	}
	// Placeholders would fail a schema, which may also refer to the network. CheckValues covers it.
	t := helmcli.Template{
		Release: in.Release, Namespace: in.Namespace, Chart: path, Values: in.Values, APIs: []string{in.APIs},
		SkipCRDs: in.SkipCRDs, SkipTests: true, SkipSchema: true, Isolated: true,
	}
	if in.Kubernetes != "" {
		t.Kubernetes = in.Kubernetes + ".0"
	}
	documents, err := r.helm.Render(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("cannot render %s %s: %w", in.Chart, in.Version, err)
	}
	return documents, nil
}
