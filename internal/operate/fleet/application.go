package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/argo"
)

// rowOf trusts the status only once it is about the present source.
func rowOf(a argo.Application) Row {
	status := a.Status
	row := Row{Version: status.Sync.ComparedTo.Source.TargetRevision, Sync: cmp.Or(status.Sync.Status, Unknown), Health: cmp.Or(status.Health.Status, Unknown)}
	switch {
	case a.Deleting():
		row.Sync, row.Reason = OutOfSync, "its Application is being deleted, which up calls off"
	case a.Paused():
		row.Sync = Paused
	case a.Problem() != "":
		row.Sync, row.Reason = Unknown, a.Problem()
	case status.Sync.ComparedTo.Source.Settings != a.Spec.Source.Settings:
		row.Sync, row.Reason = OutOfSync, "not compared to its new source yet"
	case a.Operation != nil || a.Syncing() || a.Failed() && row.Sync != Synced:
		row.Sync, row.Reason = OutOfSync, cmp.Or(status.OperationState.Message, "syncing")
	case row.Sync != Synced:
		row.Reason = firstOf(a, func(r argo.Resource) bool { return r.Status == OutOfSync }, "differs")
	case row.Health != Healthy:
		row.Reason = firstOf(a, func(r argo.Resource) bool { return r.Health.Status != "" && r.Health.Status != Healthy }, "is not ready")
	}
	return row
}

// firstOf names the first resource that is wrong in some way, with Argo CD's words on its health.
func firstOf(a argo.Application, wrong func(argo.Resource) bool, way string) string {
	i := slices.IndexFunc(a.Status.Resources, wrong)
	if i < 0 {
		return "a resource " + way
	}
	r := a.Status.Resources[i]
	return strings.TrimSuffix(r.Kind+"/"+r.Name+" "+way+": "+r.Health.Message, ": ")
}

// mayBeStale reports whether Argo CD might say better of the Application if it looked again. It does not when a CRD
// changes, so one that it saw just before it was established holds up its wave until the next round, minutes later.
func mayBeStale(a argo.Application) bool {
	return a.Problem() != "" || slices.ContainsFunc(a.Status.Resources, func(r argo.Resource) bool {
		return r.Kind == "CustomResourceDefinition" && (r.Status == OutOfSync && a.Operation == nil || r.Health.Status == Progressing)
	})
}
