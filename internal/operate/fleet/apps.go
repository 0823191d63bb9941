package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const refresh = "argocd.argoproj.io/refresh"

type appSet struct {
	Metadata metadata
	Spec     struct {
		Generators []struct {
			List struct{ Elements []element }
		}
	}
	Status struct{ Conditions []condition }
}

// element is what an ApplicationSet wants of one application on one cluster.
type element struct {
	App, Cluster, Team, Namespace string
	Source                        source
}

func (s appSet) problem() string {
	for _, c := range s.Status.Conditions {
		if c.Type == "ErrorOccurred" && c.Status == "True" {
			return c.Message
		}
	}
	return ""
}

func ofApps(stack string) string {
	return selecting(gitops.StackLabel + "=" + stack + "," + gitops.AppLabel)
}

// AppStatus reads the state of every application on each of its clusters, of those that are leaving, and of previews.
func (f Fleet) AppStatus(ctx context.Context) []Row {
	var sets []appSet
	var all []application
	var errs [2]error
	if f.Hub != nil {
		sets, errs[0] = list[appSet](ctx, f.Hub, argoAPI+"/applicationsets"+ofStack(f.Stack))
		all, errs[1] = list[application](ctx, f.Hub, applications+ofApps(f.Stack))
	}
	others := map[string]application{}
	for _, a := range all {
		others[a.Metadata.Name] = a
	}
	rows := []Row{}
	for _, app := range f.Apps {
		i := slices.IndexFunc(sets, func(s appSet) bool { return s.Metadata.Name == apps.SetName(f.Stack, app.Follows()) })
		for _, p := range app.Placements {
			name := apps.ApplicationName(f.Stack, p.Cluster, app.Name)
			row := Row{Sync: OutOfSync, Health: Missing, Reason: "not deployed yet"}
			if err := errors.Join(errs[:]...); err != nil {
				row = Row{Sync: Unknown, Health: Unreachable, Reason: "cannot read the hub: " + err.Error()}
			} else if wanted, listed := elementOf(sets, i, app.Name, p.Cluster); listed {
				row = f.appRow(sets[i], wanted, others[name])
			}
			row.Cluster, row.App = p.Cluster, app.Name
			rows = append(rows, row)
			delete(others, name)
		}
	}
	for _, a := range others {
		labels := a.Metadata.Labels
		row := a.row()
		if row.Preview = labels[gitops.PreviewLabel]; row.Preview == "" {
			row.Sync, row.Reason = OutOfSync, "it is no longer in the stack file, and has yet to be removed"
		} else if a.Spec.Source.Path == gitops.ChartPath && row.Reason == "" {
			continue // the preview's namespace, which is in order
		}
		row.Cluster, row.App = labels[gitops.ClusterLabel], labels[gitops.AppLabel]
		rows = append(rows, row)
	}
	for _, s := range sets {
		labels := s.Metadata.Labels
		row := Row{Cluster: labels[gitops.ClusterLabel], App: labels[gitops.AppLabel], Preview: "*", Sync: Unknown, Health: Unknown, Reason: s.problem()}
		if row.App != "" && row.Reason != "" && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	for i := range rows {
		rows[i].Delivery = ArgoCD
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.String(), b.String()) })
	return rows
}

func elementOf(sets []appSet, i int, app, cluster string) (element, bool) {
	if i >= 0 {
		for _, generator := range sets[i].Spec.Generators {
			for _, e := range generator.List.Elements {
				if e.App == app && e.Cluster == cluster {
					return e, true
				}
			}
		}
	}
	return element{}, false
}

// appRow trusts an Application only once it is what its ApplicationSet now asks for.
func (f Fleet) appRow(set appSet, wanted element, a application) Row {
	switch spec := a.Spec; {
	case a.Metadata.DeletionTimestamp != "":
		return Row{Sync: OutOfSync, Health: Unknown, Reason: "its Application is being deleted, and will be made again"}
	case spec.Source != wanted.Source || spec.Destination.Namespace != wanted.Namespace || spec.Project != gitops.TeamProjectName(f.Stack, wanted.Team):
		return Row{Sync: OutOfSync, Health: Unknown, Reason: cmp.Or(set.problem(), "the ApplicationSet has not written its Application yet")}
	case a.Metadata.Annotations[refresh] != "" && a.problem() == "":
		return Row{Sync: Unknown, Health: Unknown, Reason: "reading its repository"}
	}
	return a.row()
}

// RefreshApps has Argo CD read the applications' repositories now, as a forge's webhook would.
func (f Fleet) RefreshApps(ctx context.Context) error {
	all, err := list[named](ctx, f.Hub, applications+ofApps(f.Stack))
	for _, a := range all {
		if patchErr := f.Hub.MergePatch(ctx, applications+"/"+a.Metadata.Name, patch{"metadata": patch{"annotations": patch{refresh: "normal"}}}); !kube.IsNotFound(patchErr) {
			err = errors.Join(err, patchErr)
		}
	}
	return err
}
