package stacks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// deployed is what the last update put on a cluster, as its Secret in the state records it.
type deployed struct {
	delivery Delivery
	addons   []string
}

func deployedBefore(args *pulumi.ResourceHookArgs) deployed {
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
	return deployed{Delivery(field("labels", gitops.DeliveryLabel)), addons}
}

// installed lists a cluster's add-ons as NAME@NAMESPACE, since a move to another namespace uninstalls one too.
func (c *Cluster) installed() []string {
	var all []string
	for _, r := range c.Addons() {
		all = append(all, r.Addon.Name+"@"+r.Addon.Namespace)
	}
	return sortedSet(all)
}

// namesExcept returns the names of the deployed add-ons, but for those that skip picks by name and namespace.
func (before deployed) namesExcept(skip func(name, namespace string) bool) []string {
	var found []string
	for _, entry := range before.addons {
		if name, namespace, _ := strings.Cut(entry, "@"); !skip(name, namespace) {
			found = append(found, name)
		}
	}
	return found
}

func (c *Cluster) has(matches func(*addon.Addon) bool) bool {
	return slices.ContainsFunc(c.Addons(), func(r *addon.Resolved) bool { return matches(r.Addon) })
}

// guards are a cluster's resource hooks. Only a hook sees what was deployed before.
type guards struct {
	// check also runs in previews. Pulumi deletes nothing after a failure, so its refusal keeps every workload.
	check *pulumi.ResourceHook
	// arm makes Argo CD uninstall the add-ons that are about to be removed, and await sees that through.
	arm, await *pulumi.ResourceHook
}

func beforeUpdate(hooks ...*pulumi.ResourceHook) *pulumi.ResourceHookBinding {
	return &pulumi.ResourceHookBinding{BeforeUpdate: hooks}
}

func (d *deployment) guard(c *Cluster) (hooks guards, err error) {
	hooks.check, err = d.ctx.RegisterResourceHook(c.Key+": check the change", func(args *pulumi.ResourceHookArgs) error {
		return d.checkChange(c, deployedBefore(args))
	}, &pulumi.ResourceHookOptions{OnDryRun: true})
	if err != nil {
		return hooks, err
	}
	if hooks.arm, err = d.onRemoval(c, "uninstall add-ons", fleet.Removal.Arm); err != nil {
		return hooks, err
	}
	hooks.await, err = d.onRemoval(c, "wait for add-ons to go", func(r fleet.Removal, ctx context.Context) error {
		if err := r.Await(ctx); err != nil {
			return err
		}
		return d.deleteRuntimeWebhooks(c, r.Addons)
	})
	return hooks, err
}

// onRemoval returns a hook that runs only when Argo CD is to stop delivering an add-on to the cluster.
func (d *deployment) onRemoval(c *Cluster, title string, run func(fleet.Removal, context.Context) error) (*pulumi.ResourceHook, error) {
	return d.ctx.RegisterResourceHook(c.Key+": "+title, func(args *pulumi.ResourceHookArgs) error {
		before := deployedBefore(args)
		removed := before.namesExcept(func(name, _ string) bool { return c.has(func(a *addon.Addon) bool { return a.Name == name }) })
		if before.delivery != ArgoCD || len(removed) == 0 {
			return nil
		}
		hub, err := d.connect(d.hub.Kubeconfig)
		if err != nil {
			return err
		}
		return run(fleet.Removal{Hub: hub, Stack: d.Name, Cluster: c.Key, Addons: removed}, d.ctx.Context())
	}, nil)
}

func (d *deployment) connect(kubeconfig pulumi.StringOutput) (*kube.Client, error) {
	text, err := pending.Await(d.ctx.Context(), kubeconfig)
	if err != nil {
		return nil, err
	}
	return kube.FromKubeconfig([]byte(text), nil)
}

func (d *deployment) deleteRuntimeWebhooks(c *Cluster, removed []string) error {
	for _, a := range d.catalogue {
		if a.RuntimeWebhooks == "" || !slices.Contains(removed, a.Name) {
			continue
		}
		client, err := d.connect(d.targets[c.Key].Cluster.Kubeconfig)
		if err == nil {
			err = fleet.DeleteWebhooks(d.ctx.Context(), client, a.RuntimeWebhooks)
		}
		if err != nil {
			return fmt.Errorf("delete the webhook configurations labelled %s from %s: %w", a.RuntimeWebhooks, c.Key, err)
		}
	}
	return nil
}

func (s *Stack) checkChange(c *Cluster, before deployed) error {
	refusal := func(key, fix, format string, args ...any) error {
		return errors.New(Problem{
			File: stackfile.Name(s.Name), Key: stackfile.Namespace + "clusters." + key, Message: fmt.Sprintf(format, args...), Fix: fix,
		}.String())
	}
	handedOver := before.namesExcept(func(name, _ string) bool { // these are Helm releases whatever the delivery
		return c.has(func(a *addon.Addon) bool { return a.Name == name && a.HubOnly }) || before.delivery == Flux && name == catalog.Flux.Name
	})
	if before.delivery != c.Delivery && len(handedOver) > 0 {
		return refusal(c.Key+".delivery",
			fmt.Sprintf("set it back to %s. Then either add a cluster with the new delivery and move the workloads there, "+
				"or disable this cluster's add-ons and run up, change the delivery, and enable them again", before.delivery),
			"%s cannot take over what %s installed: %s", c.Delivery, before.delivery, strings.Join(handedOver, ", "))
	}
	unnamed := before.namesExcept(func(name, namespace string) bool {
		return slices.Contains(envvar.List(envvar.RemoveAddons), name) || slices.Contains(c.installed(), name+"@"+namespace)
	})
	if list := strings.Join(unnamed, ","); s.Profile.Production && list != "" {
		return refusal(c.Key, fmt.Sprintf("if that is meant, pass --remove-addon %s, or set %s=%s for plain pulumi", list, envvar.RemoveAddons, list),
			"this would uninstall %s in production", list)
	}
	return nil
}
