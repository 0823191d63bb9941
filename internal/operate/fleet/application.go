package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// source holds every field of an Application's source that Keelson sets.
type source struct {
	RepoURL, Chart, Path, TargetRevision string
	Helm                                 struct {
		Values string
		// ValuesObject is set only on a hub that an earlier release has deployed.
		ValuesObject gitops.ParentValues
		ValueFiles   verbatim
	}
	Kustomize struct{ Images, CommonAnnotations verbatim }
}

// verbatim keeps a list or a map as its JSON, which can be compared. The API server always writes it alike.
type verbatim string

func (v *verbatim) UnmarshalJSON(encoded []byte) error {
	*v = verbatim(encoded)
	return nil
}

type resource struct {
	Kind, Name, Status string
	Health             struct{ Status, Message string }
}

type application struct {
	Metadata metadata
	Spec     struct {
		Source      source
		Project     string
		Destination struct{ Namespace string }
	}
	Operation *struct{}
	Status    struct {
		Sync struct {
			Status     string
			ComparedTo struct{ Source source }
		}
		Health         struct{ Status string }
		Conditions     []condition
		Resources      []resource
		OperationState struct {
			Phase, Message string
			Operation      struct{ InitiatedBy struct{ Automated bool } }
			SyncResult     struct{ Source source }
		}
	}
}

func (a application) problem() string {
	i := slices.IndexFunc(a.Status.Conditions, func(c condition) bool { return strings.HasSuffix(c.Type, "Error") })
	if i < 0 {
		return ""
	}
	return a.Status.Conditions[i].Message
}

func (a application) syncing() bool { return a.Status.OperationState.Phase == "Running" }

func (a application) failed() bool {
	return a.Status.OperationState.Phase == "Failed" || a.Status.OperationState.Phase == "Error"
}

// row trusts the status only once it is about the present source.
func (a application) row() Row {
	status := a.Status
	row := Row{Version: status.Sync.ComparedTo.Source.TargetRevision, Sync: cmp.Or(status.Sync.Status, Unknown), Health: cmp.Or(status.Health.Status, Unknown)}
	switch {
	case a.Metadata.DeletionTimestamp != "":
		row.Sync, row.Reason = OutOfSync, "its Application is being deleted, which up calls off"
	case a.Metadata.Annotations[gitops.PausedAnnotation] == "true":
		row.Sync = Paused
	case a.problem() != "":
		row.Sync, row.Reason = Unknown, a.problem()
	case status.Sync.ComparedTo.Source != a.Spec.Source:
		row.Sync, row.Reason = OutOfSync, "not compared to its new source yet"
	case a.Operation != nil || a.syncing() || a.failed() && row.Sync != Synced:
		row.Sync, row.Reason = OutOfSync, cmp.Or(status.OperationState.Message, "syncing")
	case row.Sync != Synced:
		row.Reason = a.firstOf(func(r resource) bool { return r.Status == OutOfSync }, "differs")
	case row.Health != Healthy:
		row.Reason = a.firstOf(func(r resource) bool { return r.Health.Status != "" && r.Health.Status != Healthy }, "is not ready")
	}
	return row
}

// firstOf names the first resource that is wrong in some way, with Argo CD's words on its health.
func (a application) firstOf(wrong func(resource) bool, way string) string {
	i := slices.IndexFunc(a.Status.Resources, wrong)
	if i < 0 {
		return "a resource " + way
	}
	r := a.Status.Resources[i]
	return strings.TrimSuffix(r.Kind+"/"+r.Name+" "+way+": "+r.Health.Message, ": ")
}

// mayBeStale reports whether Argo CD might say better of the Application if it looked again. It does not when a CRD
// changes, so one that it saw just before it was established holds up its wave until the next round, minutes later.
func (a application) mayBeStale() bool {
	return a.problem() != "" || slices.ContainsFunc(a.Status.Resources, func(r resource) bool {
		return r.Kind == "CustomResourceDefinition" && (r.Status == OutOfSync && a.Operation == nil || r.Health.Status == Progressing)
	})
}
