package readiness

import (
	"context"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

type budget struct {
	Metadata kube.Meta
	Spec     struct {
		Selector                   *metav1.LabelSelector
		UnhealthyPodEvictionPolicy string
	}
	Status struct{ DisruptionsAllowed, CurrentHealthy, DesiredHealthy int }

	selector labels.Selector
}

type pod struct {
	Metadata kube.Meta
	Spec     struct{ NodeName string }
	Status   struct {
		Conditions []struct{ Type, Status string }
	}
}

func nameOf(meta kube.Meta) string { return path.Join(meta.Namespace, meta.Name) }

// budgets returns a function that finds the disruption budgets of a pod, by its namespace and labels.
func (c *cluster) budgets(ctx context.Context) (func(string, labels.Set) []budget, error) {
	all, err := once(c.survey, "budgets of "+c.spec.Name, func() ([]budget, error) {
		return kube.List[budget](ctx, c.client, kube.Resource("policy/v1", "poddisruptionbudgets"))
	})
	byNamespace := map[string][]budget{}
	for _, b := range all {
		if b.selector, _ = metav1.LabelSelectorAsSelector(b.Spec.Selector); b.selector != nil { // Eviction ignores a malformed one too.
			byNamespace[b.Metadata.Namespace] = append(byNamespace[b.Metadata.Namespace], b)
		}
	}
	return func(namespace string, set labels.Set) []budget {
		return slices.DeleteFunc(slices.Clone(byNamespace[namespace]), func(b budget) bool { return !b.selector.Matches(set) })
	}, err
}

// holds follows the eviction API, which lets a pod that is not ready go more easily.
func (b budget) holds(p pod) bool {
	ready := slices.Contains(p.Status.Conditions, struct{ Type, Status string }{"Ready", "True"})
	spare := b.Status.DesiredHealthy > 0 && b.Status.CurrentHealthy >= b.Status.DesiredHealthy
	return b.Status.DisruptionsAllowed == 0 && (ready || !spare && b.Spec.UnhealthyPodEvictionPolicy != "AlwaysAllow")
}

// waitsFor reports whether the upgrade drains a node, and waits for its pods. Karpenter and Auto Mode do once the control
// plane is upgraded. Nothing drains a node of Fargate's, and Keelson drains no self-managed one.
func (c *cluster) waitsFor(n node) bool {
	if i := slices.IndexFunc(c.groups, func(g group) bool { return g.NodegroupName == n.Metadata.Labels[groupLabel] }); i >= 0 {
		return c.groups[i].rolls && !c.groups[i].forced
	}
	has, _ := n.version()
	return has < c.to && n.Metadata.Labels[computeLabel] != "fargate" && (n.Metadata.Labels[poolLabel] != "" || !c.managed())
}

func (c *cluster) checkBudgets(ctx context.Context, r *Result) error {
	budgetsOf, err := c.budgets(ctx)
	if err != nil {
		return err
	}
	nodes, err := c.nodes(ctx)
	if err != nil {
		return err
	}
	byName := map[string]node{}
	for _, n := range nodes {
		byName[n.Metadata.Name] = n
	}
	pods, err := kube.List[pod](ctx, c.client, kube.Pods.Where("status.phase=Running"))
	for _, p := range pods {
		if owner := metav1.GetControllerOf(&p.Metadata); p.Metadata.DeletionTimestamp != nil || owner != nil && owner.Kind == "DaemonSet" {
			continue
		}
		n := byName[p.Spec.NodeName]
		if p.Metadata.Annotations["karpenter.sh/do-not-disrupt"] == "true" && n.Metadata.Labels[poolLabel] != "" {
			r.add(Warning, "Pod "+nameOf(p.Metadata), "remove the annotation, or let the pod end", "keeps its node at the old version, with karpenter.sh/do-not-disrupt")
		}
		judgeEviction(r, p, budgetsOf(p.Metadata.Namespace, p.Metadata.Labels), c.waitsFor(n))
	}
	return err
}

func judgeEviction(r *Result, p pod, budgets []budget, waits bool) {
	var names []string
	for _, b := range budgets {
		names = append(names, nameOf(b.Metadata))
	}
	object, effect := "PodDisruptionBudget "+strings.Join(names, ", "), "so a drain would not end"
	if !waits {
		effect = "though this upgrade waits for no drain there"
	}
	if len(budgets) > 1 {
		r.add(blockerIf(waits), object, "leave each pod one budget", "select the same pods, which Kubernetes then refuses to evict, %s", effect)
	} else if len(budgets) == 1 && budgets[0].holds(p) {
		r.add(blockerIf(waits), object, "add a replica, mend the pods that are not ready, or loosen the budget",
			"lets no pod go (%d healthy, %d required), %s", budgets[0].Status.CurrentHealthy, budgets[0].Status.DesiredHealthy, effect)
	}
}
