package readiness

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	clusters "github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/client/awscli"
)

type eksAddon struct {
	condition
	AddonName, AddonVersion string
}

func (c *cluster) eksAddons(ctx context.Context) ([]eksAddon, error) {
	var listed struct{ Addons []string }
	if err := c.ask(ctx, "eks list-addons", awscli.Input{"clusterName": c.spec.Name}, &listed); err != nil {
		return nil, err
	}
	addons := make([]eksAddon, len(listed.Addons))
	var calls errgroup.Group
	for i, name := range listed.Addons {
		calls.Go(func() error {
			return c.ask(ctx, "eks describe-addon", awscli.Input{"clusterName": c.spec.Name, "addonName": name}, &struct{ Addon any }{&addons[i]})
		})
	}
	return addons, calls.Wait()
}

// offered returns the versions of an EKS add-on for a version of Kubernetes, in EKS's order, and its default.
func (c *cluster) offered(ctx context.Context, name string, kubernetes eksversion.Version) (all []string, standard string, err error) {
	var answer struct {
		Addons []struct {
			AddonVersions []struct {
				AddonVersion    string
				Compatibilities []struct{ DefaultVersion bool }
			}
		}
	}
	err = c.ask(ctx, "eks describe-addon-versions", awscli.Input{"addonName": name, "kubernetesVersion": kubernetes.String()}, &answer)
	for _, a := range answer.Addons {
		for _, v := range a.AddonVersions {
			all = append(all, v.AddonVersion)
			if standard == "" || slices.Contains(v.Compatibilities, struct{ DefaultVersion bool }{true}) {
				standard = v.AddonVersion
			}
		}
	}
	return all, standard, err
}

func (c *cluster) checkEKSAddons(ctx context.Context, r *Result) error {
	addons, err := c.eksAddons(ctx)
	if err != nil {
		return err
	}
	installed := map[string]string{}
	for name := range c.spec.EKSAddonSpecs {
		installed[name] = ""
	}
	for _, a := range addons {
		installed[a.AddonName] = a.AddonVersion
	}
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		r.cannot("EKS add-on "+name, c.checkEKSAddon(ctx, r, name, installed[name]))
	}
	return nil
}

func (c *cluster) checkEKSAddon(ctx context.Context, r *Result, name, installed string) error {
	object := "EKS add-on " + name
	spec, listed := c.spec.EKSAddonSpecs[name]
	offered, standard, err := c.offered(ctx, name, c.to)
	switch {
	case err != nil:
		return err
	case len(offered) == 0:
		r.add(Blocker, object, "wait until EKS has one, or remove the add-on", "has no version for %s", c.to)
	case spec.Version != "" && !slices.Contains(offered, spec.Version):
		r.add(Blocker, object, "in eksAddons, pin "+standard+" or remove the pin", "is pinned to %s, which EKS does not offer for %s", spec.Version, c.to)
	case listed, c.spec.Existing == "" && slices.Contains(clusters.AddonNames(), name): // The update takes it to its pin, or to the default.
	case !slices.Contains(offered, installed):
		now, _, err := c.offered(ctx, name, c.running)
		both := slices.DeleteFunc(offered, func(version string) bool { return !slices.Contains(now, version) })
		fix := "update it to " + standard + " right after the control plane"
		if len(both) > 0 {
			fix = "update it to " + both[0] + " first"
		}
		r.add(blockerIf(len(both) > 0), object, fix+", or have Keelson do so by listing it in eksAddons", "runs %s, which EKS does not offer for %s", installed, c.to)
		return err
	}
	return nil
}
