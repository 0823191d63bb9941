package stacks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"

	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/stackstate"
	"github.com/keelson-platform/keelson/internal/declare/takeover"
)

// readManaged finds what runs on a managed cluster, and refuses what EKS would refuse halfway through an update.
func (d *deployment) readManaged(c *Cluster, plane *eks.LookupClusterResult) error {
	if other := plane.Tags[stackTag]; other != "" {
		d.file.At("clusters", c.Key, "manage").Refuse("remove it; or, once that stack has forgotten the cluster, remove the cluster's tag "+stackTag,
			"the stack %s created %s, and manages it", other, c.Name)
		return nil
	}
	d.checkVersionChange(c, plane.Version)
	d.zonalShifts[c.Key] = hasZonalShift(plane)
	running := &takeover.Cluster{Key: c.Key, Provider: d.untagged, Plane: plane, Deployed: d.ledger.Before.Managed(c.Key)}
	running.Upgrading = cmp.Or(running.Deployed.Version, plane.Version) != c.Version || plane.Version != c.Version
	listed := takeover.Listed{Groups: c.existingGroups(), Addons: slices.Collect(maps.Keys(c.EKSAddonSpecs)), Entries: d.policiesOn(c)}
	if err := running.Read(d.ctx, d.Spec.Region, listed); err != nil {
		return err
	}
	d.running[c.Key] = running
	d.checkFresh(c, running)
	if err := d.checkKeptGroups(c, running, listed.Entries); err != nil {
		return err
	}
	for key, group := range c.NodeGroups {
		if group.Existing != "" {
			d.checkRunningGroup(c, key, running)
		} else {
			d.checkAddedGroup(c, key, running)
		}
	}
	d.checkLaggingGroups(c, running.AllGroups)
	for name, found := range running.Addons {
		if a := c.EKSAddonSpecs[name]; len(a.Policies)+len(a.Statements) > 0 && len(found.PodIdentityAssociations) > 0 {
			d.file.At("clusters", c.Key, "eksAddons", name).Refuse("remove policies and statements", "has a Pod Identity role already, which it keeps")
		}
	}
	if running.Upgrading || running.Deployed.Version == "" {
		return d.listOtherGroups(c, running)
	}
	return nil
}

// policiesOn returns the namespaces of every access policy that the file gives on a cluster, by principal and policy.
func (d *deployment) policiesOn(c *Cluster) map[string]map[string][]string {
	entries := map[string]map[string][]string{}
	for policy, principals := range map[cluster.Policy][]string{
		cluster.AdminPolicy: d.admins(), cluster.ViewPolicy: d.Spec.Access.Viewers, cluster.ReadAllPolicy: d.previewers(),
	} {
		for _, arn := range principals {
			entries[arn] = map[string][]string{string(policy): nil}
		}
	}
	for arn, p := range c.Access {
		entries[arn] = map[string][]string{}
		for policy, scope := range p.Policies {
			entries[arn][policy] = scope.Namespaces
		}
	}
	return entries
}

func (d *deployment) checkRunningGroup(c *Cluster, key string, running *takeover.Cluster) {
	at, group, found := d.file.At("clusters", c.Key, "nodeGroups", key), c.NodeGroups[key], running.Groups[key]
	if found == nil {
		at.At("existing").Refuse("correct the name, or remove the group", "%s has no managed node group %s, only [%s]",
			c.Name, group.Existing, strings.Join(running.AllGroups, ", "))
		return
	}
	plane, _ := eksversion.Parse(c.Version)
	has, _ := eksversion.Parse(found.Version)
	wanted, _ := eksversion.Parse(cmp.Or(group.Version, c.Version))
	const replace = "add a new group, and move the pods there"
	switch custom := found.AmiType == "CUSTOM"; {
	case custom && group.Version+group.Image != "":
		at.Refuse("remove version and image", "%s has an image of its own in its launch template, which Keelson does not change", group.Existing)
	case custom && !plane.Serves(has):
		at.Refuse("first give its launch template a newer image, or "+replace, "%s has an image of its own for %s, which cannot join a control plane of %s", group.Existing, has, plane)
	case strings.HasPrefix(found.AmiType, "AL2_") && wanted > eksversion.LastAL2:
		at.Refuse(fmt.Sprintf("hold it back with version: %q; then %s", has, replace), "%s runs Amazon Linux 2, which has no image for %s", group.Existing, wanted)
	}
}

// checkAddedGroup recognises a group that Keelson has added, and let go since.
func (d *deployment) checkAddedGroup(c *Cluster, key string, running *takeover.Cluster) {
	_, deployed := running.Deployed.Imported[stackstate.Part{Type: urns.NodeGroup, Name: c.Key + "/" + key}]
	for _, name := range running.AllGroups {
		if !deployed && (name == key || strings.HasPrefix(name, names.NodeGroupPrefix(key)+"_")) && !slices.Contains(slices.Collect(maps.Values(c.existingGroups())), name) {
			d.file.At("clusters", c.Key, "nodeGroups", key).Refuse("to take that over, write only existing: "+name+"; else choose another key",
				"is a new group, and %s has a group %s already", c.Name, name)
		}
	}
}

// listOtherGroups names the nodes that Keelson does not upgrade, when it takes a cluster on and when it upgrades it.
func (d *deployment) listOtherGroups(c *Cluster, running *takeover.Cluster) error {
	others, err := running.SelfManaged(d.ctx.Context(), d.Spec.Region)
	if err != nil {
		return err
	}
	for i := range others {
		others[i] += " (self-managed)"
	}
	for _, name := range running.AllGroups {
		listed := false
		for key, group := range c.NodeGroups {
			listed = listed || group.Existing == name || group.Existing == "" && strings.HasPrefix(name, names.NodeGroupPrefix(key))
		}
		if !listed {
			others = append(others, name)
		}
	}
	if len(others) == 0 {
		return nil
	}
	return d.ctx.Log.Warn(fmt.Sprintf("Keelson neither changes nor upgrades these node groups of %s: %s", c.Name, strings.Join(others, ", ")), nil)
}
