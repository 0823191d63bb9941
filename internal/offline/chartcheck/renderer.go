package chartcheck

import (
	"context"
	"fmt"
	"sync"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// renderer does each piece of work once, for all the clusters that need it.
type renderer struct {
	charts *chartdir.Renderer
	// traits and alike are filled before any rendering starts.
	traits map[*chartdir.Chart]chartdir.Traits
	// alike holds the first release of each rendering, by its likeness.
	alike map[likeness]*release
	// rendered holds a function that returns the output, by rendering.
	rendered sync.Map
	// skipImages saves the search for images, which is slow.
	skipImages bool
}

func newRenderer(charts string) *renderer {
	return &renderer{charts: chartdir.NewRenderer(charts), traits: map[*chartdir.Chart]chartdir.Traits{}, alike: map[likeness]*release{}}
}

func (r *renderer) traitsOf(chart *chartdir.Chart) (chartdir.Traits, error) {
	if traits, known := r.traits[chart]; known {
		return traits, nil
	}
	traits, err := chart.Traits()
	if err == nil {
		r.traits[chart] = traits
	}
	return traits, err
}

// output is what the checks need of a rendered chart. A cache keeps the exported fields.
type output struct {
	// Kinds are those of its CRDs, and Unkept those of the CRDs that Helm deletes along with a release.
	Kinds, Unkept []string
	Accounts      []account
	Flaws         []flaw
	// Repelled names the workloads that do not tolerate the nodes for add-ons.
	Repelled []string
	Images   []string
	// objects are all but the CRDs. Whoever needs them must use no cache.
	objects []addon.Object
}

func (r *renderer) render(ctx context.Context, in chartdir.Rendering) (output, error) {
	render, _ := r.rendered.LoadOrStore(in, sync.OnceValues(func() (output, error) {
		return chartdir.Summarize(ctx, r.charts, in, fmt.Sprint("output ", r.skipImages), func(documents []manifest.Document) (out output) {
			for _, d := range documents {
				out.add(d.Object, in.Namespace)
			}
			if !r.skipImages {
				out.Images = imagesOf(out.objects...)
			}
			return out
		})
	}))
	return render.(func() (output, error))()
}

func (out *output) add(object addon.Object, namespace string) {
	if addon.KindOf(object).String() != "CustomResourceDefinition.apiextensions.k8s.io" {
		out.objects = append(out.objects, object)
		out.Accounts = append(out.Accounts, accountsOf(object, namespace)...)
		out.Flaws = append(out.Flaws, flawsOf(object)...)
		if repelled(object) {
			out.Repelled = append(out.Repelled, addon.KindOf(object).Name+" "+tree.Get[string](object, "metadata", "name"))
		}
		return
	}
	kind := addon.Kind{Group: tree.Get[string](object, "spec", "group"), Name: tree.Get[string](object, "spec", "names", "kind")}.String()
	out.Kinds = append(out.Kinds, kind)
	if tree.Get[string](object, "metadata", "annotations", "helm.sh/resource-policy") != "keep" {
		out.Unkept = append(out.Unkept, kind)
	}
}
