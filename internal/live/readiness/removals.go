package readiness

import (
	"strings"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
)

// removal is a version of some kinds that Kubernetes stops serving.
type removal struct {
	in                eksversion.Version
	apiVersion, kinds string
	// successor is the API version to use. It is empty if the kind is gone.
	successor string
}

// lastRemovals is the last version of Kubernetes for which the table is complete.
const lastRemovals eksversion.Version = 37

// removals has the beta APIs, since EKS serves no alpha ones. Up to 1.32 they are from Kubernetes' deprecation guide. The
// later ones are from the prerelease lifecycles in k8s.io/api at v0.37.0-beta.0.
var removals = []removal{
	{16, "extensions/v1beta1", "DaemonSet Deployment ReplicaSet", "apps/v1"},
	{16, "extensions/v1beta1", "NetworkPolicy", "networking.k8s.io/v1"},
	{16, "extensions/v1beta1", "PodSecurityPolicy", ""},
	{16, "apps/v1beta1", "Deployment StatefulSet", "apps/v1"},
	{16, "apps/v1beta2", "DaemonSet Deployment ReplicaSet StatefulSet", "apps/v1"},
	{22, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", "admissionregistration.k8s.io/v1"},
	{22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "apiextensions.k8s.io/v1"},
	{22, "apiregistration.k8s.io/v1beta1", "APIService", "apiregistration.k8s.io/v1"},
	{22, "certificates.k8s.io/v1beta1", "CertificateSigningRequest", "certificates.k8s.io/v1"},
	{22, "coordination.k8s.io/v1beta1", "Lease", "coordination.k8s.io/v1"},
	{22, "extensions/v1beta1", "Ingress", "networking.k8s.io/v1"},
	{22, "networking.k8s.io/v1beta1", "Ingress IngressClass", "networking.k8s.io/v1"},
	{22, "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding", "rbac.authorization.k8s.io/v1"},
	{22, "scheduling.k8s.io/v1beta1", "PriorityClass", "scheduling.k8s.io/v1"},
	{22, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", "storage.k8s.io/v1"},
	{25, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "autoscaling/v2"},
	{25, "batch/v1beta1", "CronJob", "batch/v1"},
	{25, "discovery.k8s.io/v1beta1", "EndpointSlice", "discovery.k8s.io/v1"},
	{25, "events.k8s.io/v1beta1", "Event", "events.k8s.io/v1"},
	{25, "node.k8s.io/v1beta1", "RuntimeClass", "node.k8s.io/v1"},
	{25, "policy/v1beta1", "PodDisruptionBudget", "policy/v1"},
	{25, "policy/v1beta1", "PodSecurityPolicy", ""},
	{26, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "autoscaling/v2"},
	{26, "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io/v1"},
	{27, "storage.k8s.io/v1beta1", "CSIStorageCapacity", "storage.k8s.io/v1"},
	{29, "flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io/v1"},
	{32, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration", "flowcontrol.apiserver.k8s.io/v1"},
	{34, "admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", "admissionregistration.k8s.io/v1"},
	{37, "networking.k8s.io/v1beta1", "IPAddress ServiceCIDR", "networking.k8s.io/v1"},
	{37, "storage.k8s.io/v1beta1", "VolumeAttributesClass", "storage.k8s.io/v1"},
	{38, "resource.k8s.io/v1beta1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", "resource.k8s.io/v1"},
	{39, "resource.k8s.io/v1beta2", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", "resource.k8s.io/v1"},
}

// removed finds a kind's API version among those that a version of Kubernetes no longer serves.
func removed(apiVersion, kind string, by eksversion.Version) (removal, bool) {
	for _, r := range removals {
		if r.apiVersion == apiVersion && r.in <= by && strings.Contains(" "+r.kinds+" ", " "+kind+" ") {
			return r, true
		}
	}
	return removal{}, false
}

func (r removal) String() string { return r.apiVersion + ", which " + r.in.String() + " removes" }

// instead says what to write in its place.
func (r removal) instead() string {
	if r.successor == "" {
		return "no such object"
	}
	return r.successor
}
