package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// claimedAnnotation wakes a parent's new owner, which watches no owner references. That then removes it.
const claimedAnnotation = "keelson.dev/claimed"

// Parents moves clusters' parent Applications between the ApplicationSets of a stack's rings. A set changes and deletes
// only the Applications that it controls, and takes none from another. So a parent stays as it is until the set of its
// new ring has been written.
type Parents struct {
	Hub   *kube.Client
	Stack string
	// Sets holds the name of the set that the stack file gives each cluster, by the cluster's key.
	Sets map[string]string
}

// Release precedes the write of a set. The parents that leave it for another get their cluster's Secret for a controller.
func (p Parents) Release(ctx context.Context, set string) error {
	return p.each(ctx, func(parent kube.Meta, key, controller string) error {
		if controller != set || p.Sets[key] == set {
			return nil
		}
		var secret struct{ Metadata kube.Meta }
		if err := p.Hub.Get(ctx, argo.Secrets.Named(gitops.SecretName(p.Stack, key)), &secret); err != nil {
			return err
		}
		return p.Hub.MergePatch(ctx, argo.Applications.Named(parent.Name), patch{"metadata": patch{"ownerReferences": controlledBy("v1", "Secret", secret.Metadata)}})
	})
}

// Claim follows the write of a set, and gives it those of its parents that another controls.
func (p Parents) Claim(ctx context.Context, set string) error {
	return p.each(ctx, func(parent kube.Meta, key, controller string) error {
		if controller == set || p.Sets[key] != set {
			return nil
		}
		var owner argo.ApplicationSet
		if err := p.Hub.Get(ctx, argo.ApplicationSets.Named(set), &owner); err != nil || !owner.Selects(key) {
			return err
		}
		return p.Hub.MergePatch(ctx, argo.Applications.Named(parent.Name), patch{"metadata": patch{
			"ownerReferences": controlledBy("argoproj.io/v1alpha1", "ApplicationSet", owner.Metadata), "annotations": patch{claimedAnnotation: set},
		}})
	})
}

// each visits the parents of the clusters in Sets, with the name of each one's controller.
func (p Parents) each(ctx context.Context, visit func(parent kube.Meta, key, controller string) error) error {
	all, err := p.Hub.ListMeta(ctx, argo.Applications.Labelled(ofStack(p.Stack)+",!"+gitops.AddonLabel+",!"+gitops.AppLabel))
	if err != nil {
		return fmt.Errorf("list the parent Applications: %w", err)
	}
	for _, parent := range all {
		key := parent.Labels[gitops.ClusterLabel]
		if p.Sets[key] == "" || parent.Name != gitops.ParentName(p.Stack, key) {
			continue
		}
		if failed := kube.IgnoreNotFound(visit(parent, key, controllerOf(parent))); failed != nil {
			err = errors.Join(err, fmt.Errorf("move the Application %s to %s: %w", parent.Name, p.Sets[key], failed))
		}
	}
	return err
}

func controllerOf(o kube.Meta) string {
	if owner := metav1.GetControllerOf(&o); owner != nil {
		return owner.Name
	}
	return ""
}

// claimParents finishes the moves that an update was cut off in. The sets of all of the fleet's clusters must be written.
func (f Fleet) claimParents(ctx context.Context) (err error) {
	parents := Parents{Hub: f.Hub, Stack: f.Stack, Sets: map[string]string{}}
	var sets []string
	for _, c := range f.Clusters {
		if parents.Sets[c.Key] = c.Set; c.Set != "" && !slices.Contains(sets, c.Set) {
			sets = append(sets, c.Set)
		}
	}
	for _, set := range sets {
		err = errors.Join(err, parents.Claim(ctx, set))
	}
	return err
}
