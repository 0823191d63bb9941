package catalog_test

import (
	"testing"

	"github.com/keelson-platform/keelson/components/catalog"
)

func TestKarpenterNodesJoinByIDWithIMDSv2AndEncryptedDisks(t *testing.T) {
	expectAt(t, configured(t, catalog.Karpenter, shop(), "{}").Objects[0], map[string]string{
		"kind":                            "EC2NodeClass",
		"spec.role":                       "null",
		"spec.subnetSelectorTerms":        "[{id: subnet-1}, {id: subnet-2}]",
		"spec.securityGroupSelectorTerms": "[{id: sg-1}]",
		"spec.metadataOptions.httpTokens": "required",
		"spec.metadataOptions.httpPutResponseHopLimit": "1",
		"spec.blockDeviceMappings.0.ebs.encrypted":     "true",
		"spec.blockDeviceMappings.0.ebs.volumeSize":    "50Gi",
		"spec.tags": "{team: platform}",
	})
}

func TestBottlerocketGetsTheDiskSizeOnItsDataVolume(t *testing.T) {
	expectAt(t, configured(t, catalog.Karpenter, shop(), customSettings(catalog.Karpenter)).Objects[0], map[string]string{
		"spec.amiSelectorTerms":                     "[{alias: bottlerocket@v1.50.0}]",
		"spec.blockDeviceMappings.0.ebs.encrypted":  "true",
		"spec.blockDeviceMappings.1.deviceName":     "/dev/xvdb",
		"spec.blockDeviceMappings.1.ebs.volumeSize": "80Gi",
	})
}

func TestKarpenterStaysOffItsOwnNodes(t *testing.T) {
	expectAt(t, configured(t, catalog.Karpenter, shop(), "{}").Values, map[string]string{
		"affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms": "[{matchExpressions: [{key: karpenter.sh/nodepool, operator: DoesNotExist}]}]",
	})
}

func TestHighlyAvailableClustersAvoidSpotAndAreWarnedOfAnUnpinnedImage(t *testing.T) {
	const capacity = "Objects.1.spec.template.spec.requirements.2.values"
	c := shop()
	expectAt(t, configured(t, catalog.Karpenter, c, "{}"), map[string]string{capacity: "[on-demand, spot]", "Problems": "null"})
	c.HighAvailability = true
	expectAt(t, configured(t, catalog.Karpenter, c, "{}"), map[string]string{capacity: "[on-demand]", "Problems.0.Setting": "[ami]"})
	expectAt(t, configured(t, catalog.Karpenter, c, "ami: al2023@v20260801"), map[string]string{"Problems": "null"})
}

func TestPoolsAreAddedToTheDefaultOneAndEachHasALimit(t *testing.T) {
	expectAt(t, configured(t, catalog.Karpenter, shop(), customSettings(catalog.Karpenter)).Objects, map[string]string{
		"1.metadata.name": "default", "1.spec.limits": `{cpu: "100"}`, "1.spec.weight": "null",
		"2.metadata.name": "gpu", "2.spec.limits": `{nvidia.com/gpu: "4"}`, "2.spec.weight": "10",
		"2.spec.template.metadata.labels":        "{team: ml}",
		"2.spec.template.spec.taints":            "[{key: nvidia.com/gpu, effect: NoSchedule}]",
		"2.spec.template.spec.nodeClassRef.name": "default",
		"2.spec.template.spec.requirements": `[
			{key: kubernetes.io/os, operator: In, values: [linux]},
			{key: kubernetes.io/arch, operator: In, values: [amd64]},
			{key: karpenter.sh/capacity-type, operator: In, values: [spot]},
			{key: karpenter.k8s.aws/instance-family, operator: In, values: [g6]},
			{key: karpenter.k8s.aws/instance-size, operator: In, values: [xlarge]}]`,
	})
}

func TestTheDefaultPoolCanBeSwitchedOff(t *testing.T) {
	expectAt(t, configured(t, catalog.Karpenter, shop(), "nodePools: {default: {enabled: false}, arm: {architectures: [arm64]}}").Objects,
		map[string]string{"1.metadata.name": "arm", "2": "null"})
}

func TestAPoolIsWarnedOfTaintsThatKarpenterTakesForDuplicates(t *testing.T) {
	expectAt(t, configured(t, catalog.Karpenter, shop(), "nodePools: {a: {taints: [{key: b}, {key: b, effect: NoExecute}]}}"), map[string]string{"Problems": "null"})
	expectAt(t, configured(t, catalog.Karpenter, shop(), "nodePools: {a: {taints: [{key: b}, {key: b, value: c, effect: NoSchedule}]}}"),
		map[string]string{"Problems.0.Setting": "[nodePools, a, taints]", "Problems.0.Warning": "true"})
}
