package stacks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/argocd"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/hooks"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// declareFleet registers every cluster in the hub, and has Argo CD deliver to those that ask for it.
//
// An ApplicationSet and its clusters' Secrets do not wait for each other: the chart holds a cluster still until both are in.
func (d *deployment) declareFleet() error {
	fleet := d.gitOpsFleet()
	d.sets, d.documents = fleet.Sets(), fleet.Documents()
	projects, sets, err := d.declareApplicationSets(fleet)
	if err != nil {
		return err
	}
	logins, err := d.declareArgoLogins(fleet)
	if err != nil {
		return err
	}
	for _, c := range d.Clusters {
		if err := d.register(c, slices.Concat(projects, logins), sets[d.sets[c.Key]]); err != nil {
			return err
		}
	}
	return d.declareTeams(fleet)
}

func (s *Stack) gitOpsFleet() gitops.Fleet {
	source := s.Spec.GitOps
	fleet := gitops.Fleet{Stack: s.Name, Repo: source.Repo, Revision: source.Revision, Folder: source.Path, Shared: s.shared, Clusters: map[string]*addon.Set{}, Rings: map[string]int{}}
	for _, c := range s.Clusters {
		if c.Delivery == ArgoCD {
			fleet.Clusters[c.Key], fleet.Rings[c.Key] = c.GitOps, s.rollout.RingOf(c.Key)
		}
	}
	return fleet
}

// annotations returns those of a cluster's Secret in Argo CD. steps is its document as JSON, or an input that yields it.
func (c *Cluster) annotations(steps any) addon.Values {
	return addon.Values{gitops.AddonsAnnotation: strings.Join(c.installed(), ","), gitops.StepsAnnotation: steps}
}

// declareApplicationSets returns the sets by their names on the hub, and the projects that their Applications belong to.
func (d *deployment) declareApplicationSets(fleet gitops.Fleet) (projects []pulumi.Resource, sets map[string]pulumi.Resource, err error) {
	if len(fleet.Clusters) == 0 {
		return nil, nil, nil
	}
	for _, o := range fleet.Projects() {
		project, err := d.hub.Apply(d.ctx, addon.ObjectID(o), o)
		if err != nil {
			return nil, nil, err
		}
		projects = append(projects, project)
	}
	sets = map[string]pulumi.Resource{}
	for _, part := range fleet.Parts() {
		if sets[part.Name], err = d.declareApplicationSet(part, projects); err != nil {
			return nil, nil, fmt.Errorf("declare the ApplicationSet %s: %w", part.Name, err)
		}
	}
	return projects, sets, nil
}

func (d *deployment) declareApplicationSet(part gitops.Part, projects []pulumi.Resource) (pulumi.Resource, error) {
	parents := fleet.Parents{Stack: d.Name, Sets: d.sets}
	if len(d.options.Clusters) > 0 { // Such a run moves no cluster to another ring.
		parents.Sets = nil
	}
	moves, err := hooks.MoveParents(d.ctx, part.Name, parents, d.hub.Kubeconfig)
	if err != nil {
		return nil, err
	}
	turn := d.rings.Turn(part.Ring, slices.Collect(maps.Keys(part.Clusters))...)
	values := d.late.Encode(part.SharedWith(d.documents), gitops.ValuesTemplate)
	set, err := d.hub.Apply(d.ctx, strings.TrimPrefix(part.Name, d.Name+"."), part.ApplicationSet(values),
		pulumi.DependsOn(projects), pulumi.ResourceHooks(moves), turn.Hold())
	turn.Add(set)
	return set, err
}

