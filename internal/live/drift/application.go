package drift

import (
	"context"
	"encoding/json"
	"path"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const applications = "/apis/argoproj.io/v1alpha1/namespaces/" + gitops.Namespace + "/applications"

// staleAfter is five of Argo CD's rounds. An Application that it has not looked at for so long says nothing of today.
const staleAfter = 15 * time.Minute

type application struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec struct {
		Source            json.RawMessage
		Destination       struct{ Namespace string }
		SyncPolicy        struct{ SyncOptions []string }
		IgnoreDifferences []addon.Fields
	}
	Operation *struct{}
	Status    struct {
		ReconciledAt time.Time
		Sync         struct {
			Status, Revision string
			ComparedTo       struct{ Source json.RawMessage }
		}
		Conditions []struct{ Type, Message string }
		Resources  []managed
		History    []synced
	}
}

// managed is one of an Application's objects, with Argo CD's verdict.
type managed struct {
	Group, Version, Kind, Namespace, Name, Status string
	RequiresPruning, Hook                         bool
}

// synced is a source at one revision. The API server always writes a source alike, so its JSON can be compared.
type synced struct {
	Source   json.RawMessage
	Revision string
}

// stub returns enough of the object to find it.
func (m managed) stub() object {
	return object{"apiVersion": path.Join(m.Group, m.Version), "kind": m.Kind, "metadata": object{"name": m.Name, "namespace": m.Namespace}}
}

func (a application) paused() bool { return a.Metadata.Annotations[gitops.PausedAnnotation] == "true" }

// lastSynced returns what Argo CD last synced in full, and whether that is what it compares the cluster with.
func (a application) lastSynced() (last synced, current bool) {
	if n := len(a.Status.History); n > 0 {
		last = a.Status.History[n-1]
	}
	return last, string(last.Source) == string(a.Spec.Source) && last.Revision == a.Status.Sync.Revision
}

// doubt says why Argo CD's verdicts cannot be trusted, if they cannot.
func (a application) doubt() string {
	for _, c := range a.Status.Conditions {
		if strings.HasSuffix(c.Type, "Error") && c.Type != "SyncError" {
			return "Argo CD says: " + c.Message
		}
	}
	switch status := a.Status; {
	case status.Sync.Status != "Synced" && status.Sync.Status != "OutOfSync", string(status.Sync.ComparedTo.Source) != string(a.Spec.Source):
		return "Argo CD has not compared it with its source"
	case time.Since(status.ReconciledAt) > staleAfter:
		return "Argo CD has not looked at it since " + status.ReconciledAt.Format(time.RFC3339) + ": see whether its application controller runs"
	}
	return ""
}

// syncOnce has Argo CD apply some objects as it last synced them. Such a sync prunes nothing, runs no hooks, and does not
// bring in what a pause holds back.
func (a application) syncOnce(ctx context.Context, hub *kube.Client, resources []managed) error {
	var picked []object
	for _, m := range resources {
		picked = append(picked, object{"group": m.Group, "kind": m.Kind, "namespace": m.Namespace, "name": m.Name})
	}
	last, _ := a.lastSynced()
	operation := object{
		"initiatedBy": object{"username": "keelson"},
		"sync":        object{"source": last.Source, "revision": last.Revision, "resources": picked, "syncOptions": a.Spec.SyncPolicy.SyncOptions},
	}
	return retryConflicts(func() error {
		var now struct {
			Metadata  struct{ ResourceVersion string }
			Operation *struct{}
		}
		at := applications + "/" + a.Metadata.Name
		if err := hub.Get(ctx, at, &now); err != nil || now.Operation != nil { // one is under way
			return err
		}
		return hub.MergePatch(ctx, at, object{"metadata": object{"resourceVersion": now.Metadata.ResourceVersion}, "operation": operation})
	})
}
