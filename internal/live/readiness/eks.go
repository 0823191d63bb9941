package readiness

import (
	"context"
	"fmt"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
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
