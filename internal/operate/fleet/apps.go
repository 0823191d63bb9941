package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/fluxcd"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const refresh = "argocd.argoproj.io/refresh"

func applicationsOfApps(stack string) kube.Ref {
	return argo.Applications.Labelled(ofStack(stack) + "," + gitops.AppLabel)
}

// AppStatus reads the state of every application on each of its clusters, of those that are leaving, and of previews.
// The manifests in flux.path are among them.
func (f Fleet) AppStatus(ctx context.Context) []Row {
	var sets []argo.ApplicationSet
	var all []argo.Application
	var errs [2]error
	if f.Hub != nil {
		sets, errs[0] = kube.List[argo.ApplicationSet](ctx, f.Hub, argo.ApplicationSets.Labelled(ofStack(f.Stack)))
		all, errs[1] = kube.List[argo.Application](ctx, f.Hub, applicationsOfApps(f.Stack))
	}
	hubErr := errors.Join(kube.IgnoreNotFound(errs[0]), kube.IgnoreNotFound(errs[1])) // Argo CD may not be installed yet.
	looks := map[string]*look{}
	for _, c := range f.Clusters {
		looks[c.Key] = newLook(c.Client)
	}
	others := map[string]argo.Application{}
	for _, a := range all {
		others[a.Metadata.Name] = a
	}
	rows := []Row{}
	for _, app := range f.Apps {
		var set argo.ApplicationSet
		if i := slices.IndexFunc(sets, func(s argo.ApplicationSet) bool { return s.Metadata.Name == apps.SetName(f.Stack, app.Follows()) }); i >= 0 {
			set = sets[i]
		}
		for _, p := range app.Placements {
			name := apps.ApplicationName(f.Stack, p.Cluster, app.InstalledName())
			row := Row{Sync: OutOfSync, Health: Missing, Reason: "not deployed yet"}
			if hubErr != nil {
				row = Row{Sync: Unknown, Health: Unreachable, Reason: "cannot read the hub: " + hubErr.Error()}
			} else if wanted, listed := set.Element(app.InstalledName(), p.Cluster); listed {
				row = f.appRow(set, wanted, others[name])
			}
			row.Cluster, row.App = p.Cluster, app.Name
			if l := looks[p.Cluster]; l != nil {
				row = l.explain(ctx, row, others[name])
			}
			rows = append(rows, row)
			delete(others, name)
		}
	}
	for _, a := range others {
		labels := a.Metadata.Labels
		row := rowOf(a)
		if row.Preview = labels[gitops.PreviewLabel]; row.Preview == "" {
			row.Sync, row.Reason = OutOfSync, "it is no longer in the stack file, and has yet to be removed"
		} else if strings.HasSuffix("/"+a.Spec.Source.Path, "/"+gitops.ChartPath) && row.Reason == "" {
			continue // the preview's namespace, which is in order
		}
		row.Cluster, row.App = labels[gitops.ClusterLabel], labels[gitops.AppLabel]
		rows = append(rows, row)
	}
	for _, s := range sets {
		labels := s.Metadata.Labels
		row := Row{Cluster: labels[gitops.ClusterLabel], App: labels[gitops.AppLabel], Preview: "*", Sync: Unknown, Health: Unknown, Reason: s.Problem()}
		if row.App != "" && row.Reason != "" && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	rows = slices.DeleteFunc(rows, func(r Row) bool { return f.Limited && looks[r.Cluster] == nil })
	for i := range rows {
		rows[i].Delivery = gitops.ByArgoCD
	}
	rows = append(rows, f.eachCluster(func(c Cluster) []Row { return c.fluxPathRows(ctx) })...)
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.String(), b.String()) })
	return rows
}

// appRow trusts an Application only once it is what its ApplicationSet now asks for.
func (f Fleet) appRow(set argo.ApplicationSet, wanted argo.Element, a argo.Application) Row {
	switch spec := a.Spec; {
	case a.Deleting():
		return Row{Sync: OutOfSync, Health: Unknown, Reason: "its Application is being deleted, and will be made again"}
	case spec.Source.Settings != wanted.Source || spec.Destination.Namespace != wanted.Namespace || spec.Project != gitops.TeamProjectName(f.Stack, wanted.Team):
		return Row{Sync: OutOfSync, Health: Unknown, Reason: cmp.Or(set.Problem(), "the ApplicationSet has not written its Application yet")}
	case a.Metadata.Annotations[refresh] != "" && a.Problem() == "" && a.Silence() == "":
		return Row{Sync: Unknown, Health: Unknown, Reason: "reading its repository"}
	}
	return rowOf(a)
}

// RefreshApps has Argo CD and Flux read the applications' repositories now, as a forge's webhook would.
func (f Fleet) RefreshApps(ctx context.Context) (err error) {
	for _, c := range f.Clusters {
		if c.FluxPath != "" && c.Client != nil {
			err = errors.Join(err, kube.IgnoreNotFound(fluxcd.Reconcile(ctx, c.Client, fluxcd.Repository)))
		}
	}
	if len(f.Apps) == 0 {
		return err
	}
	all, unlisted := f.Hub.ListMeta(ctx, applicationsOfApps(f.Stack))
	err = errors.Join(err, unlisted)
	for _, a := range all {
		err = errors.Join(err, kube.IgnoreNotFound(f.Hub.MergePatch(ctx, argo.Applications.Named(a.Name), annotating(refresh, "normal"))))
	}
	return err
}
