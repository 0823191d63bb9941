package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/poll"
	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const (
	cascade        = "resources-finalizer.argocd.argoproj.io"
	approval       = "argocd.argoproj.io/deletion-approved"
	removalTimeout = 15 * time.Minute
)

// Removal is the deliberate removal of some of a cluster's Applications, with what they have installed.
type Removal struct {
	Hub            *kube.Client
	Stack, Cluster string
	Applications   []string
	// Spared go at the same time, and leave what they have installed.
	Spared []string
}

func (r Removal) children(ctx context.Context) ([]kube.Meta, error) {
	all, err := r.Hub.ListMeta(ctx, argo.Applications.Labelled(ofStack(r.Stack)+","+gitops.ClusterLabel+"="+r.Cluster))
	return slices.DeleteFunc(all, func(a kube.Meta) bool { return !slices.Contains(r.Applications, a.Name) }), err
}

// Arm gives the add-ons' Applications the finalizer by which pruning them uninstalls them. The parent prunes in the
// reverse order of its waves, and Argo CD never deletes a CRD that way.
func (r Removal) Arm(ctx context.Context) error {
	children, err := r.children(ctx)
	if err != nil {
		return err
	}
	for _, child := range children {
		if finalizers := child.Finalizers; !slices.Contains(finalizers, cascade) {
			change := patch{"metadata": patch{"finalizers": append(finalizers, cascade)}}
			if err := r.Hub.MergePatch(ctx, argo.Applications.Named(child.Name), change); err != nil {
				return err
			}
		}
	}
	return Suspend(ctx, r.Hub, r.Spared)
}

// Await confirms the deletion of each Application as its owner comes to it, until all are gone.
func (r Removal) Await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, removalTimeout)
	defer cancel()
	nudger := Nudger{Hub: r.Hub, Stack: r.Stack, Clusters: []string{r.Cluster}}
	err := poll.Until(ctx, time.Second, func() (bool, error) {
		children, err := r.children(ctx)
		if err != nil || len(children) == 0 {
			return true, err
		}
		for _, child := range children {
			if child.DeletionTimestamp == nil {
				continue
			}
			if since := child.DeletionTimestamp.UTC().Format(time.RFC3339); child.Annotations[approval] != since {
				if err := r.Hub.MergePatch(ctx, argo.Applications.Named(child.Name), annotating(approval, since)); kube.IgnoreNotFound(err) != nil {
					return false, err
				}
			}
		}
		return false, nudger.Nudge(ctx)
	})
	if err != nil {
		return fmt.Errorf("waiting for Argo CD to uninstall %s from %s: %w", strings.Join(r.Applications, ", "), r.Cluster, err)
	}
	return nil
}

// DeleteWebhooks deletes a cluster's webhook configurations that match a label selector.
func DeleteWebhooks(ctx context.Context, cluster *kube.Client, selector string) error {
	var errs []error
	for _, webhooks := range kube.Webhooks {
		errs = append(errs, cluster.DeleteAll(ctx, webhooks.Labelled(selector)))
	}
	return errors.Join(errs...)
}

// Forget deletes the Applications of add-ons on the stack's clusters that the fleet no longer has, or no longer has Argo CD
// deliver to. They have no finalizers, so that uninstalls nothing.
func (f Fleet) Forget(ctx context.Context) error {
	kept := func(key string) bool {
		return slices.ContainsFunc(f.Clusters, func(c Cluster) bool { return c.Key == key && c.Delivery == gitops.ByArgoCD })
	}
	all, err := f.Hub.ListMeta(ctx, argo.Applications.Labelled(ofStack(f.Stack)))
	if err != nil {
		return err
	}
	forgotten := map[string]bool{}
	for _, a := range all {
		if key := a.Labels[gitops.ClusterLabel]; a.Labels[gitops.AddonLabel] != "" && !kept(key) && !forgotten[key] {
			if err := ForgetAddons(ctx, f.Hub, f.Stack, key); err != nil {
				return err
			}
			forgotten[key] = true
		}
	}
	return nil
}

// ForgetAddons deletes a cluster's parent Application, and then its children.
func ForgetAddons(ctx context.Context, hub *kube.Client, stack, cluster string) error {
	children, err := hub.ListMeta(ctx, argo.Applications.Labelled(ofStack(stack)+","+gitops.ClusterLabel+"="+cluster+","+gitops.AddonLabel))
	if err != nil {
		return kube.IgnoreNotFound(err)
	}
	for _, a := range slices.Insert(children, 0, kube.Meta{Name: gitops.ParentName(stack, cluster)}) {
		if err := hub.Delete(ctx, argo.Applications.Named(a.Name)); kube.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// Unregister deletes a cluster's Secret. Argo CD then syncs nothing there, and deletes its Applications without
// uninstalling them.
func Unregister(ctx context.Context, hub *kube.Client, stack, cluster string) error {
	return kube.IgnoreNotFound(hub.Delete(ctx, argo.Secrets.Named(gitops.SecretName(stack, cluster))))
}

// Members lists the stacks, other than the hub's own, that have clusters or projects in a hub. One whose destroy was
// cut short has only the latter.
func Members(ctx context.Context, hub *kube.Client, own string) ([]string, error) {
	var stacks []string
	for _, collection := range []kube.Ref{argo.Secrets, argo.Projects} {
		found, err := hub.ListMeta(ctx, collection.Labelled(gitops.StackLabel+","+gitops.StackLabel+"!="+own))
		if err != nil && !kube.IsNotFound(err) {
			return nil, err
		}
		for _, o := range found {
			stacks = append(stacks, o.Labels[gitops.StackLabel])
		}
	}
	slices.Sort(stacks)
	return slices.Compact(stacks), nil
}
