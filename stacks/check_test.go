package stacks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
)

func TestIdentityAndSourcesAreChecked(t *testing.T) {
	checkEach(t, validDraft("dev"), [][2]string{
		{"environment: prdo", "environment: …did you mean prod?"},
		{"account", "account: is required"},
		{"account: 011111111111", `account: …quote it: "011111111111"`},
		{`account: "1234"`, "account: …12 digits"},
		{"account: {secure: AAA}", "account: is encrypted…--plaintext"},
		{"region: |\n  us-east-1", "region: …remove the space or line break"},
		{"ci: {github: a/b, host: .}", "ci.host: …not a domain"},
		{"region: us-east1", "region: …not an AWS region"},
		{"backend: file://state", "backend: …not an S3 URL"},
		{"backend: s3://state/dev?region=us-east-1", ""},
		{"logDays: 0", "logDays: …0 days"},
		{"tags: {keelson:stack: a}", "tags.keelson:stack: …reserved"},
		{"tags: {team: a, Team: b}", "tags.Team: …only in case"},
		{"tags: {team: a&b}", "tags.team: …not a tag's value"},
		{"tags: {" + repeated(31, "t%d: a") + "}", "tags: …the limit is 30"},
		{"gitops", "gitops.repo: is required"},
		{"gitops: {repo: git@example.com:a/b.git, revision: v1.2}", ""},
		{`gitops: {repo: "https://me:password@example.com/a.git"}`, "gitops.repo: is not an https:// or SSH URL without credentials"},
		{`charts: {mirror: "http://example.com"}`, "charts.mirror: …https://"},
		{"ci: {github: a/b, gitlab: a/b}", "ci: …exactly one"},
		{"ci: {github: a/*}", "ci.github: …not a GitHub repository"},
	})
	checkEach(t, validDraft("prod-eu"), [][2]string{{"environment", "environment: is required…dev, prod, stage"}})
}

func TestDNSIsChecked(t *testing.T) {
	long := strings.Repeat("a", 60) + ".example.com"
	checkEach(t, validDraft("dev"), [][2]string{
		{"dns: {zone: Dev.Example.com.}", ""},
		{"dns: {delegated: true}", "dns.zone: is required"},
		{`dns: {zone: "*.example.com"}`, "dns.zone: …not a domain"},
		{"dns: {zone: " + long + "}", "dns.zone: …certificate: false"},
		{"dns: {zone: " + long + ", certificate: false}", ""},
		{"dns: {zone: example.com, parent: {}}", ""},
		{"dns: {zone: example.com, parent: {roleArn: arn:aws:iam::111111111111:role/a}}", "dns.parent.zoneId: is required"},
		{"dns: {zone: 203.0.113.7}", "dns.zone: …an address"},
		{"dns: {zone: .}", "dns.zone: …not a domain"},
		{"dns: {zone: " + strings.Repeat("label.", 42) + "com, certificate: false}", "dns.zone: …253"},
		{"dns: {zone: example.com, parent: {zoneId: Z123456, roleArn: admin}}", "dns.parent.roleArn: …not the ARN"},
	})
}

func TestAddonsGetNoCertificateOfAZoneThatIsNotDelegated(t *testing.T) {
	for keys, want := range map[string]bool{"": false, "delegated: true": true, "parent: {zoneId: Z123456}": true, "delegated: true, certificate: false": false} {
		s := newProject(t).valid(validDraft("dev").with("dns: {zone: example.com, " + keys + "}"))
		if got := clusterOf(s, "hub").Helm.Cluster.CertificateARN != ""; got != want {
			t.Errorf("%q: got %t", keys, got)
		}
	}
}

