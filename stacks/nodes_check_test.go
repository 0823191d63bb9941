package stacks

import (
	"strings"
	"testing"
)

// checkGroups is checkEach for the keys of a group. A wanted problem starts with its key below the group's.
func checkGroups(t *testing.T, base draft, cases [][2]string) {
	t.Helper()
	for i, c := range cases {
		cases[i][0] = "nodeGroups: {a: {" + c[0] + "}}"
		if rest, warning := strings.CutPrefix(c[1], "warning: "); warning {
			cases[i][1] = "warning: nodeGroups.a" + rest
		} else if rest != "" {
			cases[i][1] = "nodeGroups.a" + rest
		}
	}
	checkEach(t, base, cases)
}

func TestAGroupsImageMustFitItsInstanceTypes(t *testing.T) {
	const ami = "ami: ami-0123456789abcdef0"
	checkGroups(t, validDraft("dev"), [][2]string{
		{"instanceTypes: [g6.xlarge, g5.xlarge], accelerator: nvidia", ""},
		{"instanceTypes: [g5g.xlarge], arch: arm64, os: bottlerocket, accelerator: nvidia", ""},
		{"instanceTypes: [inf2.xlarge], accelerator: neuron", ""},
		{"instanceTypes: [g4ad.xlarge, g6.xlarge], accelerator: none", ""},
		{"instanceTypes: [g6.xlarge], " + ami, ""},
		{"instanceTypes: [g6.xlarge], accelerator: neuron", ".accelerator: g6.xlarge has no neuron"},
		{"instanceTypes: [g6.xlarge, m6i.large], accelerator: nvidia", ".accelerator: m6i.large has no nvidia"},
		{"accelerator: nvidia", ".accelerator: m6i.large has no nvidia"},
		{"accelerator: neuron, arch: arm64", ".accelerator: …no Neuron image"},
		{"accelerator: gpu", ".accelerator: …nvidia, neuron, none"},
		{"ami: al2023@latest", ".ami: …not an AMI's id"},
		{ami + `, version: "1.34"`, ".version: …ami names"},
		{ami + ", image: 1.35.0-20260101", ".image: …ami names"},
		{ami + ", nodeadm: {kubelet: {maxPodsExpression: max_pods - 1}}", ""},
		{"nodeadm: {kubelet: {maxPodsExpression: max_pods - 1}}", ".nodeadm.kubelet.maxPodsExpression: has no effect"},
		{`os: bottlerocket, kubelet: {evictionHard: {imagefs.available: "100%"}}`, ".kubelet: Bottlerocket does not start"},
	})
	checkGroups(t, validDraft("dev").with(withNetwork("podCidr: 100.64.0.0/16")), [][2]string{
		{ami, "warning: .ami: …more pods than they have addresses"},
		{ami + ", kubelet: {maxPods: 20}", ""},
	})
}

