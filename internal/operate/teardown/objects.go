package teardown

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// fields is part of an open-ended Kubernetes object.
type fields = map[string]any

// kind is a collection of objects, across namespaces. A cluster that lacks it has none.
type kind struct {
	name, api, resource, query string
	// only narrows it, if set.
	only func(object) bool
}

var (
	// exposing are the kinds for which a controller makes load balancers.
	exposing = []kind{
		{name: "Ingress", api: "/apis/networking.k8s.io/v1", resource: "ingresses"},
		{name: "Gateway", api: "/apis/gateway.networking.k8s.io/v1", resource: "gateways"},
		{name: "Service", api: "/api/v1", resource: "services", only: func(o object) bool { return o.Spec.Type == "LoadBalancer" }},
	}
	nodePools      = kind{name: "NodePool", api: "/apis/karpenter.sh/v1", resource: "nodepools"}
	nodeClaims     = kind{name: "NodeClaim", api: "/apis/karpenter.sh/v1", resource: "nodeclaims"}
	nodeClasses    = kind{name: "EC2NodeClass", api: "/apis/karpenter.k8s.aws/v1", resource: "ec2nodeclasses"}
	kustomizations = kind{name: "Kustomization", api: "/apis/kustomize.toolkit.fluxcd.io/v1", resource: "kustomizations"}
	helmReleases   = kind{name: "HelmRelease", api: "/apis/helm.toolkit.fluxcd.io/v2", resource: "helmreleases"}
	deployments    = kind{name: "Deployment", api: "/apis/apps/v1", resource: "deployments"}
	pods           = kind{name: "Pod", api: "/api/v1", resource: "pods"}
	volumes        = kind{name: "PersistentVolume", api: "/api/v1", resource: "persistentvolumes"}
)

func (k kind) where(parameter, selector string) kind {
	k.query = "?" + parameter + "=" + url.QueryEscape(selector)
	return k
}

type owner struct{ Kind string }

// object holds what a teardown reads of any of those kinds.
type object struct {
	kind     kind
	Metadata struct {
		Name, Namespace, UID, DeletionTimestamp string
		Finalizers                              []string
		OwnerReferences                         []owner
	}
	Spec struct {
		Type, PersistentVolumeReclaimPolicy string
		Suspend                             bool
		ClaimRef                            struct{ Namespace, Name string }
		CSI                                 struct{ VolumeHandle string }
	}
	Status struct{ Phase, NodeName string }
}

func list(ctx context.Context, client *kube.Client, kinds ...kind) ([]object, error) {
	var found []object
	for _, k := range kinds {
		var collection struct{ Items []object }
		if err := client.Get(ctx, k.api+"/"+k.resource+k.query, &collection); err != nil && !kube.IsNotFound(err) {
			return nil, err
		}
		for _, o := range collection.Items {
			if o.kind = k; k.only == nil || k.only(o) {
				found = append(found, o)
			}
		}
	}
	return found, nil
}

func (o object) String() string {
	return o.kind.name + " " + strings.TrimPrefix(o.Metadata.Namespace+"/"+o.Metadata.Name, "/")
}

func (o object) path() string {
	scope := o.kind.api
	if o.Metadata.Namespace != "" {
		scope += "/namespaces/" + o.Metadata.Namespace
	}
	return scope + "/" + o.kind.resource + "/" + o.Metadata.Name
}

func (o object) ownedBy(kinds ...string) bool {
	return slices.ContainsFunc(o.Metadata.OwnerReferences, func(by owner) bool { return slices.Contains(kinds, by.Kind) })
}

func (o object) delete(ctx context.Context, client *kube.Client) error {
	if o.Metadata.DeletionTimestamp != "" {
		return nil
	}
	if err := client.Delete(ctx, o.path()); err != nil && !kube.IsNotFound(err) {
		return err
	}
	return nil
}

// patchEach changes the spec of the chosen objects of a kind.
func (w *clearing) patchEach(ctx context.Context, k kind, spec fields, chosen func(object) bool) error {
	found, err := list(ctx, w.client, k)
	if err != nil {
		return err
	}
	for _, o := range found {
		if !chosen(o) {
			continue
		}
		if err := w.client.MergePatch(ctx, o.path(), fields{"spec": spec}); err != nil && !kube.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// some names the first few of a list.
func some[T any](items []T) string {
	const shown = 12
	var names []string
	for _, item := range items[:min(len(items), shown)] {
		names = append(names, fmt.Sprint(item))
	}
	if len(items) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(items)-shown))
	}
	return strings.Join(names, ", ")
}
