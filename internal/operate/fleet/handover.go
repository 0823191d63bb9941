package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// parkedLabel marks an Application that is between two owners.
const parkedLabel = "keelson.dev/parked"

func controlledBy(apiVersion, kind string, owner kube.Meta) []patch {
	return []patch{{"apiVersion": apiVersion, "kind": kind, "name": owner.Name, "uid": owner.UID, "controller": true}}
}

// Park takes the chosen Applications of add-ons and applications out of their owners' hands, and they go on syncing.
//
// Each gets its cluster's Secret for a controller, and loses its finalizers. No ApplicationSet changes or deletes an
// Application that another controls. If the Secret goes, so does the Application, and it uninstalls nothing.
func Park(ctx context.Context, hub *kube.Client, stack string, chosen func(name string) bool) error {
	secrets, err := hub.ListMeta(ctx, argo.Secrets.Labelled(ofStack(stack)))
	if err != nil {
		return err
	}
	all, err := hub.ListMeta(ctx, argo.Applications.Labelled(ofStack(stack)))
	if err != nil {
		return err
	}
	for _, a := range all {
		i := slices.IndexFunc(secrets, func(s kube.Meta) bool { return s.Name == gitops.SecretName(stack, a.Labels[gitops.ClusterLabel]) })
		isParent := a.Labels[gitops.AppLabel]+a.Labels[gitops.AddonLabel] == ""
		if i < 0 || isParent || !chosen(a.Name) { // Without the Secret, Argo CD cannot reach the cluster.
			continue
		}
		parked := patch{"labels": patch{parkedLabel: "true"}, "finalizers": nil, "ownerReferences": controlledBy("v1", "Secret", secrets[i])}
		if err := hub.MergePatch(ctx, argo.Applications.Named(a.Name), patch{"metadata": parked}); kube.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// Adopt gives each parked Application of the fleet's applications to its ApplicationSet, if that lists it by now.
func (f Fleet) Adopt(ctx context.Context) error {
	_, err := f.adopt(ctx)
	return err
}

// adopt returns the parked Applications that are not those of the fleet's applications.
func (f Fleet) adopt(ctx context.Context) (others []kube.Meta, err error) {
	parked, err := f.Hub.ListMeta(ctx, argo.Applications.Labelled(ofStack(f.Stack)+","+parkedLabel))
	if err != nil || len(parked) == 0 {
		return nil, err
	}
	sets, err := kube.List[argo.ApplicationSet](ctx, f.Hub, argo.ApplicationSets.Labelled(ofStack(f.Stack)))
	if err != nil {
		return nil, err
	}
	for _, a := range parked {
		name, cluster := a.Labels[gitops.AppLabel], a.Labels[gitops.ClusterLabel]
		i := slices.IndexFunc(f.Apps, func(app *apps.App) bool {
			return app.InstalledName() == name && slices.ContainsFunc(app.Placements, func(p apps.Placement) bool { return p.Cluster == cluster })
		})
		if i < 0 || a.Labels[gitops.PreviewLabel] != "" {
			others = append(others, a)
			continue
		}
		for _, set := range sets {
			if _, listed := set.Element(name, cluster); listed && set.Metadata.Name == apps.SetName(f.Stack, f.Apps[i].Follows()) {
				err = errors.Join(err, f.unpark(ctx, a.Name, controlledBy("argoproj.io/v1alpha1", "ApplicationSet", set.Metadata)))
			}
		}
	}
	return others, err
}

func (f Fleet) unpark(ctx context.Context, name string, owners []patch) error {
	change := patch{"metadata": patch{"labels": patch{parkedLabel: nil}, "ownerReferences": owners}}
	return kube.IgnoreNotFound(f.Hub.MergePatch(ctx, argo.Applications.Named(name), change))
}

// Tidy follows an update. It ends what a hand-over that was cut short or taken back has left parked, and forgets the
// Applications of clusters that are gone or have another delivery.
func (f Fleet) Tidy(ctx context.Context) error {
	others, err := f.adopt(ctx)
	for _, a := range others {
		if a.Labels[gitops.AddonLabel]+a.Labels[gitops.PreviewLabel] != "" { // Its parent or its set takes it back.
			err = errors.Join(err, f.unpark(ctx, a.Name, nil))
		} else {
			err = errors.Join(err, kube.IgnoreNotFound(f.Hub.Delete(ctx, argo.Applications.Named(a.Name))))
		}
	}
	return errors.Join(err, f.claimParents(ctx), f.Forget(ctx), f.resume(ctx))
}
