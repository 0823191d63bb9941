package fleet

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const (
	argoAPI      = "/apis/argoproj.io/v1alpha1/namespaces/" + gitops.Namespace
	applications = argoAPI + "/applications"
	secrets      = "/api/v1/namespaces/" + gitops.Namespace + "/secrets"
)

func selecting(selector string) string { return "?labelSelector=" + url.QueryEscape(selector) }

func ofStack(stack string) string { return selecting(gitops.StackLabel + "=" + stack) }

type named struct{ Metadata metadata }

// hubState is what the hub holds of one stack.
type hubState struct {
	stack string
	err   error
	// template is the ApplicationSet's source, and documents holds each Secret's part of it, by the cluster's key.
	template     source
	documents    map[string]string
	applications map[string]application
}

func (f Fleet) readHub(ctx context.Context) hubState {
	h := hubState{stack: f.Stack, documents: map[string]string{}, applications: map[string]application{}}
	if f.Hub != nil && slices.ContainsFunc(f.Clusters, func(c Cluster) bool { return c.Delivery == ArgoCD }) {
		h.err = h.read(ctx, f.Hub)
	}
	return h
}

func (h *hubState) read(ctx context.Context, hub *kube.Client) error {
	var set struct {
		Spec struct {
			Template struct{ Spec struct{ Source source } }
		}
	}
	if err := hub.Get(ctx, argoAPI+"/applicationsets/"+gitops.SetName(h.stack), &set); err != nil && !kube.IsNotFound(err) {
		return err
	}
	h.template = set.Spec.Template.Spec.Source
	all, err := list[application](ctx, hub, applications+ofStack(h.stack))
	if err != nil {
		return err
	}
	for _, a := range all {
		h.applications[a.Metadata.Name] = a
	}
	registered, err := list[named](ctx, hub, secrets+ofStack(h.stack))
	if kube.IsForbidden(err) { // a member's view role reads no Secrets, and takes the parents' word for them
		for _, a := range all {
			helm, key := a.Spec.Source.Helm, a.Metadata.Labels[gitops.ClusterLabel]
			if a.Metadata.Name == gitops.ParentName(h.stack, key) {
				h.documents[key] = cmp.Or(helm.ValuesObject.Cluster, gitops.DecodeValues(helm.Values).Cluster)
			}
		}
		return nil
	}
	for _, secret := range registered {
		h.documents[secret.Metadata.Labels[gitops.ClusterLabel]] = secret.Metadata.Annotations[gitops.StepsAnnotation]
	}
	return err
}

// parentSource returns the source that the ApplicationSet gives a cluster's parent.
func (h hubState) parentSource(key string) (wanted source, err error) {
	wanted = h.template
	if wanted.Helm.ValuesObject.Shared != "" {
		wanted.Helm.ValuesObject.Cluster = h.documents[key]
	}
	wanted.Helm.Values, err = gitops.FillValues(wanted.Helm.Values, names.Cluster(h.stack, key), h.documents[key])
	return wanted, err
}

// rows reports on a cluster's children. A child is up to date only if its parent is, and does not say otherwise.
func (h hubState) rows(c Cluster) []Row {
	whole := Row{Cluster: c.Key, Delivery: ArgoCD, Sync: OutOfSync, Health: Unknown}
	parent, generated := h.applications[gitops.ParentName(h.stack, c.Key)]
	wanted, err := h.parentSource(c.Key)
	switch {
	case h.err != nil:
		whole.Sync, whole.Health, whole.Reason = Unknown, Unreachable, "cannot read the hub: "+h.err.Error()
	case h.documents[c.Key] == "":
		whole.Reason = "the hub has no Secret for this cluster, or it has lost its labels"
	case h.template.RepoURL == "":
		whole.Reason = "the hub has no ApplicationSet for this stack"
	case err != nil:
		whole.Reason = "the ApplicationSet is not as Keelson writes it: " + err.Error()
	case !generated || parent.Spec.Source != wanted:
		whole.Reason = "the ApplicationSet has not written this cluster's Application yet"
	case parent.problem() != "" || parent.Status.Sync.ComparedTo.Source != wanted:
		whole.Reason = parent.row().Reason
	}
	if whole.Reason != "" {
		return []Row{whole}
	}
	rows := c.perAddon(func(step *addon.Step) Row { return h.childRow(parent, gitops.ChildName(h.stack, c.Key, step)) })
	if state := parent.row(); state.Sync != Synced && !slices.ContainsFunc(rows, func(r Row) bool { return !r.Fine() }) {
		whole.Health, whole.Reason = state.Health, state.Reason // such as an add-on that is being removed
		rows = append(rows, whole)
	}
	return rows
}

func (h hubState) childRow(parent application, name string) Row {
	const held = "waiting for an earlier wave"
	child, exists := h.applications[name]
	if !exists {
		return Row{Sync: OutOfSync, Health: Missing, Reason: held}
	}
	row := child.row()
	for _, r := range parent.Status.Resources {
		if r.Name == name && r.Status != Synced && row.Fine() {
			row.Sync, row.Reason = OutOfSync, held
		}
	}
	return row
}
