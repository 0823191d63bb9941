package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// refreshInterval spaces the requests to look at an Application again.
const refreshInterval = 5 * time.Second

type patch = map[string]any

func annotating(key, value string) patch {
	return patch{"metadata": patch{"annotations": patch{key: value}}}
}

// Nudger keeps a stuck or failed sync from blocking the change that fixes it.
type Nudger struct {
	Hub   *kube.Client
	Stack string
	// Clusters, if there are any, are the keys of the only clusters whose Applications it touches.
	Clusters []string
	// Wanted holds the names of the children that must not be uninstalled.
	Wanted map[string]bool

	restarted map[string]bool
	refreshed map[string]time.Time
}

// newNudger returns a Nudger that knows the fleet's children.
func (f Fleet) newNudger() *Nudger {
	n := &Nudger{Hub: f.Hub, Stack: f.Stack, Wanted: map[string]bool{}}
	for _, c := range f.Clusters {
		n.Clusters = append(n.Clusters, c.Key)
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
	all, err := kube.List[argo.Application](ctx, n.Hub, argo.Applications.Labelled(ofStack(n.Stack)))
	errs := []error{err}
	for _, a := range all {
		if len(n.Clusters) > 0 && !slices.Contains(n.Clusters, a.Metadata.Labels[gitops.ClusterLabel]) {
			continue
		}
		name, state := a.Metadata.Name, a.Status.OperationState
		unchanged := patch{"resourceVersion": a.Metadata.ResourceVersion}
		var change patch
		paused := a.Paused()
		outdated := state.SyncResult.Source.RepoURL != "" && state.SyncResult.Source.Settings != a.Spec.Source.Settings
		harmless := slices.DeleteFunc(slices.Clone(a.Metadata.Finalizers), func(f string) bool { return strings.HasPrefix(f, cascade) })
		switch {
		case n.Wanted[name] && len(harmless) < len(a.Metadata.Finalizers):
			unchanged["finalizers"] = harmless
			change = patch{"metadata": unchanged}
		case a.Syncing() && (paused && state.Operation.InitiatedBy.Automated || !paused && outdated):
			change = patch{"metadata": unchanged, "status": patch{"operationState": patch{"phase": "Terminating"}}}
		case paused:
			continue
		case a.Failed() && a.Operation == nil && a.Status.Sync.Status == OutOfSync && !n.restarted[name]:
			// Argo CD does not try again a source that it remembers as failed.
			change = patch{"metadata": unchanged, "status": patch{"operationState": nil}}
		case mayBeStale(a) && time.Since(n.refreshed[name]) > refreshInterval:
			change = annotating(refresh, "normal")
			n.refreshed[name] = time.Now()
		default:
			continue
		}
		switch err := n.Hub.MergePatch(ctx, argo.Applications.Named(name), change); {
		case err == nil:
			n.restarted[name] = n.restarted[name] || a.Failed() && change["status"] != nil
		case !kube.IsConflict(err) && !kube.IsNotFound(err):
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
