package stacks

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
	"github.com/keelson-platform/keelson/internal/render/flux"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// declareAddons installs each cluster's Helm releases, and prepares the cluster for its GitOps controller.
func (d *deployment) declareAddons() error {
	d.prepared, d.delivered = map[string][]pulumi.Resource{}, map[string][]pulumi.Resource{}
	d.installed = map[string][]pulumi.Resource{}
	for _, c := range d.Clusters {
		done, err := d.targets[c.Key].Helm(d.ctx, c.Helm)
		if err != nil {
			return err
		}
		releases := map[string]pulumi.Resource{}
		for _, step := range c.Helm.Steps {
			if step.Phase == addon.CRDs {
				continue
			}
			if d.installed[c.Key] = append(d.installed[c.Key], done[step]...); step.Phase == addon.Release {
				releases[step.Of.Addon.Name] = done[step][0]
			}
			if c.Hub && d.ringOfStep(c, step) == rollout.HubRing {
				d.hubFirst = append(d.hubFirst, done[step]...)
			}
		}
		d.delivered[c.Key] = slices.Clone(d.installed[c.Key])
		if c.Hub {
			d.hubReleases = slices.Collect(maps.Values(releases))
			if err := d.hostHub(c, releases[catalog.ArgoCD.Name]); err != nil {
				return err
			}
		}
		if err := d.prepareGitOps(c, releases); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployment) prepareGitOps(c *Cluster, releases map[string]pulumi.Resource) error {
	turn := d.turnOfAddons(c, d.rollout.RingOf(c.Key))
	target := d.targets[c.Key].In(turn)
	var prepared []pulumi.Resource
	for _, r := range c.GitOps.Addons {
		ready, err := target.Prepare(d.ctx, c.GitOps.Cluster, r)
		if err != nil {
			return err
		}
		prepared = append(prepared, ready...)
	}
	switch c.Delivery {
	case ArgoCD:
		binding, err := target.Apply(d.ctx, "argocd", gitops.InfraBinding())
		d.prepared[c.Key] = append(prepared, binding)
		return err
	case Flux:
		objects, err := target.Flux(d.ctx, flux.Cluster{
			Set: c.GitOps, Repo: d.Spec.GitOps.Repo, Revision: d.Spec.GitOps.Revision, Folder: d.Spec.GitOps.Path,
			Path: c.Flux.Path, Secret: c.Flux.Secret, Logins: d.logins,
		}, slices.Concat(prepared, []pulumi.Resource{releases[catalog.Flux.Name]}))
		d.delivered[c.Key] = append(d.delivered[c.Key], objects...)
		turn.Add(objects...)
		return err
	case Helm: // Pulumi has installed all of its add-ons.
	}
	return nil
}
