package fleet

import (
	"context"
	"fmt"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

var clusterRoles = kube.Resource("rbac.authorization.k8s.io/v1", "clusterroles")

// FreezeRoles readies Helm releases for their uninstall: their aggregated ClusterRoles keep their rules, and are no
// longer aggregated. Otherwise Kubernetes may make such a role again when Helm deletes it along with its parts, and Helm
// then waits for it until its timeout.
func FreezeRoles(ctx context.Context, cluster *kube.Client, leaves func(release string) bool) error {
	roles, err := kube.List[struct {
		Metadata        kube.Meta
		AggregationRule *struct{}
	}](ctx, cluster, clusterRoles.Labelled("app.kubernetes.io/managed-by=Helm"))
	if kube.IgnoreNotFound(err) != nil {
		return fmt.Errorf("look for aggregated ClusterRoles: %w", err)
	}
	for _, role := range roles {
		release := role.Metadata.Annotations["meta.helm.sh/release-name"]
		if role.AggregationRule == nil || release == "" || !leaves(release) {
			continue
		}
		err := cluster.MergePatch(ctx, clusterRoles.Named(role.Metadata.Name), map[string]any{"aggregationRule": nil})
		if kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("stop the aggregation of a role of release %s: %w", release, err)
		}
	}
	return nil
}
