package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// refreshInterval spaces the requests to look at an Application again.
const refreshInterval = 5 * time.Second

type patch = map[string]any

// Nudger keeps a stuck or failed sync from blocking the change that fixes it.
type Nudger struct {
	Hub   *kube.Client
	Stack string
	// Wanted holds the names of the children that must not be uninstalled.
	Wanted map[string]bool

	restarted map[string]bool
	refreshed map[string]time.Time
}

// NewNudger returns a Nudger that knows the fleet's children.
func (f Fleet) NewNudger() *Nudger {
	n := &Nudger{Hub: f.Hub, Stack: f.Stack, Wanted: map[string]bool{}}
	for _, c := range f.Clusters {
		for _, step := range c.GitOps.Steps {
			n.Wanted[gitops.ChildName(f.Stack, c.Key, step)] = true
		}
	}
	return n
}

// Nudge ends the syncs that are outdated or paused, starts each failed one again, once, refreshes what may be stale, and
// calls off the uninstalling of a wanted add-on.
func (n *Nudger) Nudge(ctx context.Context) error {
	if n.restarted == nil {
		n.restarted, n.refreshed = map[string]bool{}, map[string]time.Time{}
	}
	all, err := list[application](ctx, n.Hub, applications+ofStack(n.Stack))
	errs := []error{err}
	for _, a := range all {
		name, state := a.Metadata.Name, a.Status.OperationState
		unchanged := patch{"resourceVersion": a.Metadata.ResourceVersion}
		var change patch
		paused := a.Metadata.Annotations[gitops.PausedAnnotation] == "true"
		outdated := state.SyncResult.Source.RepoURL != "" && state.SyncResult.Source != a.Spec.Source
		harmless := slices.DeleteFunc(slices.Clone(a.Metadata.Finalizers), func(f string) bool { return strings.HasPrefix(f, cascade) })
		switch {
		case n.Wanted[name] && len(harmless) < len(a.Metadata.Finalizers):
			unchanged["finalizers"] = harmless
			change = patch{"metadata": unchanged}
		case a.syncing() && (paused && state.Operation.InitiatedBy.Automated || !paused && outdated):
			change = patch{"metadata": unchanged, "status": patch{"operationState": patch{"phase": "Terminating"}}}
		case paused:
			continue
		case a.failed() && a.Operation == nil && a.Status.Sync.Status == OutOfSync && !n.restarted[name]:
			// Argo CD does not try again a source that it remembers as failed.
			change = patch{"metadata": unchanged, "status": patch{"operationState": nil}}
		case a.mayBeStale() && time.Since(n.refreshed[name]) > refreshInterval:
			change = patch{"metadata": patch{"annotations": patch{refresh: "normal"}}}
			n.refreshed[name] = time.Now()
		default:
			continue
		}
		switch err := n.Hub.MergePatch(ctx, applications+"/"+name, change); {
		case err == nil:
			n.restarted[name] = n.restarted[name] || a.failed() && change["status"] != nil
		case !kube.IsConflict(err) && !kube.IsNotFound(err):
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
