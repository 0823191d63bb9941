package stackstate

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
)

// Replacing reports whether Pulumi is halfway through replacing the cluster of a Kubernetes provider. Such a cluster
// has been cleared, and lets nobody in or looks as if it was deleted by hand. The next update finishes the work.
func Replacing(resources []apitype.ResourceV3, provider apitype.ResourceV3) bool {
	deployed := kubeconfig.Parse(tree.Get[string](provider.Inputs, "kubeconfig"))
	return provider.PendingReplacement || slices.ContainsFunc(resources, func(r apitype.ResourceV3) bool {
		return r.Type == urns.EKSCluster && r.Inputs["name"] == deployed.Name &&
			(r.PendingReplacement || tree.Get[string](r.Outputs, "endpoint") != deployed.Endpoint)
	})
}
