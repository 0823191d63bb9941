package readiness

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

var daemonSets = kube.Resource("apps/v1", "daemonsets")

var workloadKinds = map[string]kube.Ref{
	"DaemonSet": daemonSets, "Deployment": kube.Deployments, "StatefulSet": kube.Resource("apps/v1", "statefulsets"),
	"ReplicaSet": kube.Resource("apps/v1", "replicasets"), "ReplicationController": kube.Resource("v1", "replicationcontrollers"),
}

type workload struct {
	Metadata kube.Meta
	Spec     struct {
		// Replicas is zero for a DaemonSet.
		Replicas, MinReadySeconds int
		Template                  struct {
			Metadata kube.Meta
			Spec     struct {
				Containers                    []container
				Affinity                      struct{ PodAntiAffinity *struct{} }
				TopologySpreadConstraints     []struct{}
				TerminationGracePeriodSeconds *int
			}
		}
	}
}

type container struct {
	Image          string
	ReadinessProbe *struct{}
}

// checkWorkloads warns of what would be down for a while as its nodes are replaced.
func (c *cluster) checkWorkloads(ctx context.Context, r *Result) error {
	budgetsOf, err := c.budgets(ctx)
	if err != nil {
		return err
	}
	for kind, collection := range workloadKinds {
		workloads, err := kube.List[workload](ctx, c.client, collection)
		r.cannot(kind, err)
		for _, w := range workloads {
			if owner := metav1.GetControllerOf(&w.Metadata); kind == "ReplicaSet" && owner != nil && owner.Kind == "Deployment" {
				continue
			}
			if flaws, fixes := w.flaws(kind, len(budgetsOf(w.Metadata.Namespace, w.Spec.Template.Metadata.Labels)) > 0); len(flaws) > 0 {
				r.add(Warning, kind+" "+nameOf(w.Metadata), strings.Join(fixes, "; "), "has %s", strings.Join(flaws, ", "))
			}
		}
	}
	return nil
}

func (w workload) flaws(kind string, budgeted bool) (flaws, fixes []string) {
	note := func(holds bool, flaw, fix string) {
		if holds {
			flaws, fixes = append(flaws, flaw), append(fixes, fix)
		}
	}
	pod, several := w.Spec.Template.Spec, w.Spec.Replicas > 1
	stateful, grace := kind == "StatefulSet" && w.Spec.Replicas > 0, pod.TerminationGracePeriodSeconds
	note(w.Spec.Replicas == 1, "a single replica", "run two, unless it may be down while its node is replaced")
	note(several && !budgeted, "no disruption budget", "add one with maxUnavailable: 1")
	note(several && pod.Affinity.PodAntiAffinity == nil && len(pod.TopologySpreadConstraints) == 0, "nothing that keeps its pods apart", "add topologySpreadConstraints")
	note(w.Spec.Replicas > 0 && !slices.ContainsFunc(pod.Containers, func(c container) bool { return c.ReadinessProbe != nil }), "no readiness probe", "add a readinessProbe")
	note(stateful && several && w.Spec.MinReadySeconds == 0, "no minReadySeconds", "set minReadySeconds")
	note(stateful && grace != nil && *grace == 0, "no time to shut down", "raise terminationGracePeriodSeconds")
	note(slices.ContainsFunc(pod.Containers, func(c container) bool { return strings.Contains(c.Image, "/ingress-nginx/controller") }),
		"the retired ingress-nginx", "move to another ingress controller")
	return flaws, fixes
}
