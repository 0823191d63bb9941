package kubelet

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

const karpenterGroup = "karpenter.sh"

var nodes = kube.Resource("v1", "nodes")

type node struct {
	mirror.Meta `json:"metadata"`
	Spec        struct{ Taints []taint }
	Status      struct{ Allocatable Amounts }
}

type nodePool struct {
	mirror.Meta `json:"metadata"`
	Spec        struct{ Template object }
}

type nodeClaim struct {
	mirror.Meta `json:"metadata"`
	Status      struct {
		ProviderID, NodeName  string
		Capacity, Allocatable Amounts
	}
}

// karpenterNodes simulates the kubelets of the instances that a real Karpenter starts, and schedules the pods that
// need such a node.
type karpenterNodes struct {
	client *kube.Client
	nodes  *mirror.Mirror[node]
	pools  *mirror.Mirror[nodePool]
	claims *mirror.Mirror[nodeClaim]
	// chosen holds, by UID, the node of each pod that was bound here, since the pods' mirror may be behind.
	chosen map[string]string
}

func watchKarpenter(ctx context.Context, client *kube.Client, changed mirror.Signal) *karpenterNodes {
	return &karpenterNodes{
		client: client, chosen: map[string]string{},
		nodes:  mirror.Start[node](ctx, client, nodes, changed),
		pools:  mirror.Start[nodePool](ctx, client, kube.Resource(karpenterGroup+"/v1", "nodepools"), changed),
		claims: mirror.Start[nodeClaim](ctx, client, kube.Resource(karpenterGroup+"/v1", "nodeclaims"), changed),
	}
}

// register adds a Node for each new instance. Karpenter then gives it the claim's labels and taints, and lifts its own.
func (k *karpenterNodes) register(ctx context.Context) (errs []error) {
	for _, claim := range k.claims.List() {
		if claim.Status.ProviderID == "" || claim.Status.NodeName != "" || claim.DeletionTimestamp != "" {
			continue
		}
		spec := fields{"providerID": claim.Status.ProviderID, "taints": []fields{{"key": karpenterGroup + "/unregistered", "effect": "NoExecute"}}}
		err := addNode(ctx, k.client, path.Base(claim.Status.ProviderID), spec, claim.Status.Capacity, claim.Status.Allocatable)
		if !kube.IsAlreadyExists(err) {
			errs = append(errs, err)
		}
	}
	return errs
}

// neededBy reports whether a pod asks for more than the first node has, for another node, or for a label that comes
// from Karpenter. The first node stands for all the node groups, so it passes for having any other label.
func (k *karpenterNodes) neededBy(pod Pod) bool {
	return !fit(nodeCapacity, pod) || !pod.Spec.selects(map[string]string{nameField: nodeName}, func(key string) bool {
		return key == nameField || strings.HasPrefix(key, karpenterGroup+"/") || strings.HasPrefix(key, "karpenter.k8s.aws/") ||
			slices.ContainsFunc(k.pools.List(), func(pool nodePool) bool {
				_, given := pool.Spec.Template.Labels[key]
				return given
			})
	})
}

// schedule binds a pod to the first further node that suits it. If none does, it says so as the scheduler would.
func (k *karpenterNodes) schedule(ctx context.Context, pod Pod, all []Pod) error {
	if k.chosen[pod.UID] != "" {
		return nil
	}
	for _, n := range k.nodes.List() {
		labels := map[string]string{nameField: n.Name}
		maps.Copy(labels, n.Labels)
		others := slices.DeleteFunc(slices.Clone(all), func(other Pod) bool {
			return other.finished() || other.Spec.NodeName != n.Name && k.chosen[other.UID] != n.Name
		})
		if n.Name == nodeName || !pod.Spec.selects(labels, func(string) bool { return true }) ||
			slices.ContainsFunc(n.Spec.Taints, pod.Spec.repelledBy) || !fit(n.Status.Allocatable, append(others, pod)...) {
			continue
		}
		if err := bind(ctx, k.client, pod, n.Name); err != nil {
			return err
		}
		k.chosen[pod.UID] = n.Name
		return nil
	}
	if slices.Contains(pod.Status.Conditions, condition{"PodScheduled", "False"}) {
		return nil
	}
	return setStatus(ctx, k.client, kube.Pods, pod.Meta, fields{"conditions": []fields{
		{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no node has its labels, only taints that it tolerates, and room"},
	}})
}