func TestTheNetworkIsChecked(t *testing.T) {
	const (
		zones   = "zones: [us-east-1a, us-east-1b]"
		subnets = "privateSubnets: [subnet-00000001, subnet-00000002]"
	)
	checkEach(t, validDraft("dev"), [][2]string{
		{"network: {cidr: 10.0.0.0/20, endpoints: [ecr.api], " + zones + "}", ""},
		{"network: {cidr: 10.0.0.0/24, " + zones + "}", "network.cidr: …from /16 to /20"},
		{"network: {cidr: 10.0.1.0/16, " + zones + "}", "network.cidr: …write 10.0.0.0/16"},
		{`network: {cidr: "fd00::/56", ` + zones + "}", "network.cidr: …not an IPv4 range"},
		{"network: {cidr: 169.254.0.0/16, " + zones + "}", "network.cidr: AWS allows no VPC"},
		{"network: {cidr: 10.0.0.0/16, zones: [us-east-1a]}", "network.zones: dev needs at least 2"},
		{"network: {cidr: 10.0.0.0/16, zones: [us-east-1a, us-east-1a]}", "network.zones[1]: …twice"},
		{"network: {cidr: 10.0.0.0/16, zones: [us-east-1a, us-west-2b]}", "network.zones[1]: …us-east-1a to us-east-1f"},
		{"network: {cidr: 10.0.0.0/16, controlPlaneSubnets: [subnet-00000001], " + zones + "}", "network.controlPlaneSubnets: is for an existing VPC"},
		{"network: {cidr: 11.0.0.0/16, " + zones + "}", "warning: network.cidr: …a public range"},
		{"network: {vpcId: vpc-00000001, zones: [], controlPlaneSubnets: [], " + subnets + "}", ""},
		{"network: {" + subnets + "}", "network.vpcId: is required"},
		{"network: {vpcId: vpc-00000001}", "network.privateSubnets: …at least 2"},
		{"network: {vpcId: vpc-00000001, cidr: 10.0.0.0/16, " + subnets + "}", "network.cidr: is for a new VPC"},
	})
	checkEach(t, validDraft("prod"), [][2]string{
		{"network: {cidr: 10.0.0.0/16, " + zones + "}", "network.zones: prod needs at least 3"},
		{"network: {vpcId: vpc-00000001, " + subnets + "}", "network.privateSubnets: prod needs at least 3"},
	})
	checkEach(t, validDraft("dev").with("hub: {cluster: c0}", "clusters: {"+repeated(27, `c%d: {version: "1.35"}`)+"}"), [][2]string{
		{"network: {cidr: 10.0.0.0/20, " + zones + "}", "network.cidr: …26 clusters"},
	})
}

func TestANetworkMustHaveRoomForTheNodes(t *testing.T) {
	checkEach(t, validDraft("dev").with("network: {cidr: 10.0.0.0/20, zones: [us-east-1a, us-east-1b]}"), [][2]string{
		{"nodeGroups: {system: {size: 50}}", ""},
		{"nodeGroups: {system: {size: 51}}", "warning: network.cidr: …1014 addresses, too few for 102 nodes and their pods"},
		{"nodeGroups: {system: {size: 450}, batch: {size: 58}}", "network.cidr: …1014 addresses, too few for 1016 nodes"},
	})
}

func TestOurSectionsUnderAnotherNamespaceAreWarnedOf(t *testing.T) {
	for line, want := range map[string][]string{
		"platform:addons: {kyverno: {}}": {"warning: platform:addons: is ignored…if it is meant for Keelson"},
		"platform:clusters: {more: {}}":  {"warning: platform:clusters: is ignored"},
		"platform:protect: true":         {"warning: platform:protect: is ignored"},
		"gcp:region: europe-west1":       nil,
		"platform:owners: {a: b}":        nil,
	} {
		wantProblems(t, newProject(t).loadText("dev", validDraft("dev").String()+"  "+line+"\n"), want...)
	}
}

