package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// readHub takes what the stack's objects on the hub have Argo CD deliver. It returns the add-ons that the clusters'
// Secrets list, however they are delivered.
func (in *reading) readHub() (listed map[Identity]bool) {
	templates := gitops.Templates{}
	var secrets []apitype.ResourceV3
	for _, r := range in.live {
		if !strings.HasPrefix(string(r.Type), "kubernetes:") || !own(r, urns.Hub) && !own(r, urns.Membership) && !own(r, urns.Registration) {
			continue
		}
		in.noteHub(in.providers[r.Provider])
		name := tree.Get[string](r.Inputs, "metadata", "name")
		team, isTeams := strings.CutPrefix(name, gitops.TeamProjectName(in.Stack, ""))
		switch kind := r.Inputs["kind"]; {
		case kind == "Secret" && own(r, urns.Registration) && label(r, gitops.ClusterLabel) != "":
			secrets = append(secrets, r)
		case kind == "AppProject" && isTeams:
			in.Things = append(in.Things, Thing{Identity: Identity{Kind: Team, Name: team}, Keeps: true})
		case kind == "ApplicationSet" && gitops.IsSetName(in.Stack, name):
			templates[name] = tree.Get[string](r.Inputs, "spec", "template", "spec", "source", "helm", "values")
		case kind == "ApplicationSet":
			in.Things = append(in.Things, AppsOf(r.Inputs)...)
		}
	}
	listed = map[Identity]bool{}
	for _, secret := range secrets {
		in.readSecret(secret, templates, listed)
	}
	for _, r := range in.live {
		if tree.Get[string](r.Inputs, "metadata", "name") == gitops.RecordName(in.Stack) && r.Inputs["kind"] == "ConfigMap" {
			in.readRecord(r)
		}
	}
	return listed
}

func label(r apitype.ResourceV3, name string) string {
	return tree.Get[string](r.Inputs, "metadata", "labels", name)
}

func annotation(r apitype.ResourceV3, name string) string {
	return tree.Get[string](r.Inputs, "metadata", "annotations", name)
}

func (in *reading) noteHub(provider apitype.ResourceV3) {
	text := tree.Get[string](provider.Inputs, "kubeconfig")
	config := kubeconfig.Parse(text)
	hub := Hub{Name: config.Name, Region: config.Region, Account: accountIn(config.RoleARN), Kubeconfig: text}
	if hub.Name != "" && !slices.ContainsFunc(in.Hubs, hub.is) {
		in.Hubs = append(in.Hubs, hub)
	}
}

// addonsOf returns the add-ons that a cluster's Secret or its record lists.
func addonsOf(key string, r apitype.ResourceV3) (found []Identity) {
	for _, entry := range options.List(annotation(r, gitops.AddonsAnnotation)) {
		name, namespace, _ := strings.Cut(entry, "@")
		found = append(found, Identity{Addon, key, namespace, name})
	}
	return found
}

func (in *reading) readSecret(secret apitype.ResourceV3, templates gitops.Templates, listed map[Identity]bool) {
	key := label(secret, gitops.ClusterLabel)
	in.Environments = append(in.Environments, label(secret, gitops.EnvironmentLabel))
	site, reachable := in.Sites[key]
	if !reachable { // It has been forgotten, with all that was on it.
		return
	}
	site.Delivery = gitops.Delivery(label(secret, gitops.DeliveryLabel))
	set := cmp.Or(templates.SetOf(names.Cluster(in.Stack, key)), gitops.SetName(in.Stack)) // Its Secret may be ahead of its set.
	delivered := gitops.ReadDocuments(templates[set], annotation(secret, gitops.StepsAnnotation))
	for _, identity := range addonsOf(key, secret) {
		listed[identity] = true
		found, byArgoCD := delivered[identity.Name]
		if !byArgoCD {
			continue
		}
		site.Applications = append(site.Applications, found.Applications...)
		in.Things = append(in.Things, Thing{Identity: identity, Delivery: gitops.ByArgoCD, Source: found.Chart, Fixed: found.Chart})
		for id, o := range found.Objects {
			in.Things = append(in.Things, ObjectOf(key, identity.Name, gitops.ByArgoCD, id, tree.Get[addon.Object](o)))
		}
	}
	in.Sites[key] = site
}

// readRecord adds what an update has taken off a cluster's Secret, and has not seen uninstalled.
func (in *reading) readRecord(record apitype.ResourceV3) {
	key := siteOf(in.providers[record.Provider])
	site, reachable := in.Sites[key]
	if !reachable {
		return
	}
	site.Applications = append(site.Applications, options.List(annotation(record, gitops.ApplicationsAnnotation))...)
	for _, identity := range addonsOf(key, record) {
		known := slices.ContainsFunc(in.Things, func(t Thing) bool { return t.Kind == Addon && t.Cluster == key && t.Name == identity.Name })
		if known || in.hasRelease(key, identity.Name) {
			continue
		}
		// With no Secret, the hub has been forgotten, and so has its means to uninstall.
		in.Things = append(in.Things, Thing{Identity: identity, Delivery: gitops.ByArgoCD, Keeps: site.Delivery == ""})
		site.Applications = append(site.Applications, gitops.ChildNames(in.Stack, key, identity.Name)...)
	}
	if site.Delivery == "" {
		site.Delivery = gitops.ByArgoCD
	}
	in.Sites[key] = site
}

func (in *reading) hasRelease(key, name string) bool {
	wanted := urns.ReleaseName(urns.ChartName(key, name))
	return slices.ContainsFunc(in.live, func(r apitype.ResourceV3) bool { return r.Type == urns.HelmRelease && r.URN.Name() == wanted })
}

// AppsOf returns the applications that an ApplicationSet lists, or the previews that it makes namespaces for.
func AppsOf(set addon.Object) (found []Thing) {
	name, preserves := tree.Get[string](set, "metadata", "name"), tree.Get[bool](set, "spec", "syncPolicy", "preserveResourcesOnDeletion")
	if app := tree.Get[string](set, "metadata", "labels", gitops.AppLabel); app != "" && !preserves {
		cluster := tree.Get[string](set, "metadata", "labels", gitops.ClusterLabel)
		return []Thing{{Identity: Identity{Kind: Previews, Cluster: cluster, Name: app}, Delivery: gitops.ByArgoCD}}
	}
	for _, element := range apps.Elements(set) {
		text := func(key string) string { return tree.Get[string](element, key) }
		found = append(found, Thing{
			Identity: Identity{App, text("cluster"), text("namespace"), text("app")}, Owner: text("team"), Delivery: gitops.ByArgoCD,
			Source: SourceOf(tree.Get[addon.Values](element, "source")), Keeps: preserves, Set: name,
		})
	}
	return found
}
