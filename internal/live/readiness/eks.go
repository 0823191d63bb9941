package readiness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	clusters "github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/client/awscli"
)

func (c *cluster) checkVersion(_ context.Context, r *Result) error {
	if c.running >= c.to {
		return nil
	}
	if _, err := eksversion.CheckChange(c.running, c.to); err != nil {
		r.add(Blocker, c.object(), fmt.Sprintf("upgrade it to %s first", c.running+1), "%v", err)
	}
	if c.to > lastRemovals {
		r.add(Warning, c.object(), "upgrade Keelson, or read Kubernetes' deprecation guide", "Keelson knows which APIs are removed only up to %s", lastRemovals)
	}
	if !c.managed() {
		r.add(Warning, c.object(), "upgrade it where it is managed, or set manage: true", "Keelson does not upgrade this cluster")
	}
	return nil
}

type insight struct {
	ID, Name, Category, KubernetesVersion, Recommendation string
	InsightStatus                                         struct{ Status, Reason string }
	Resources                                             []struct {
		ARN, KubernetesResourceURI string
		InsightStatus              struct{ Status string }
	}
	CategorySpecificSummary struct {
		DeprecationDetails []struct {
			Usage       string
			ClientStats []struct{ UserAgent string }
		}
	}
}

func (c *cluster) checkInsights(ctx context.Context, r *Result) error {
	var listed struct{ Insights []insight }
	if err := c.ask(ctx, "eks list-insights", awscli.Input{"clusterName": c.spec.Name}, &listed); err != nil {
		return err
	}
	covered := false
	for _, i := range listed.Insights {
		version, _ := eksversion.Parse(i.KubernetesVersion)
		ofUpgrade := i.Category == "UPGRADE_READINESS"
		covered = covered || ofUpgrade && version == c.to
		if i.InsightStatus.Status == "PASSING" || version > c.to || i.Category == "ROLLBACK_READINESS" {
			continue
		}
		object, status := "insight "+i.Name, Warning
		if ofUpgrade && i.InsightStatus.Status == "ERROR" {
			status = Blocker
		}
		r.cannot(object, c.ask(ctx, "eks describe-insight", awscli.Input{"clusterName": c.spec.Name, "id": i.ID}, &struct{ Insight any }{&i}))
		r.add(status, object, cmp.Or(i.Recommendation, "see the cluster's insights in the EKS console"), "%s: %s%s", i.InsightStatus.Status, i.InsightStatus.Reason, i.culprits())
	}
	if !covered {
		r.add(Warning, c.object(), "check again after `aws eks start-insights-refresh`", "not checked: EKS has no upgrade insights for %s yet", c.to)
	}
	return nil
}

// culprits names the resources and the clients that an insight is about.
func (i insight) culprits() string {
	var found []string
	for _, resource := range i.Resources {
		if resource.InsightStatus.Status != "PASSING" {
			found = append(found, cmp.Or(resource.KubernetesResourceURI, resource.ARN))
		}
	}
	for _, api := range i.CategorySpecificSummary.DeprecationDetails {
		for _, client := range api.ClientStats {
			found = append(found, client.UserAgent+" calls "+api.Usage)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return " (" + strings.Join(found, "; ") + ")"
}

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

func (c *cluster) checkHealth(ctx context.Context, r *Result) error {
	judge := func(object string, of condition, blocks bool) {
		status := blockerIf(blocks)
		for _, issue := range of.Health.Issues {
			r.add(status, object, "mend it, and wait until EKS clears the issue", "%s: %s", issue.Code, issue.Message)
		}
		if of.Status != "ACTIVE" && len(of.Health.Issues) == 0 {
			r.add(status, object, "wait until it is ACTIVE, or see its updates in the EKS console", "is %s", of.Status)
		}
	}
	// Once the control plane is upgraded, the rest of the upgrade may be what mends an add-on.
	first := c.running < c.to
	judge(c.object(), c.plane.condition, true)
	for _, g := range c.groups {
		judge(g.object(), g.condition, first || g.rolls)
	}
	addons, err := c.eksAddons(ctx)
	if err != nil {
		return err
	}
	for _, a := range addons {
		judge("EKS add-on "+a.AddonName, a.condition, first)
	}
	return nil
}

func blockerIf(blocks bool) Status {
	if blocks {
		return Blocker
	}
	return Warning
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
