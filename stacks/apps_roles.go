package stacks

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/keelson-platform/keelson/components/podidentity"
	"github.com/keelson-platform/keelson/internal/base/eksaddon"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// appRoles starts the keys of applications' roles among those of a cluster's add-ons.
const appRoles = "apps/"

func (a AppSpec) hasRole() bool { return len(a.IAM)+len(a.ManagedPolicies) > 0 }

// resolveAppRole returns nil for an application without rights in AWS.
func (l *loader) resolveAppRole(a *apps.App, c *Cluster) *apps.Role {
	spec, at := l.Spec.Apps[a.Name], l.file.At("apps", a.Name)
	if !spec.hasRole() {
		return nil
	}
	role := &apps.Role{
		ServiceAccount:  cmp.Or(spec.ServiceAccount, a.InstalledName()),
		Statements:      withFacts(l.Stack, c, layers{at.At("iam")}, spec.IAM),
		ManagedPolicies: withFacts(l.Stack, c, layers{at.At("managedPolicies")}, spec.ManagedPolicies),
	}
	l.checkStatements(at.At("iam"), role.Statements)
	l.checkManagedPolicies(at.At("managedPolicies"), role.ManagedPolicies)
	for name, profile := range c.Fargate {
		for i, selector := range profile.Selectors {
			checkCatch(l.file.At("clusters", c.Key, "fargate", name, "selectors").Index(i), selector, []nodeBound{{a.InstalledName(), a.Namespace, "Pod Identity"}})
		}
	}
	return role
}

// roleOn returns nil if an application does not go to the cluster, or has no role.
func roleOn(a *apps.App, c *Cluster) *apps.Role {
	if i := slices.IndexFunc(a.Placements, func(p apps.Placement) bool { return p.Cluster == c.Key }); i >= 0 {
		return a.Placements[i].Role
	}
	return nil
}

// checkServiceAccounts refuses a second role for a service account, which EKS would do only halfway through an update.
func (l *loader) checkServiceAccounts() {
	for _, c := range l.Clusters {
		holders := map[string]string{}
		claim := func(at stackfile.Cursor, holder, namespace string, accounts ...string) {
			for _, account := range accounts {
				id := namespace + "/" + account
				if first, taken := holders[id]; taken {
					at.Refuse("give each a service account of its own, or all the rights to one of them",
						"%s gives the service account %s a role too, and EKS allows only one", first, id)
					continue
				}
				holders[id] = holder
			}
		}
		for _, name := range slices.Sorted(maps.Keys(c.EKSAddonSpecs)) {
			a, known := c.EKSAddonSpecs[name], eksaddon.Of(name)
			if len(a.ServiceAccounts) == 0 {
				a.ServiceAccounts = known.ServiceAccounts
			}
			if len(a.Policies)+len(a.Statements) > 0 && chartFor(c, name) == nil { // checkEKSAddons refuses the others
				claim(l.layersOf(c, "eksAddons").at(name), "the EKS add-on "+name, cmp.Or(a.Namespace, known.Namespace), a.ServiceAccounts...)
			}
		}
		for _, r := range c.Addons() {
			for _, role := range r.Roles {
				claim(l.layersOf(c, "addons").at(r.Addon.Name), "the add-on "+r.Addon.Name, r.Addon.Namespace, role.ServiceAccounts...)
			}
		}
		for _, a := range l.Apps {
			if role := roleOn(a, c); role != nil {
				claim(l.file.At("apps", a.Name, "serviceAccount"), "the application "+a.Name, a.Namespace, role.ServiceAccount)
			}
		}
	}
}

// declareAppRoles names each role after its service account, and not its application. EKS allows an account one association,
// so a role that is named otherwise could not pass to another application. And when an application takes another account,
// its old pods keep their role until the new one is in place.
func (d *deployment) declareAppRoles() error {
	for _, a := range d.Apps {
		for _, p := range a.Placements {
			if p.Role == nil {
				continue
			}
			target, account := d.targets[p.Cluster], p.Role.ServiceAccount
			args := podidentity.Args{
				RoleName:   names.Role(names.Cluster(d.Name, p.Cluster), "app", a.Namespace, account),
				ClusterARN: target.Cluster.ARN, ClusterName: target.Cluster.Name, Namespace: a.Namespace, ServiceAccounts: []string{account},
				ManagedPolicyARNs: p.Role.ManagedPolicies,
			}
			var err error
			if args.Policy, err = target.Policy(p.Role.Statements); err != nil {
				return fmt.Errorf("application %s: %w", a.Name, err)
			}
			name, inTurn := path.Join(p.Cluster, appRoles, a.Namespace, account), d.turnOfNodes(d.Cluster(p.Cluster)).Hold()
			if target.Roles[appRoles+a.Name], err = podidentity.New(d.ctx, name, args, target.AWS, inTurn); err != nil {
				return fmt.Errorf("declare the role of application %s: %w", a.Name, err)
			}
		}
	}
	return nil
}