func TestAGroupsPlaceIsChecked(t *testing.T) {
	const subnet, efa = "subnets: [subnet-0123456789abcdef0]", "efa: true, zones: [us-east-1b], accelerator: none, "
	checkGroups(t, validDraft("dev"), [][2]string{
		{"zones: [us-east-1c, us-east-1a], public: true", ""},
		{subnet, ""},
		{"zones: [us-east-1d]", ".zones[0]: …us-east-1a, us-east-1b, us-east-1c"},
		{"zones: [us-east-1a, us-east-1a]", ".zones[1]: …twice"},
		{"subnets: [private-a]", ".subnets[0]: …not a subnet's id"},
		{"public: true, " + subnet, ".public: …so does subnets"},
		{"securityGroups: [ssh]", ".securityGroups[0]: …not a security group's id"},
		{"securityGroups: [" + repeated(4, "sg-0000000%d") + "]", ""},
		{"securityGroups: [" + repeated(5, "sg-0000000%d") + "]", "warning: .securityGroups: …6 security groups"},
		{"taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute}]", ""},
		{"taints: [{key: a, value: b, effect: NoSchedule}, {key: a, value: c, effect: NoSchedule}]", "warning: .taints[1]: …refuses a node with both"},

		{efa + "instanceTypes: [p4d.24xlarge, p4de.24xlarge]", ""},
		{efa + "instanceTypes: [c5n.18xlarge], public: true", ""},
		{efa + "instanceTypes: [c5n.large]", ".efa: c5n.large has no EFA"},
		{efa + "instanceTypes: [p4d.24xlarge, p5.48xlarge]", ".efa: p5.48xlarge has other network cards than p4d.24xlarge"},
		{efa + "instanceTypes: [p5.48xlarge], public: true", ".efa: …no public address"},
		{"efa: true, instanceTypes: [c5n.18xlarge]", ".efa: …does not cross zones"},
	})
	checkGroups(t, validDraft("dev").with(`hub: {cluster: hub, members: {stage: {account: "222222222222"}}}`), [][2]string{
		{"public: true", "warning: .public: Argo CD could run here"},
		{"public: true, taints: [{key: edge, effect: NoSchedule}]", ""},
	})
	existing := "network: {vpcId: vpc-0123456789abcdef0, privateSubnets: [subnet-00000001, subnet-00000002]}"
	checkGroups(t, validDraft("dev").with(existing), [][2]string{
		{"efa: true, instanceTypes: [c5n.18xlarge], " + subnet, ""},
		{"zones: [us-east-1a]", ".zones: …existing one"},
		{"public: true", ".public: …existing one"},
	})
}

func TestAGroupsUserDataIsChecked(t *testing.T) {
	const rocket = "os: bottlerocket, bottlerocket: "
	checkGroups(t, validDraft("dev"), [][2]string{
		{`userData: ["#!/bin/sh\nls", "#cloud-config\npackages: [jq]", "#cloud-boothook\n#!/bin/sh"]`, ""},
		{`userData: ["#!/bin/sh", "yum install jq"]`, ".userData[1]: cloud-init would ignore"},
		{`userData: ["#!/bin/sh\r\nls"]`, ".userData[0]: …carriage return"},
		{`userData: ["#cloud-config\npackages: ["]`, ".userData[0]: …YAML"},
		{`userData: ["#!` + strings.Repeat("x", 12000) + `"]`, ""},
		{`userData: ["#!` + strings.Repeat("é", 3000) + `"]`, ": the user data has…bytes"},
		{`os: bottlerocket, userData: ["#!/bin/sh"]`, ".userData: Bottlerocket has no shell"},
		{"os: bottlerocket, nodeadm: {featureGates: {}}", ".nodeadm: is for AL2023"},
		{"bottlerocket: {motd: hello}", ".bottlerocket: is for Bottlerocket"},

		{"nodeadm: {instance: {localStorage: {strategy: RAID0}}, kubelet: {flags: [--v=4], config: {any: 1}}, featureGates: {FastImagePull: true}}", ""},
		{"nodeadm: {cluster: {name: other}}", ".nodeadm.cluster: …already"},
		{"nodeadm: {instance: {localStorage: {strategy: raid0}}}", ".nodeadm.instance.localStorage.strategy: …RAID0"},
		{"nodeadm: {instance: {localstorage: {}}}", "warning: .nodeadm.instance.localstorage: …localStorage?"},
		{"nodeadm: {instance: {environment: {default: {PORT: 80}}}}", ".nodeadm.instance.environment.default.PORT: …in quotes"},
		{"nodeadm: {kubelet: {flags: --v=4}}", ".nodeadm.kubelet.flags: …a list"},
		{`nodeadm: {containerd: {config: "[plugins"}}`, ".nodeadm.containerd.config: is not TOML"},

		{rocket + `{motd: "it's", kernel: {sysctl: {vm.swappiness: "1"}}, container-registry: {mirrors: [{registry: docker.io, endpoint: [a]}]}}`, ""},
		{rocket + "{settings: {motd: hello}}", ".bottlerocket.settings: …up one level"},
		{rocket + "{kernal: {}}", "warning: .bottlerocket.kernal: …kernel?"},
		{rocket + "{kubernetes: {api-server: other}}", ".bottlerocket.kubernetes.api-server: …already"},
		{rocket + `{motd: 'say "hello"'}`, ".bottlerocket.motd: EKS cannot merge…double quote"},
		{rocket + `{motd: 'say "hello"'}, ami: ami-0123456789abcdef0`, ""},
		{rocket + "{pki: {my.ca: {trusted: true}}}", `.bottlerocket.pki["my.ca"]: EKS cannot merge…table`},
		{rocket + "{ntp: {time-servers: [a, 1]}}", ".bottlerocket.ntp.time-servers: EKS cannot merge…mixed"},
		{rocket + "{ntp: {time-servers: [null]}}", ": write the user data"},

		{"kubelet: {maxPods: 20, kubeReserved: {cpu: 1}, evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: 1m30s}}", ""},
		{"kubelet: {maxPods: 30}", "warning: .kubelet.maxPods: m6i.large has addresses for only 29"},
		{"kubelet: {maxPods: 4}", ".kubelet.maxPods: 4 is not from 5"},
		{"kubelet: {systemReserved: {memory: 1GB}}", ".kubelet.systemReserved.memory: …not a quantity"},
		{"kubelet: {evictionHard: {memory: 5%}}", ".kubelet.evictionHard.memory: …memory.available"},
		{"kubelet: {evictionSoft: {pid.available: 5%}}", ".kubelet.evictionSoft: pid.available is in only one"},
		{"kubelet: {imageGCHighThresholdPercent: 70}", ".kubelet: …low threshold is 80%"},
		{"kubelet: {clusterDNS: [coredns]}", ".kubelet.clusterDNS[0]: …not an IP address"},
	})
}

