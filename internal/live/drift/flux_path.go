package drift

import (
	"context"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/fluxcd"
)

// optsOut reports whether an object tells Flux to let others write to it. Flux takes a label or an annotation, in any case.
func optsOut(live object) bool {
	for _, marks := range []string{"labels", "annotations"} {
		mark := func(key string) string {
			return strings.ToLower(tree.Get[string](live, "metadata", marks, "kustomize.toolkit.fluxcd.io/"+key))
		}
		if slices.Contains([]string{"merge", "ifnotpresent", "ignore"}, mark("ssa")) || mark("reconcile") == "disabled" {
			return true
		}
	}
	return false
}

// checkFluxPath goes through the Kustomizations that come from flux.path.
func (c *cluster) checkFluxPath(ctx context.Context, r *Report, noFlux bool) {
	all, err := fluxcd.Read(ctx, c.client)
	if err != nil {
		r.cannotTell(Subject{Layer: layerFlux, Cluster: c.key, Owner: fluxcd.OwnID}, err)
	}
	for _, k := range all {
		of := Subject{Layer: layerFlux, Cluster: c.key, Owner: k.ID()}
		switch ready, _ := k.Status.Ready(); {
		case k.Spec.Suspend:
			r.skip(of, "it is suspended")
			continue
		case k.Failure() != "" && k.ID() != fluxcd.OwnID: // A tenant's bad commit must not fail the platform's repair.
			r.skip(of, "Flux says: "+k.Failure())
			continue
		case k.Failure() != "":
			r.cannotTell(of, "Flux says: "+k.Failure())
		case ready == "" && noFlux:
			r.skip(of, "Flux does not run here")
		case ready == "":
			r.cannotTell(of, "Flux has not applied it")
		}
		for _, o := range k.Objects() {
			c.checkApplied(ctx, r, of, k, o)
		}
	}
}

// checkApplied finds a deletion, and what a hand has written. Only Flux builds the folder, so the expected values are not known.
func (c *cluster) checkApplied(ctx context.Context, r *Report, of Subject, k fluxcd.Kustomization, applied fluxcd.Object) {
	t := target{cluster: c, namespace: applied.Namespace, expected: object{
		"apiVersion": applied.APIVersion, "kind": applied.Kind, "metadata": object{"name": applied.Name},
	}}
	o, err := t.observe(ctx)
	if err != nil {
		r.cannotTell(of.about(t.id(o)), err)
		return
	}
	for _, key := range o.filled { // Flux takes a Secret's keys back from kubectl too.
		o.differences = append(o.differences, difference{Field: key})
	}
	f, drifted := t.finding(of, o)
	if !drifted || optsOut(o.live) {
		return
	}
	for i := range f.Fields {
		f.Fields[i].Expected = unknown
	}
	f.Note, f.Repair = "", "have Flux apply it again"
	f.Fix = func(ctx context.Context) error {
		return fluxcd.Reconcile(ctx, c.client, fluxcd.Kustomizations.In(k.Metadata.Namespace).Named(k.Metadata.Name))
	}
	r.found(f)
}
