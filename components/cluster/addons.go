package cluster

import (
	"encoding/json"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/components/podidentity"
	"github.com/keelson-platform/keelson/internal/base/ebskey"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/declare/object"
	"github.com/keelson-platform/keelson/internal/declare/runcache"
)

// eksAddon is an add-on that EKS itself installs.
type eksAddon struct {
	name string
	// serviceAccount gets a role with the managed policy.
	serviceAccount, policy string
	// makesVolumes marks the add-on that takes the stack's tags, and may use the keys of volumes.
	makesVolumes bool
}

var (
	// These are DaemonSets, so they are active on a cluster without nodes.
	networkingAddons = []eksAddon{
		{name: "eks-pod-identity-agent"},
		{name: "kube-proxy"},
		{name: "vpc-cni", serviceAccount: "aws-node", policy: "AmazonEKS_CNI_Policy"},
	}
	// These stay degraded until a node runs their pods.
	workloadAddons = []eksAddon{
		{name: "coredns"},
		{name: "aws-ebs-csi-driver", serviceAccount: "ebs-csi-controller-sa", policy: "service-role/AmazonEBSCSIDriverPolicy", makesVolumes: true},
	}
)

// AddonNames lists the EKS add-ons that every cluster gets.
func AddonNames() []string {
	var all []string
	for _, a := range slices.Concat(networkingAddons, workloadAddons) {
		all = append(all, a.name)
	}
	return all
}

func (b *builder) declareNetworkingAddons() (err error) {
	b.networking, err = b.addons(networkingAddons, b.Created)
	return err
}

func (b *builder) declareWorkloadAddons() error {
	declared, err := b.addons(workloadAddons, b.nodes)
	b.Ready = append(b.Ready, declared...)
	return err
}

func (b *builder) addons(addons []eksAddon, after []pulumi.Resource) ([]pulumi.Resource, error) {
	var declared []pulumi.Resource
	for _, a := range addons {
		identity, err := b.addonIdentity(a)
		if err != nil {
			return nil, err
		}
		args := &eks.AddonArgs{
			ClusterName:              b.Name,
			AddonName:                pulumi.String(a.name),
			AddonVersion:             b.addonVersion(a.name),
			ResolveConflictsOnCreate: pulumi.String("OVERWRITE"),
			ResolveConflictsOnUpdate: pulumi.String("OVERWRITE"),
		}
		if a.makesVolumes && len(b.args.Tags) > 0 {
			configuration, err := json.Marshal(map[string]any{"controller": map[string]any{"extraVolumeTags": b.args.Tags}})
			if err != nil {
				return nil, err
			}
			args.ConfigurationValues = pulumi.String(configuration)
		}
		addon, err := eks.NewAddon(b.ctx, b.name+"/"+a.name, args, b.parent(), pulumi.DependsOn(slices.Concat(after, identity)))
		if err != nil {
			return nil, err
		}
		declared = append(declared, addon)
	}
	return declared, nil
}

func (b *builder) addonVersion(name string) pulumi.StringPtrInput {
	if pinned := b.args.AddonVersions[name]; pinned != "" {
		return pulumi.String(pinned)
	}
	type defaultVersion struct{ region, kubernetes, addon string }
	return runcache.Get(b.ctx, defaultVersion{b.args.Region, b.args.Version, name}, func() pulumi.StringOutput {
		return eks.GetAddonVersionOutput(b.ctx, eks.GetAddonVersionOutputArgs{
			AddonName: pulumi.String(name), KubernetesVersion: pulumi.String(b.args.Version),
		}, pulumi.Parent(b.Cluster)).Version()
	})
}

func (b *builder) addonIdentity(a eksAddon) ([]pulumi.Resource, error) {
	if a.serviceAccount == "" {
		return nil, nil
	}
	var inline pulumi.StringInput
	if region := b.args.Region; a.makesVolumes {
		inline = pulumi.String(awspolicy.Document{{Actions: ebskey.Actions(), Resources: ebskey.Keys(region), Conditions: ebskey.ThroughEC2(region)}}.String())
	}
	identity, err := podidentity.New(b.ctx, b.name+"/"+a.name, podidentity.Args{
		RoleName:          names.Role(b.args.Name, a.name),
		ClusterARN:        b.ARN,
		ClusterName:       b.Name,
		Namespace:         "kube-system",
		ServiceAccounts:   []string{a.serviceAccount},
		Policy:            inline,
		ManagedPolicyARNs: []string{b.account.ManagedPolicy(a.policy)},
	}, b.parent())
	if err != nil {
		return nil, err
	}
	return identity.Ready, nil
}

func (b *builder) declareStorageClass() error {
	class, err := object.New(b.ctx, b.name+"/gp3", map[string]any{
		"apiVersion": "storage.k8s.io/v1",
		"kind":       "StorageClass",
		"metadata": map[string]any{
			"name":        "gp3",
			"annotations": map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		"provisioner":          "ebs.csi.aws.com",
		"parameters":           map[string]string{"type": "gp3", "encrypted": "true"},
		"volumeBindingMode":    "WaitForFirstConsumer",
		"allowVolumeExpansion": true,
	}, b.parent(), pulumi.Provider(b.Provider))
	b.Ready = append(b.Ready, class)
	return err
}
