package stacks

import (
	"slices"
	"testing"
)

func TestTheHubIsChecked(t *testing.T) {
	const other = `cluster: ops-hub, account: "222222222222"`
	checkEach(t, validDraft("dev"), [][2]string{
		{"hub", "hub.cluster: is required"},
		{"hub: {cluster: hbu}", "hub.cluster: …did you mean hub?"},
		{withCluster("hub", "existing: legacy"), "hub.cluster: an existing cluster cannot be the hub"},
		{"hub: {cluster: hub, region: us-west-2}", "hub.region: is for joining"},
		{"hub: {cluster: hub, members: {stage: {}}}", "hub.members.stage.account: is required"},
		{`hub: {cluster: hub, members: {dev: {account: "111111111111"}}}`, "hub.members.dev: …its own hub"},
		{"hub: {" + other + ", region: eu-west-1, from: [10.20.0.0/16]}", ""},
		{"hub: {cluster: ops-hub, account: 022222222222}", "hub.account: …quote it"},
		{"hub: {" + other + ", region: cn-north-1}", "hub.region: …partitions"},
		{"hub: {" + other + ", from: [10.10.0.0/19]}", "hub.from[0]: …inside this stack's own VPC"},
		{"hub: {" + other + ", members: {stage: {}}}", "hub.members: …has no members"},
	})
	checkEach(t, validDraft("dev").with("hub: {"+other+"}"), [][2]string{
		{"clusters: {old: {existing: legacy}}", "warning: network: has no effect"},
	})
}

func TestAStackIsComparedWithTheProjectsOthers(t *testing.T) {
	hosting := func(name, member string) draft {
		return validDraft(name).with("hub: {cluster: hub, members: {" + member + `: {account: "111111111111"}}}`)
	}
	joining := func(name, hub string) draft {
		return validDraft(name).with("hub: {cluster: "+hub+`, account: "111111111111"}`, ownRange)
	}
	const (
		hubRange = "network: {cidr: 10.10.16.0/20, zones: [us-east-1a, us-east-1b]}"
		private  = `hub: {cluster: dev-hub, account: "111111111111", from: [10.0.0.0/8]}`
		noPublic = `access: {admins: ["arn:aws:iam::111111111111:role/admin"], privateFrom: [10.0.0.0/8]}`
	)
	for _, tt := range []struct {
		other, stack draft
		want         []string
	}{
		{hosting("dev", "stage"), joining("stage", "dev-hub"), nil},
		{hosting("prod", "prod-eu"), joining("prod-eu", "prod-hub").with("environment: prod"), nil},
		{hosting("dev", "prod"), joining("prod", "dev-hub"), []string{"hub.cluster: prod never joins a hub outside prod"}},
		{hosting("prod", "dev"), joining("dev", "prod-hub"), []string{"hub.cluster: only prod joins"}},
		{hosting("dev", "qa"), joining("stage", "dev-hub"), []string{`hub.cluster: …add stage: {account: "111111111111"}…Pulumi.dev.yaml`}},
		{hosting("dev", "stage"), joining("stage", "hub"), []string{"hub.cluster: …did you mean dev-hub?"}},
		{hosting("dev", "stage"), joining("stage", "dev-shop"), []string{"hub.cluster: …is not its hub…did you mean dev-hub?"}},
		{hosting("dev", "stage"), joining("stage", "dev-hbu"), []string{"warning: hub.cluster: no stack…did you mean dev-hub?"}},
		{hosting("dev", "stage"), joining("stage", "elsewhere-hub"), nil},
		{hosting("dev", "stage"), joining("stage", "dev-hub").with("region: us-west-2", "network: {vpcId: vpc-00000001, privateSubnets: [subnet-00000001, subnet-00000002]}"), []string{"warning: hub.cluster: …but not in…region: us-east-1"}},
		{hosting("dev", "stage"), joining("stage", "dev-hub").with(hubRange), []string{"warning: network.cidr: …overlaps 10.10.0.0/16 in Pulumi.dev.yaml"}},
		{hosting("dev", "stage"), joining("stage", "dev-hub").with(hubRange, private, noPublic), []string{"network.cidr: …no route"}},
		{
			hosting("dev", "stage"),
			joining("stage", "dev-hub").with(hubRange, private, noPublic, `clusters: {shop: {version: "1.35", delivery: helm}}`),
			[]string{"warning: network.cidr: …cannot be connected"},
		},
		{joining("qa", "dev-hub"), joining("stage", "dev-hub"), nil},
		{joining("qa", "dev-hub").with(private), joining("stage", "dev-hub").with(private), []string{"warning: network.cidr: …Pulumi.qa.yaml"}},
		{validDraft("dev"), validDraft("prod").with("backend: s3://example-dev/prod"), []string{"backend: prod shares this bucket with Pulumi.dev.yaml"}},
		{validDraft("dev"), validDraft("dev-2").with("environment: dev", "backend: s3://example-dev"), nil},
		{validDraft("dev").with("region: [", "account"), validDraft("stage"), nil},
		{
			validDraft("prod").with(`clusters: {hub: {version: "1.35"}, eu-shop: {version: "1.35"}}`),
			validDraft("prod-eu").with("environment: prod"),
			[]string{"clusters.shop: …Pulumi.prod.yaml is called prod-eu-shop too"},
		},
	} {
		p := newProject(t)
		p.load(tt.other)
		wantProblems(t, p.load(tt.stack), tt.want...)
	}
}

func TestAHubManagesItsOwnAccountAndItsMembers(t *testing.T) {
	s := newProject(t).valid(validDraft("dev").with(`hub: {cluster: hub, members: {a: {account: "222222222222"}, b: {account: "222222222222"}}}`))
	if got := clusterOf(s, "hub").Helm.Cluster.ManagedAccounts; !slices.Equal(got, []string{"111111111111", "222222222222"}) {
		t.Errorf("got %q", got)
	}
}