func TestAccessIsChecked(t *testing.T) {
	const iam = "arn:aws:iam::111111111111:"
	from := func(keys string) string { return `access: {admins: ["` + iam + `role/admin"], ` + keys + "}" }
	admin := func(arn string) string {
		return `access: {admins: ["` + iam + `user/me", "` + arn + `"], privateFrom: [10.0.0.0/8]}`
	}
	checkEach(t, validDraft("dev"), [][2]string{
		{from(""), "access: nobody could reach the clusters…publicCidrs…privateFrom"},
		{from("publicCidrs: 203.0.113.0/24"), "access.publicCidrs: must be a list"},
		{from("publicCidrs: [203.0.113.7]"), "access.publicCidrs[0]: …/32"},
		{from("publicCidrs: [10.0.0.0/8]"), "access.publicCidrs[0]: …move it to privateFrom"},
		{from("publicCidrs: [203.0.113.7/32, 203.0.113.0/24]"), "warning: access.publicCidrs[0]: …inside 203.0.113.0/24"},
		{from("publicCidrs: [0.0.0.0/0]"), "warning: access.publicCidrs[0]: …to the world"},
		{from("publicCidrs: [" + repeated(40, "203.0.113.%d/32") + "]"), ""},
		{from("publicCidrs: [" + repeated(41, "203.0.113.%d/32") + "]"), "access.publicCidrs: …the limit is 40"},
		{`hub: {cluster: a-hub, account: "111111111111", from: [` + repeated(40, "52.94.0.%d/32") + "]}", "access.publicCidrs: with the hub's there are 41 ranges"},
		{`hub: {cluster: a-hub, account: "111111111111", from: [` + repeated(39, "52.94.0.%d/32") + ", " + repeated(50, "10.0.0.%d/32") + "]}", ""},
		{from("privateFrom: [" + repeated(51, "10.0.0.%d/32") + "]"), "access.privateFrom: …the limit is 50"},
		{from(`privateFrom: [10.0.0.0/8], viewers: ["` + iam + `role/admin"]`), "access.viewers[0]: …one access entry"},
		{"access: {privateFrom: [10.0.0.0/8]}", "access.admins: …no admin"},
		{`access: {admins: ["arn:aws:iam::222222222222:role/a"], privateFrom: [10.0.0.0/8]}`, "access.admins: nobody could deploy"},
		{admin("arn:aws:iam::222222222222:role/path/a"), ""},
		{admin(iam + "user/me"), "access.admins[1]: …twice"},
		{admin(iam + "root"), "access.admins[1]: …role or user"},
		{admin("arn:aws:sts::111111111111:assumed-role/a/me"), "access.admins[1]: …session"},
		{admin("arn:aws-cn:iam::111111111111:role/a"), "access.admins[1]: …partition aws"},
		{admin(iam + "role/aws-service-role/eks.amazonaws.com/a"), "access.admins[1]: …service-linked"},
		{admin(iam + "role/AWSReservedSSO_a"), "access.admins[1]: …without its path"},
	})
	checkEach(t, validDraft("prod").with("ci: {github: a/b}"), [][2]string{
		{from("publicCidrs: [0.0.0.0/0]"), "access.publicCidrs[0]: …which prod refuses"},
		{from("publicCidrs: [128.0.0.0/1]"), "access.publicCidrs[0]: …which prod refuses"},
		{from("privateFrom: [0.0.0.0/0]"), "access.privateFrom[0]: …which prod refuses"},
		{admin(iam + "role/keelson-prod-deploy"), ""},
		{admin(iam + "role/keelson-prod-preview"), "access.admins[1]: …other rights already"},
	})
}

func TestClustersAreChecked(t *testing.T) {
	beside := func(others string) string { return `clusters: {hub: {version: "1.35"}, ` + others + "}" }
	checkEach(t, validDraft("dev"), [][2]string{
		{beside("shop: {}"), "clusters.shop.version: is required"},
		{beside("shop: {version: 1.40}"), `clusters.shop.version: …quote it: "1.40"`},
		{beside("shop: {version: 1.35.2}"), "clusters.shop.version: …not a Kubernetes minor version"},
		{beside(`shop: {version: "1.31"}`), "clusters.shop.version: …has ended"},
		{beside(`shop: {version: "1.33"}`), "warning: clusters.shop.version: …extended support until 2027-07-29…$0.60"},
		{beside(`shop: {version: "1.99"}`), "warning: clusters.shop.version: …newer than Keelson's table"},
		{beside(`Shop: {version: "1.35"}`), "clusters.Shop: …lower-case"},
		{beside(repeated(500, "c%d: {}")), "clusters: …the limit is 500"},
		{beside("old: {existing: Legacy_1}"), ""},
		{beside("old: {existing: legacy, nodeGroups: {}}"), ""},
		{beside("old: {existing: legacy, nodeGroups: {a: {}}}"), "clusters.old.nodeGroups: …only registration and add-ons"},
		{beside("old: {existing: dev-hub}"), "clusters.old.existing: …cluster hub of this stack"},
		{beside("a: {existing: legacy}, b: {existing: legacy}"), "clusters.b.existing: …cluster a of this stack"},
		{withCluster("shop", "delivery: argo-cd"), "clusters.shop.delivery: …did you mean argocd?"},
		{withCluster("shop", "labels: {keelson.dev/stack: a}"), `clusters.shop.labels["keelson.dev/stack"]: …reserved`},
		{withCluster("shop", "labels: {tier: a b}"), "clusters.shop.labels.tier: …label's value"},
		{withCluster("hub", "paused: true"), "clusters.hub.paused: has no effect"},
		{withCluster("shop", "flux: {path: apps}"), "clusters.shop.flux: has no effect"},
		{withCluster("shop", "delivery: flux, flux: {path: ../apps}"), "clusters.shop.flux.path: …inside the repository"},
		{withCluster("shop", "eksAddons: {core-dns: v1.12.0-eksbuild.1}"), "clusters.shop.eksAddons.core-dns: …did you mean coredns?"},
		{withCluster("shop", "eksAddons: {coredns: latest}"), "clusters.shop.eksAddons.coredns: …eksbuild"},
	})
}

