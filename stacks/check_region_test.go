package stacks

import "testing"

func TestWhatTheProviderCannotCreateInTheSovereignCloudIsRefused(t *testing.T) {
	const (
		network  = "network: {cidr: 10.10.0.0/16, zones: [eusc-de-east-1a, eusc-de-east-1b]"
		untested = "warning: region: …refuses this region's ARNs"
	)
	sovereign := func(sections ...string) *Stack {
		return newProject(t).load(validDraft("dev").with("region: eusc-de-east-1", network+", flowLogs: false}",
			`access: {admins: ["arn:aws-eusc:iam::111111111111:role/admin"], privateFrom: [10.99.0.0/16]}`).with(sections...))
	}
	if s := sovereign(); s.Err() != nil {
		t.Error(s.Err())
	}
	wantProblems(t, sovereign(), untested)
	wantProblems(t, sovereign("network: {vpcId: vpc-0123456789abcdef0, privateSubnets: [subnet-0123456789abcdef0, subnet-0123456789abcdef1]}"), untested)
	wantProblems(t, sovereign(network+"}"), untested, "network.flowLogs: …set it to false")
	wantProblems(t, sovereign("addons: {karpenter: {}}"), untested, "addons.karpenter: …use node groups")
	wantProblems(t, sovereign(`clusters: {hub: {version: "1.35", addons: {karpenter: {}}}}`), untested, "clusters.hub.addons.karpenter: …use node groups")
}
