package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// Deployed is what the last update put on a cluster, as its Secret in the state records it.
type Deployed struct {
	Delivery gitops.Delivery
	// Addons are written as NAME@NAMESPACE.
	Addons []string
}

func deployedBefore(args *pulumi.ResourceHookArgs) Deployed {
	field := func(section, key string) string {
		value := resource.NewProperty(args.OldInputs)
		for _, name := range []string{"metadata", section, key} {
			if !value.IsObject() {
				return ""
			}
			if value = value.ObjectValue()[resource.PropertyKey(name)]; value.IsSecret() {
				value = value.SecretValue().Element
			}
		}
		text, _ := value.V.(string)
		return text
	}
	addons := strings.FieldsFunc(field("annotations", gitops.AddonsAnnotation), func(r rune) bool { return r == ',' })
	return Deployed{gitops.Delivery(field("labels", gitops.DeliveryLabel)), addons}
}

// NamesExcept returns the names of the deployed add-ons, but for those that skip picks by name and namespace.
func (before Deployed) NamesExcept(skip func(name, namespace string) bool) []string {
	var found []string
	for _, entry := range before.Addons {
		if name, namespace, _ := strings.Cut(entry, "@"); !skip(name, namespace) {
			found = append(found, name)
		}
	}
	return found
}

// Guards are the hooks that run before a cluster's add-ons change. Only a hook sees what was deployed before.
type Guards struct {
	// Check also runs in previews. Pulumi deletes nothing after a failure, so its refusal keeps every workload.
	Check *pulumi.ResourceHook
	// Arm makes Argo CD uninstall the add-ons that are about to be removed, and Await sees that through.
	Arm, Await *pulumi.ResourceHook
}

// Guards registers the cluster's guards. check refuses a change, and the catalogue says what a removed add-on leaves behind.
func (c Cluster) Guards(ctx *pulumi.Context, catalogue []*addon.Addon, check func(Deployed) error) (g Guards, err error) {
	g.Check, err = ctx.RegisterResourceHook(urns.HookName(c.Key, "check the change"), func(args *pulumi.ResourceHookArgs) error {
		return check(deployedBefore(args))
	}, &pulumi.ResourceHookOptions{OnDryRun: true})
	if err != nil {
		return g, err
	}
	if g.Arm, err = c.onRemoval(ctx, "uninstall add-ons", fleet.Removal.Arm); err != nil {
		return g, err
	}
	g.Await, err = c.onRemoval(ctx, "wait for add-ons to go", func(r fleet.Removal, ctx context.Context) error {
		if err := r.Await(ctx); err != nil {
			return err
		}
		return c.deleteRuntimeWebhooks(ctx, catalogue, r.Addons)
	})
	return g, err
}

// onRemoval returns a hook that runs only when Argo CD is to stop delivering an add-on to the cluster.
func (c Cluster) onRemoval(ctx *pulumi.Context, task string, run func(fleet.Removal, context.Context) error) (*pulumi.ResourceHook, error) {
	stays := func(name, _ string) bool {
		return slices.ContainsFunc(slices.Concat(c.Helm.Addons, c.GitOps.Addons), func(r *addon.Resolved) bool { return r.Addon.Name == name })
	}
	return ctx.RegisterResourceHook(urns.HookName(c.Key, task), func(args *pulumi.ResourceHookArgs) error {
		before := deployedBefore(args)
		removed := before.NamesExcept(stays)
		if before.Delivery != gitops.ByArgoCD || len(removed) == 0 {
			return nil
		}
		hub, err := pending.Connect(ctx.Context(), c.HubKubeconfig)
		if err != nil {
			return err
		}
		return run(fleet.Removal{Hub: hub, Stack: c.Stack, Cluster: c.Key, Addons: removed}, ctx.Context())
	}, nil)
}

func (c Cluster) deleteRuntimeWebhooks(ctx context.Context, catalogue []*addon.Addon, removed []string) error {
	for _, a := range catalogue {
		if a.RuntimeWebhooks == "" || !slices.Contains(removed, a.Name) {
			continue
		}
		client, err := pending.Connect(ctx, c.Kubeconfig)
		if err == nil {
			err = fleet.DeleteWebhooks(ctx, client, a.RuntimeWebhooks)
		}
		if err != nil {
			return fmt.Errorf("delete the webhook configurations labelled %s from %s: %w", a.RuntimeWebhooks, c.Key, err)
		}
	}
	return nil
}
