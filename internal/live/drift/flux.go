package drift

import (
	"context"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/fluxcd"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// checkFlux reads the release that Flux made of a HelmRelease, which is in Helm's storage like any other.
func (c *cluster) checkFlux(ctx context.Context, r *Report, declared object, noFlux bool) {
	of := Subject{Layer: layerFlux, Cluster: c.key, Owner: tree.Get[string](declared, "metadata", "labels", gitops.AddonLabel), Resource: "release"}
	var live struct {
		Status struct {
			History []struct {
				Version int
				Status  string
			}
		}
	}
	at, err := target{cluster: c, expected: declared}.locate(ctx)
	if err == nil {
		err = c.client.Get(ctx, at, &live)
	}
	switch {
	case kube.IsNotFound(err): // that is reported as Pulumi's
		return
	case err != nil:
		r.cannotTell(of, err)
		return
	case len(live.Status.History) == 0 && noFlux:
		r.skip(of, "Flux does not run here")
		return
	case len(live.Status.History) == 0:
		r.cannotTell(of, "Flux has not installed it")
		return
	}
	history, record, err := c.readRelease(ctx, tree.Get[string](declared, "spec", "storageNamespace"), tree.Get[string](declared, "spec", "releaseName"))
	if err != nil {
		r.cannotTell(of, err)
		return
	}
	f := Finding{Subject: of, Change: deleted, Repair: "have Flux release it again, which it does not while it is paused", Fix: func(ctx context.Context) error {
		return fluxcd.Reconcile(ctx, c.client, at)
	}}
	if history.Deployed == 0 {
		r.found(f)
		return
	}
	if latest := live.Status.History[0].Version; history.Deployed > latest {
		f.Change, f.Fields = edited, []Field{{Path: "revision", Expected: latest, Actual: history.Deployed}}
		r.found(f)
	}
	c.checkManifest(ctx, r, of, history, record, false)
}
