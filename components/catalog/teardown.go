package catalog

import "github.com/keelson-platform/keelson/components/addon"

// fluxTeardown starts with the Kustomizations, which could resume a release.
var fluxTeardown = &addon.Teardown{Syncs: []addon.Clearing{
	{Kinds: []addon.Kind{Kustomization}, Patch: addon.Values{"spec": addon.Values{"suspend": true}}},
	{Kinds: []addon.Kind{HelmRelease}, Patch: addon.Values{"spec": addon.Values{"suspend": true}}},
}}

// certManagerTeardown ends the challenges that are under way. Each keeps a TXT record in the zone, or an Ingress that comes
// back when it is deleted. The Certificates go too, or they would start new ones. That cannot be done before the Ingresses
// and Gateways that ask for them.
var certManagerTeardown = &addon.Teardown{AfterLoadBalancers: []addon.Clearing{
	{Kinds: []addon.Kind{Certificate, challenge}, RecordField: "spec.key"},
}}

// endNodes is the same for Karpenter's chart and for Auto Mode.
var endNodes = addon.Clearing{Kinds: []addon.Kind{NodePool, NodeClaim}, NodeField: "status.nodeName"}

// karpenterTeardown goes in the order in which Karpenter lets go: a node class stays for as long as a node uses it.
var karpenterTeardown = &addon.Teardown{Nodes: []addon.Clearing{endNodes, {Kinds: []addon.Kind{EC2NodeClass}}}}

// autoModeTeardown leaves the built-in pools to EKS, which ends their nodes along with the cluster.
func autoModeTeardown() *addon.Teardown {
	t := &addon.Teardown{Nodes: []addon.Clearing{endNodes}}
	spec := addon.Values{"nodeClassRef": addon.Values{"group": autoModeAPI.name}}
	for _, pool := range []string{"general-purpose", "system"} {
		t.Spare = append(t.Spare,
			addon.Object{"kind": NodePool.Name, "metadata": addon.Values{"name": pool}, "spec": addon.Values{"template": addon.Values{"spec": spec}}},
			addon.Object{"kind": NodeClaim.Name, "metadata": addon.Values{"labels": addon.Values{nodePoolLabel: pool}}, "spec": spec})
	}
	return t
}

const (
	// ownerPrefix starts the names of external-dns's owner records.
	ownerPrefix     = "_owner-"
	externalDNSPods = "app.kubernetes.io/name=external-dns"
)

// externalDNSTeardown stops the controller, which would write again the records of sources that stay, such as DNSEndpoints.
var externalDNSTeardown = &addon.Teardown{
	AfterNodes: []addon.Clearing{
		{
			Kinds:    []addon.Kind{apiGroup{"apps", "v1"}.namespaced("Deployment", "deployments")},
			Selector: externalDNSPods, Patch: addon.Values{"spec": addon.Values{"replicas": 0}},
		},
		{Kinds: []addon.Kind{apiGroup{"", "v1"}.namespaced("Pod", "pods")}, Selector: externalDNSPods},
	},
	Records: &addon.OwnedRecords{Prefix: ownerPrefix, OwnerKey: "external-dns/owner", Labels: []string{"heritage=external-dns"}},
}
