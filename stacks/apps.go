package stacks

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// maxSetSize leaves room for the status below etcd's limit of about 1.5 MB.
const maxSetSize = 1 << 20

var chartNameFormat = formats.New(`\w[\w.-]*`, "a chart's name", "web")

var reservedAppNames = []string{"objects", "kube"}

func (l *loader) resolveApps() {
	known := slices.Sorted(maps.Keys(l.Spec.Apps))
	for _, c := range l.Clusters {
		for name := range c.Apps {
			if !slices.Contains(known, name) {
				l.file.At("clusters", c.Key, "apps", name).Refuse(stackfile.Choose(name, known), "is not one of keelson:apps")
			}
		}
	}
	teams := l.teams()
	for _, name := range known {
		spec, at := l.Spec.Apps[name], l.file.At("apps", name)
		if !checkFormat(at, name, nameFormat) {
			continue
		}
		if slices.Contains(reservedAppNames, name) {
			at.Refuse("choose another", "this name is reserved")
		}
		i := slices.IndexFunc(teams, func(t gitops.Team) bool { return t.Name == spec.Team })
		switch {
		case len(teams) == 0:
			at.At("team").Refuse("add the team to keelson:teams, and name it here", "an application belongs to a team, and the stack has none")
		case i < 0:
			oneOf(at.At("team"), spec.Team, slices.Collect(maps.Keys(l.Spec.Teams))...)
		default:
			l.Apps = append(l.Apps, l.resolveApp(name, spec, teams[i]))
		}
	}
	l.checkLock()
	for _, follows := range []bool{false, true} {
		if encoded, _ := tree.JSON(apps.Stack{Apps: l.Apps}.ApplicationSet(follows)); len(encoded) > maxSetSize {
			l.file.At("apps").Refuse("move values into valueFiles, or split the stack", "the applications of all clusters take more than the 1 MiB that one ApplicationSet can hold")
		}
	}
	l.redirectApps()
}

func (l *loader) resolveApp(name string, spec AppSpec, team gitops.Team) *apps.App {
	at := l.file.At("apps", name)
	a := &apps.App{
		Name: name, RenamedFrom: spec.RenamedFrom, Team: team, Type: spec.Type, Namespace: spec.Namespace, Repo: cmp.Or(spec.Repo, l.ownRepo), Chart: spec.Chart,
		Redeploy: spec.Redeploy == "always", RedeployAt: cmp.Or(spec.PodAnnotations, "podAnnotations"),
	}
	l.checkFormerName(a)
	l.checkAppSource(a, spec, at)
	if a.Namespace == "" && len(team.Namespaces) == 1 {
		a.Namespace = team.Namespaces[0]
	}
	if !slices.Contains(team.Namespaces, a.Namespace) && len(team.Namespaces) > 0 {
		at.At("namespace").Refuse(stackfile.Choose(a.Namespace, team.Namespaces), "must be one of team %s's namespaces", team.Name)
	}
	oneOf(at.At("redeploy"), cmp.Or(spec.Redeploy, "onChange"), "onChange", "always")
	checkOptional(at.At("podAnnotations"), spec.PodAnnotations, valuePathFormat)
	if spec.PodAnnotations != "" && a.Type != apps.Helm {
		at.At("podAnnotations").Refuse("remove it", "is for Helm charts")
	}
	if a.Redeploy && a.Type == apps.Directory {
		at.At("redeploy").Refuse("add a kustomization.yaml, and set type: kustomize", "Argo CD cannot change a plain folder's manifests")
	}
	checkLabels(at.At("selector").At, spec.Selector)
	if spec.ServiceAccount != "" && checkFormat(at.At("serviceAccount"), spec.ServiceAccount, formats.ObjectName) && !spec.hasRole() {
		at.At("serviceAccount").Warn("remove it, or add iam or managedPolicies", "only says who gets the application's role, and it has none")
	}
	for _, c := range l.Clusters {
		if l.picks(a, spec, c) {
			p := l.place(a, c)
			p.Role = l.resolveAppRole(a, c)
			a.Placements = append(a.Placements, p)
		}
	}
	if len(a.Placements) == 0 && spec.Enabled == nil {
		at.At("selector").Warn("label one of the team's clusters to match, or set enabled: false", "picks no cluster")
	}
	l.resolveImages(a, spec)
	l.resolvePreviews(a, spec.Previews)
	return a
}

// checkFormerName refuses a renamedFrom under which two applications would be deployed.
func (l *loader) checkFormerName(a *apps.App) {
	at := l.file.At("apps", a.Name, "renamedFrom")
	if a.RenamedFrom == "" || !checkFormat(at, a.RenamedFrom, nameFormat) {
		return
	}
	if slices.Contains(reservedAppNames, a.RenamedFrom) {
		at.Refuse("remove it", "no application can have had this name")
	}
	for name, other := range l.Spec.Apps {
		if name != a.Name && cmp.Or(other.RenamedFrom, name) == a.RenamedFrom {
			at.Refuse("remove "+name+", or give it another name", "the application %s is deployed as %s too", name, a.RenamedFrom)
		}
	}
}

func (l *loader) checkAppSource(a *apps.App, spec AppSpec, at stackfile.Cursor) {
	repoFormat := formats.GitRepo
	if a.Chart != "" {
		repoFormat, a.Repo, a.Type = formats.ChartRepo, strings.TrimSuffix(spec.Repo, "/"), cmp.Or(a.Type, apps.Helm)
		checkFormat(at.At("chart"), a.Chart, chartNameFormat)
		oneOf(at.At("type"), a.Type, apps.Helm)
		if repoFormat.Matches(a.Repo) {
			checkOCIRepo(at.At("repo"), a.Repo, a.Chart)
		}
	} else if a.Type == "" {
		at.At("type").Reject("set it to helm, kustomize or directory", "is required")
	} else {
		oneOf(at.At("type"), a.Type, apps.Helm, apps.Kustomize, apps.Directory)
	}
	if checkFormat(at.At("repo"), a.Repo, repoFormat) && !gitops.AllowsRepo(a.Team.Repos, apps.RepoURL(a.Repo)) {
		at.At("repo").Refuse("add "+apps.RepoURL(a.Repo)+" to keelson:teams."+a.Team.Name+".repos", "the team may not deploy from this repository")
	}
}