func TestTheSameVersionIsWarnedOfAndThenRefusedAsTimePasses(t *testing.T) {
	p := newProject(t)
	for year, want := range map[int]string{2028: "warning: clusters.hub.version: …extended", 2029: "clusters.hub.version: …has ended"} {
		t.Setenv(options.TodayVariable, fmt.Sprint(year, "-01-01"))
		wantProblems(t, p.load(validDraft("dev").with(`clusters: {hub: {version: "1.35"}}`)), want)
	}
}

func TestNodeGroupsAreChecked(t *testing.T) {
	var cases [][2]string
	for _, tt := range [][2]string{
		{"os: bottlerocket, arch: arm64, instanceTypes: [c7gn.large], image: 1.50.0-abcdef12", ""},
		{`version: "1.32", image: 1.32.0-20260101, size: 0, maxSize: 9, instanceTypes: [i4i.xlarge]`, ""},
		{"os: al2", "os: Amazon Linux 2…al2023"},
		{"arch: x86_64", "arch: …amd64, arm64"},
		{"instanceTypes: [m7g.large]", "instanceTypes[0]: …not an amd64"},
		{"size: 451", "size: …0 to 450"},
		{"size: 3, maxSize: 2", "maxSize: …3 to 450"},
		{"diskGiB: 19", "diskGiB: …20 to"},
		{"labels: {node-role.kubernetes.io/a: b}", `labels["node-role.kubernetes.io/a"]: a node cannot`},
		{"taints: [{key: a, effect: NO_SCHEDULE}]", "taints[0].effect: …did you mean NoSchedule?"},
		{`version: "1.36"`, `version: …from "1.32" to "1.35"`},
		{`version: "1.31"`, `version: …from "1.32" to "1.35"`},
		{"image: 1.34.0-20260101", "image: the group runs 1.35"},
	} {
		if tt[1] != "" {
			tt[1] = "nodeGroups.batch." + tt[1]
		}
		cases = append(cases, [2]string{"nodeGroups: {batch: {" + tt[0] + "}}", tt[1]})
	}
	checkEach(t, validDraft("dev"), append(cases,
		[2]string{withCluster("shop", "nodeGroups: {system: {taints: [{key: a, effect: NoSchedule}]}}"), "clusters.shop.nodeGroups: shop has 0 nodes without taints"},
	))
	checkEach(t, validDraft("prod"), [][2]string{{"nodeGroups: {system: {size: 2}}", "nodeGroups: hub has 2 nodes…at least 3"}})
}

func TestTeamsAreChecked(t *testing.T) {
	const repos = `repos: ["https://example.com/acme/shop-*"]`
	team := func(keys string) string { return "teams: {a: {" + repos + ", " + keys + "}}" }
	source := "{" + repos + ", namespaces: [web], sourceNamespace: apps}"
	checkEach(t, validDraft("dev").with("addons: {kyverno: {}, argo-cd: {namespaces: [apps]}}"), [][2]string{
		{team("namespaces: [web], clusters: [shop], kinds: [Service, Deployment.apps], groups: [Web Team], sourceNamespace: apps"), ""},
		{team(""), "teams.a: …deploy nothing"},
		{`teams: {a: {repos: ["*"], namespaces: [web]}}`, "teams.a.repos[0]: …only in its path"},
		{team("namespaces: [kube-system]"), "teams.a.namespaces[0]: …belongs to the platform"},
		{team("namespaces: [kyverno]"), "teams.a.namespaces[0]: …belongs to the platform"},
		{team("namespaces: [web], clusters: [shpo]"), "teams.a.clusters[0]: …did you mean shop?"},
		{team(`namespaces: [web], groups: ["a, role:admin"]`), "teams.a.groups[0]: …without commas"},
		{team("namespaces: [web], sourceNamespace: other"), "teams.a.sourceNamespace: …does not watch"},
		{"teams: {a: " + source + ", b: " + source + "}", "warning: teams.b.sourceNamespace: team a has it too"},
	})
}