func (d *deployment) register(c *Cluster, after []pulumi.Resource, set pulumi.Resource) error {
	target, turn := d.targets[c.Key], d.turnOfAddons(c, d.rollout.RingOf(c.Key))
	installed := addon.Values{gitops.AddonsAnnotation: strings.Join(c.installed(), ",")}
	annotations := installed
	if c.Delivery == ArgoCD {
		annotations = c.annotations(target.Late.Encode(d.documents[c.Key], tree.JSON))
	}
	leaving := hooks.Leaving{Applications: d.ledger.Uninstalls(c.Key), Spared: d.ledger.GivenUp(c.Key), Releases: d.ledger.DeletedReleases(c.Key)}
	arm, await, err := d.hooksOf(c).Uninstall(d.ctx, leaving, d.deployedFromCatalogue(c))
	if err != nil {
		return err
	}
	registration, err := argocd.Register(d.ctx, urns.RegistrationName(c.Key), argocd.RegistrationArgs{
		Hub: d.hub, Cluster: target.Cluster, Stack: d.Name, Key: c.Key, Labels: d.labelsOf(c), Annotations: annotations,
		After: slices.Concat(after, d.prepared[c.Key]), Hooks: d.handingOver(arm),
	}, d.providers, turn.Hold())
	if err != nil {
		return err
	}
	turn.Add(registration.Secret)
	d.delivered[c.Key] = append(d.delivered[c.Key], registration.Secret)
	if c.Delivery != ArgoCD {
		return nil
	}
	// This record is written only once removed add-ons are gone. So a failed removal keeps their IAM roles, which their
	// controllers may need until then, and the next update waits again.
	record, err := target.Apply(d.ctx, "argocd", addon.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": addon.Values{
		"name": gitops.RecordName(d.Name), "namespace": "kube-system",
		"annotations": tree.Merge(installed, addon.Values{gitops.ApplicationsAnnotation: strings.Join(d.childrenOf(c), ",")}),
		"labels":      addon.Values{gitops.DeliveryLabel: string(c.Delivery)},
	}}, pulumi.DependsOn([]pulumi.Resource{registration.Secret, set}), pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeUpdate: []*pulumi.ResourceHook{await}}))
	d.delivered[c.Key] = append(d.delivered[c.Key], record)
	turn.Add(record)
	return err
}

// deployedFromCatalogue returns the program's add-ons, and again under its release's name each that has another on a cluster.
func (d *deployment) deployedFromCatalogue(c *Cluster) []*addon.Addon {
	all := slices.Clone(d.catalogue)
	for _, lost := range d.ledger.Losses {
		for _, a := range d.catalogue {
			if lost.Kind == ledger.Addon && lost.Cluster == c.Key && lost.Chart() == a.Chart.Name && lost.Name != a.InstalledName() {
				renamed := *a
				renamed.RenamedFrom = lost.Name
				all = append(all, &renamed)
			}
		}
	}
	return all
}

// declareTeams gives each team its project, its namespaces, and its quota and rights in them.
func (d *deployment) declareTeams(fleet gitops.Fleet) error {
	d.teamProjects, d.teamBindings = map[string]pulumi.Resource{}, map[teamNamespace]pulumi.Resource{}
	namespaces := map[[2]string]pulumi.Resource{}
	namespace := func(key, name string) (_ pulumi.Resource, err error) {
		if at := [2]string{key, name}; namespaces[at] == nil {
			namespaces[at], err = d.targets[key].Namespace(d.ctx, name)
		}
		return namespaces[[2]string{key, name}], err
	}
	for _, name := range d.applicationNamespaces() {
		if _, err := namespace(d.Spec.Hub.Cluster, name); err != nil {
			return err
		}
	}
	for _, team := range d.teams() {
		project, err := d.hub.Apply(d.ctx, "team/"+team.Name, fleet.TeamProject(team))
		if err != nil {
			return err
		}
		d.teamProjects[team.Name] = project
		for _, key := range team.Clusters {
			for _, name := range team.Namespaces {
				created, err := namespace(key, name)
				if err != nil {
					return err
				}
				// The binding comes last, so that a new team has no rights before its quota holds.
				last := created
				for _, o := range append(d.Spec.Teams[team.Name].quotaObjects(team.ServiceAccount(), name), team.Binding(name)) {
					if last, err = d.targets[key].Apply(d.ctx, "teams", o, pulumi.DependsOn([]pulumi.Resource{last})); err != nil {
						return err
					}
				}
				d.teamBindings[teamNamespace{team.Name, key, name}] = last
			}
		}
	}
	return nil
}

func (d *deployment) hooksOf(c *Cluster) hooks.Cluster {
	return hooks.Cluster{
		Stack: d.Name, Key: c.Key, Delivery: c.Delivery, Helm: c.Helm, GitOps: c.GitOps, Set: d.sets[c.Key],
		Kubeconfig: d.targets[c.Key].Cluster.Kubeconfig, HubKubeconfig: d.hub.Kubeconfig,
	}
}
