package fleet

import (
	"context"
	"slices"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

func ofStack(stack string) string { return gitops.StackLabel + "=" + stack }

// hubState is what the hub holds of one stack.
type hubState struct {
	stack string
	err   error
	// installed is false while there is no hub, or it does not serve Argo CD's kinds.
	installed bool
	// sets are those of the add-ons, and documents holds each Secret's part of their source, by the cluster's key.
	sets         []argo.ApplicationSet
	documents    map[string]string
	applications map[string]argo.Application
}

func (f Fleet) readHub(ctx context.Context) hubState {
	h := hubState{stack: f.Stack, documents: map[string]string{}, applications: map[string]argo.Application{}}
	if f.Hub != nil && slices.ContainsFunc(f.Clusters, func(c Cluster) bool { return c.Delivery == gitops.ByArgoCD }) {
		h.err = h.read(ctx, f.Hub)
	}
	return h
}

func (h *hubState) read(ctx context.Context, hub *kube.Client) error {
	sets, err := kube.List[argo.ApplicationSet](ctx, hub, argo.ApplicationSets.Labelled(ofStack(h.stack)))
	if kube.IgnoreNotFound(err) != nil {
		return err
	}
	h.sets = slices.DeleteFunc(sets, func(s argo.ApplicationSet) bool { return !gitops.IsSetName(h.stack, s.Metadata.Name) })
	all, err := kube.List[argo.Application](ctx, hub, argo.Applications.Labelled(ofStack(h.stack)))
	if err != nil {
		return kube.IgnoreNotFound(err)
	}
	h.installed = true
	for _, a := range all {
		h.applications[a.Metadata.Name] = a
	}
	registered, err := hub.ListMeta(ctx, argo.Secrets.Labelled(ofStack(h.stack)))
	if kube.IsForbidden(err) { // a member's view role reads no Secrets, and takes the parents' word for them
		for _, a := range all {
			if key := a.Metadata.Labels[gitops.ClusterLabel]; a.Metadata.Name == gitops.ParentName(h.stack, key) {
				h.documents[key] = gitops.DecodeValues(a.Spec.Source.Helm.Values).Cluster
			}
		}
		return nil
	}
	for _, secret := range registered {
		h.documents[secret.Labels[gitops.ClusterLabel]] = secret.Annotations[gitops.StepsAnnotation]
	}
	return err
}

// parentSource returns the source that an ApplicationSet gives a cluster's parent, and the zero value if none does. Of
// two that select a cluster which is changing its ring, the one that controls its parent counts.
func (h hubState) parentSource(key string) (wanted argo.Settings, err error) {
	controller := controllerOf(h.applications[gitops.ParentName(h.stack, key)].Metadata)
	for _, set := range h.sets {
		if set.Selects(key) && (wanted.RepoURL == "" || set.Metadata.Name == controller) {
			wanted = set.Spec.Template.Spec.Source
		}
	}
	wanted.Helm.Values, err = gitops.FillValues(wanted.Helm.Values, names.Cluster(h.stack, key), h.documents[key])
	return wanted, err
}

// rows reports on a cluster's children. A child is up to date only if its parent is, and does not say otherwise.
func (h hubState) rows(ctx context.Context, c Cluster, l *look) []Row {
	whole := Row{Cluster: c.Key, Delivery: gitops.ByArgoCD, Sync: OutOfSync, Health: Unknown}
	parent, generated := h.applications[gitops.ParentName(h.stack, c.Key)]
	wanted, err := h.parentSource(c.Key)
	switch {
	case h.err != nil:
		whole.Sync, whole.Health, whole.Reason = Unknown, Unreachable, "cannot read the hub: "+h.err.Error()
	case !h.installed:
		whole.Health, whole.Reason = Missing, "Argo CD is not installed on the hub"
	case parent.Silence() != "":
		whole.Sync, whole.Reason = Unknown, parent.Silence()
	case h.documents[c.Key] == "":
		whole.Reason = "the hub has no Secret for this cluster, or it has lost its labels"
	case len(h.sets) == 0:
		whole.Reason = "the hub has no ApplicationSet for this stack"
	case wanted.RepoURL == "":
		whole.Reason = "the ApplicationSet of its ring does not list it yet"
	case err != nil:
		whole.Reason = "the ApplicationSet is not as Keelson writes it: " + err.Error()
	case !generated || parent.Spec.Source.Settings != wanted:
		whole.Reason = "the ApplicationSet has not written this cluster's Application yet"
	case parent.Problem() != "" || parent.Status.Sync.ComparedTo.Source.Settings != wanted:
		whole.Reason = rowOf(parent).Reason
	}
	if whole.Reason != "" {
		return []Row{whole}
	}
	rows := c.perAddon(func(step *addon.Step) Row {
		name := gitops.ChildName(h.stack, c.Key, step)
		return l.explain(ctx, h.childRow(parent, name), h.applications[name])
	})
	if state := rowOf(parent); state.Sync != Synced && !slices.ContainsFunc(rows, func(r Row) bool { return !r.Fine() }) {
		whole.Health, whole.Reason = state.Health, state.Reason // such as an add-on that is being removed
		rows = append(rows, whole)
	}
	return rows
}

func (h hubState) childRow(parent argo.Application, name string) Row {
	const held = "waiting for an earlier wave"
	child, exists := h.applications[name]
	if !exists {
		return Row{Sync: OutOfSync, Health: Missing, Reason: held}
	}
	row := rowOf(child)
	for _, r := range parent.Status.Resources {
		if r.Name == name && r.Status != Synced && row.Fine() {
			row.Sync, row.Reason = OutOfSync, held
		}
	}
	return row
}