// picks reports whether an application goes to a cluster.
func (l *loader) picks(a *apps.App, spec AppSpec, c *Cluster) bool {
	if enabled := c.Apps[a.Name].Enabled; enabled != nil {
		return *enabled && mayDeployTo(l.file.At("clusters", c.Key, "apps", a.Name, "enabled"), a, c)
	}
	picked := (spec.Enabled == nil || *spec.Enabled) && c.Delivery != Flux && slices.Contains(a.Team.Clusters, c.Key) && l.hasLabels(c, spec.Selector)
	if _, overridden := c.Apps[a.Name]; overridden && !picked && (spec.Previews == nil || spec.Previews.Cluster != c.Key) {
		l.file.At("clusters", c.Key, "apps", a.Name).Warn("add enabled: true, or remove it", "has no effect, since the application does not go to this cluster")
	}
	return picked
}

func mayDeployTo(at stackfile.Cursor, a *apps.App, c *Cluster) bool {
	switch {
	case c.Delivery == Flux:
		at.Refuse("deploy it from the cluster's flux.path instead", "Argo CD delivers applications, and %s is Flux's", c.FileKey)
	case !slices.Contains(a.Team.Clusters, c.Key):
		at.Refuse("add "+c.FileKey+" to keelson:teams."+a.Team.Name+".clusters", "the team may not deploy to this cluster")
	default:
		return true
	}
	return false
}

// place lays a cluster's keys over the application's.
func (l *loader) place(a *apps.App, c *Cluster) apps.Placement {
	shared, own, entry := l.Spec.Apps[a.Name], c.Apps[a.Name], l.layersOf(c, "apps").below(a.Name)
	p := apps.Placement{
		Cluster: c.Key, Revision: cmp.Or(own.Revision, shared.Revision), Path: cmp.Or(own.Path, shared.Path),
		ValueFiles: shared.ValueFiles, Values: withFacts(l.Stack, c, entry.below("values"), tree.Merge(shared.Values, own.Values)),
	}
	at := func(key string) stackfile.Cursor {
		if entry[1].At(key).IsSet() {
			return entry[1].At(key)
		}
		return entry[0].At(key)
	}
	if at("valueFiles").Key() == entry[1].At("valueFiles").Key() {
		p.ValueFiles = own.ValueFiles
	}
	if a.Chart != "" {
		checkFormat(at("revision"), p.Revision, formats.Version)
		if p.Path != "" {
			at("path").Refuse("keep either chart or path", "a chart from a chart repository has no path")
		}
	} else {
		if gitops.SameRepo(a.Repo, l.ownRepo) {
			p.Revision = cmp.Or(p.Revision, l.Spec.GitOps.Revision)
		}
		p.Revision = cmp.Or(p.Revision, "main")
		checkFormat(at("revision"), p.Revision, formats.Revision)
		checkFormat(at("path"), p.Path, formats.Folder.As(formats.Folder.What, "deploy/web"))
	}
	if !at("path").Failed() {
		checkItems(at("valueFiles"), p.ValueFiles, formats.ValueFile(p.Path))
	}
	for _, key := range []string{"values", "valueFiles"} {
		if at(key).IsFilled() && (a.Type == apps.Kustomize || a.Type == apps.Directory) {
			at(key).Refuse("remove it, and give each cluster its own path instead", "is for Helm charts")
		}
	}
	return p
}

// labelsOf returns the labels of a cluster's Secret.
func (s *Stack) labelsOf(c *Cluster) addon.Values {
	labels := addon.Values{
		gitops.StackLabel: s.Name, gitops.ClusterLabel: c.Key, gitops.EnvironmentLabel: s.Spec.Environment, gitops.DeliveryLabel: string(c.Delivery),
	}
	for key, value := range c.Labels {
		labels[key] = value
	}
	return labels
}

// redirectApps makes applications follow the project's repository to where the options have moved it, and leaves
// out what they say cannot be reached.
func (l *loader) redirectApps() {
	localOnly := l.options.AppsLocalOnly
	l.Apps = slices.DeleteFunc(l.Apps, func(a *apps.App) bool {
		switch own := a.Chart == "" && gitops.SameRepo(a.Repo, l.ownRepo); {
		case localOnly && (!own || fetchesValues(a)):
			l.leftOut = append(l.leftOut, "application "+a.Name+" is left out, since only the project's own repository can be read here")
			return true
		case own && l.Spec.GitOps.Repo != l.ownRepo:
			a.Repo = l.Spec.GitOps.Repo
		}
		if localOnly && a.Previews != nil && !formats.IsLoopbackURL(a.Previews.API) {
			l.leftOut = append(l.leftOut, "the previews of "+a.Name+" are left out, since only a forge on loopback can be reached here")
			a.Previews = nil
		}
		return false
	})
}

// fetchesValues reports whether one of an application's value files is a URL.
func fetchesValues(a *apps.App) bool {
	fetches := func(p apps.Placement) bool {
		return slices.ContainsFunc(p.ValueFiles, func(file string) bool { return strings.HasPrefix(file, "https://") })
	}
	return slices.ContainsFunc(a.Placements, fetches) || a.Previews != nil && fetches(a.Previews.Placement)
}