func TestAGroupsDisksTagsAndSizesAreChecked(t *testing.T) {
	disk := func(keys string) string { return "disks: [{device: /dev/xvdc, " + keys + "}]" }
	checkGroups(t, validDraft("dev"), [][2]string{
		{"disks: [{device: /dev/xvda, iops: 4000, throughput: 1000}, {device: /dev/sdb, gib: 500, type: st1}]", ""},
		{"os: bottlerocket, disks: [{device: /dev/xvdb, snapshot: snap-0123456789abcdef0}]", ""},
		{"os: bottlerocket, disks: [{device: /dev/xvda, gib: 9}]", ".disks[0].device: …taken"},
		{"disks: [{device: /dev/xvdc, gib: 9}, {device: /dev/sdc, gib: 9}]", ".disks[1].device: …taken"},
		{"disks: [{device: /dev/xvda, gib: 99}]", ".disks[0].gib: …diskGiB"},
		{"disks: [{device: /dev/xvda, snapshot: snap-01234567}]", ".disks[0].snapshot: …from the image"},
		{"disks: [{gib: 9}]", ".disks[0].device: is required"},
		{disk("type: gp3"), ".disks[0].gib: is required"},
		{disk("gib: 9, type: st1"), ".disks[0].gib: 9 is not from 125"},
		{disk("gib: 9, type: io2"), ".disks[0].iops: is required"},
		{disk("gib: 10, iops: 6000"), ".disks[0].iops: 6000 is not from 3000 to 5000"},
		{disk("gib: 10, throughput: 800"), ".disks[0].throughput: …the most is 750"},
		{disk("gib: 500, type: sc1, throughput: 200"), ".disks[0].throughput: sc1 has no such"},

		{`tags: {Name: worker, k8s.io/cluster-autoscaler/enabled: ""}`, ""},
		{"tags: {eks:cluster-name: other}", ".tags.eks:cluster-name: …reserved"},
		{"tags: {team: a&b}", ".tags.team: …not a tag's value"},
		{"tags: {" + repeated(11, "t%d: a") + "}", ".tags: …the limit is 10"},

		{"size: 2, minSize: 0, maxSize: 9, update: {maxUnavailable: 3, force: true}, repair: true, sshKey: my key", ""},
		{"size: 2, minSize: 3", ".minSize: 3 is not from 0 to 2"},
		{"update: {maxUnavailable: 0%}", ".update.maxUnavailable: …from 1 to 100"},
		{"sshKey: schlüssel", ".sshKey: …key pair"},
	})
}
