package cluster

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Mocks do not run pulumi-eks, so these tests hand the transforms the children that it would register.
func child(token, name string) *pulumi.ResourceTransformArgs {
	return &pulumi.ResourceTransformArgs{Custom: true, Type: token, Name: name, Props: pulumi.Map{}}
}

func TestTheCreatorGetsNoRightsAndTheControlPlaneKeepsItsSubnets(t *testing.T) {
	given := child("aws:eks/cluster:Cluster", "hub-eksCluster")
	given.Props["accessConfig"] = pulumi.Map{"bootstrapClusterCreatorAdminPermissions": pulumi.Bool(true)}
	got := harden(false)(t.Context(), given)
	access, _ := got.Props["accessConfig"].(pulumi.Map)
	if access["bootstrapClusterCreatorAdminPermissions"] != pulumi.Bool(false) || access["authenticationMode"] != pulumi.String("API") {
		t.Errorf("accessConfig is %v", access)
	}
	if !slices.Contains(got.Opts.IgnoreChanges, "vpcConfig.subnetIds") {
		t.Errorf("only %v are ignored, so a new zone would reach the control plane", got.Opts.IgnoreChanges)
	}
}

func TestWhatEKSDescribesAsOffIsNeitherDeclaredNorCompared(t *testing.T) {
	got := harden(false)(t.Context(), child("aws:eks/cluster:Cluster", "hub-eksCluster"))
	for _, block := range []string{"computeConfig", "storageConfig", "zonalShiftConfig"} {
		if got.Props[block] != nil || !slices.Contains(got.Opts.IgnoreChanges, block) {
			t.Errorf("%s is %v, and %v are ignored", block, got.Props[block], got.Opts.IgnoreChanges)
		}
	}
}

func TestProtectionCoversTheEKSClusterAlone(t *testing.T) {
	for _, protect := range []bool{true, false} {
		if got := harden(protect)(t.Context(), child("aws:eks/cluster:Cluster", "hub-eksCluster")); got.Opts.Protect != protect {
			t.Errorf("with protect %t, the cluster's is %t", protect, got.Opts.Protect)
		}
	}
	if harden(true)(t.Context(), child("aws:eks/accessEntry:AccessEntry", "hub-defaultNodeGroupInstanceRole")) != nil {
		t.Error("an access entry was changed")
	}
}

func TestTheSpareGroupIsNamedOnlyWhenItWouldLookLikeAnID(t *testing.T) {
	const token = "aws:ec2/securityGroup:SecurityGroup"
	got := nameSpareGroup("prod-sg")(t.Context(), child(token, "sg-nodeSecurityGroup"))
	if got == nil || got.Props["name"] != pulumi.String("prod-sg-spare") {
		t.Errorf("the group of cluster sg became %v", got)
	}
	if nameSpareGroup("prod-hub")(t.Context(), child(token, "hub-nodeSecurityGroup")) != nil {
		t.Error("the group of cluster hub was renamed, which replaces it")
	}
}

func TestTheSpareProvidersGetAKubeconfigThatNamesNoCluster(t *testing.T) {
	given := child("pulumi:providers:kubernetes", "hub-eks-k8s")
	given.Props["kubeconfig"] = pulumi.String(`{"current-context": "aws"}`)
	if got := disconnectSpareProvider(t.Context(), given); got == nil || got.Props["kubeconfig"] != pulumi.String("{}") {
		t.Errorf("the provider became %v", got)
	}
	if disconnectSpareProvider(t.Context(), child("aws:eks/cluster:Cluster", "hub-eksCluster")) != nil {
		t.Error("the cluster was changed")
	}
}
