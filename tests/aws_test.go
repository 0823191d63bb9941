package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func wantChanges(t *testing.T, changes []string, allowedOps []string, wanted ...string) {
	t.Helper()
	for _, change := range changes {
		if op, _, _ := strings.Cut(change, " "); !slices.Contains(allowedOps, op) {
			t.Errorf("unexpected: %s", change)
		}
	}
	for _, change := range wanted {
		if !slices.Contains(changes, change) {
			t.Errorf("no %q among %q", change, changes)
		}
	}
}

func TestAStackChangesHandsAndGrowsInPlace(t *testing.T) {
	const (
		roles   = "arn:aws:iam::" + account + ":role/"
		creator = roles + "teams/platform/alice"
		other   = "arn:aws:iam::" + account + ":user/bob"
		deploy  = roles + "keelson-dev-deploy"
	)
	p := newSandbox(t)
	p.set("dev", `ci: {github: example/platform}`, `clusters: {hub: {version: "1.34"}}`, patches,
		`network: {cidr: 10.10.0.0/16, zones: [us-east-1b, us-east-1c], endpoints: [ecr.api]}`,
		`access: {admins: ["`+creator+`", "`+other+`"], publicCidrs: [203.0.113.0/24], privateFrom: [10.200.0.0/16]}`)

	p.step("strangers are refused", func(*testing.T) {
		p.startUp("dev", "--as", roles+"stranger").exits(1, "keelson:access.admins", "not among the admins")
		p.startUp("dev", "--as", "arn:aws:iam::999999999999:role/alice").exits(1, "the credentials are for account 999999999999")
	})
	p.step("one admin creates it", func(*testing.T) {
		p.up("dev", "--as", creator)
		p.start("bootstrap", "dev", "--sandbox").exits(0, "unchanged bucket example-dev", deploy)
	})
	p.step("its patches have arrived as the plan says", func(t *testing.T) {
		wantPatched(t, p)
		wantPlanAsDeployed(t, p)
	})
	p.longStep("another finds nothing to change", func(*testing.T) { p.ok("preview", "dev", "--sandbox", "--expect-no-changes", "--as", other) })
	p.step("what EKS would refuse is refused first", func(*testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.33"}}`, `network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}`)
		p.startUp("dev", "--as", other).exits(1, "would be a downgrade", "put us-east-1c back")
	})
	p.longStep("so are its other limits", func(*testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.36"}}`, `network: {cidr: 10.10.0.0/16, zones: [us-east-1b, us-east-1c]}`)
		p.startUp("dev").exits(1, "keelson:clusters.hub.version", "would skip a minor version")
		p.set("dev", `clusters: {hub: {version: "1.35", nodeGroups: {old: {version: "1.34"}}}}`, `network: {cidr: 10.10.0.0/16, zones: [us-east-1b, us-east-1c]}`)
		p.startUp("dev").exits(1, "group old of hub is new")
		p.set("dev", `clusters: {hub: {version: "1.34"}, new: {version: "1.34"}}`, `network: {cidr: 10.10.0.0/16, zones: [us-east-1b, us-east-1c, us-east-1e]}`)
		p.startUp("dev").exits(1, "us-east-1e is use1-az3 in this account")
		p.set("dev", `clusters: {hub: {version: "1.34"}}`, `dns: {zone: dev.example.com, delegated: true}`)
		p.startUp("dev").exits(1, "nothing can delegate to it")
		p.set("dev", `dns: {}`)
	})
	p.step("a zone, a node group and a version replace nothing", func(t *testing.T) {
		p.set("dev", `network: {cidr: 10.10.0.0/16, zones: [us-east-1c, us-east-1a, us-east-1b], endpoints: [ecr.api]}`,
			`clusters: {hub: {version: "1.35", nodeGroups: {batch: {os: bottlerocket, arch: arm64, spot: true, taints: [{key: batch, effect: NoSchedule}]}}}}`)
		p.set("dev", `hub: {cluster: hub, members: {guest: {account: "`+account+`"}, adopter: {account: "`+account+`"}}}`)
		wantChanges(t, p.changes("dev", "--as", previewRole), []string{"create", "update"},
			"create aws:ec2/subnet:Subnet network/private-a", "create aws:eks/nodeGroup:NodeGroup hub/batch",
			"update aws:eks/cluster:Cluster hub-eksCluster", "update aws:eks/nodeGroup:NodeGroup hub/system", "update aws:eks/addon:Addon hub/kube-proxy")
		if full {
			p.start("preview", "dev", "--sandbox", "--expect-no-changes").exits(2)
		}
		p.up("dev", "--as", deploy)
		p.wantNoChanges("dev")
		p.inShell("dev", "aws eks describe-cluster --name dev-hub --query cluster.version").exits(0, "1.35")
	})
	p.longStep("the upgrade is rolled back, nodes first, and made again", func(t *testing.T) {
		const batch = `batch: {os: bottlerocket, arch: arm64, spot: true, taints: [{key: batch, effect: NoSchedule}]`
		p.set("dev", `clusters: {hub: {version: "1.34"}}`)
		p.startUp("dev").exits(1, "only after these have", "node group system", "kube-proxy")
		p.set("dev", `clusters: {hub: {version: "1.35", eksAddons: {kube-proxy: v1.34.0-eksbuild.2}, nodeGroups: {system: {version: "1.34"}, `+batch+`, version: "1.34"}}}}`)
		p.up("dev")
		p.set("dev", `clusters: {hub: {version: "1.34", nodeGroups: {`+batch+`}}}}`)
		wantChanges(t, p.changes("dev", "--as", previewRole), []string{"update"}, "update aws:eks/cluster:Cluster hub-eksCluster")
		p.up("dev", "--as", deploy)
		p.wantNoChanges("dev")
		p.inShell("dev", "aws eks describe-cluster --name dev-hub --query cluster.version").exits(0, "1.34")
		p.set("dev", `clusters: {hub: {version: "1.35", nodeGroups: {`+batch+`}}}}`)
		p.up("dev")
	})
	p.step("another stack uses its VPC, and a third only that stack's cluster", func(t *testing.T) { tryExisting(t, p) })
	p.longStep("another admin destroys it", func(*testing.T) {
		p.ok("destroy", "guest", "--sandbox")
		p.ok("destroy", "dev", "--sandbox", "--as", other)
		p.inShell("dev", `test "$(aws eks list-clusters --query 'length(clusters)')" = 0`).exits(0)
	})
}

func tryExisting(t *testing.T, p *project) {
	t.Helper()
	found := strings.Fields(p.inShell("dev", `aws ec2 describe-subnets --filters 'Name=tag:Name,Values=dev-private-*' --query 'Subnets[].[VpcId,SubnetId]' --output text`).exits(0))
	p.set("dns", `environment: dev`, `account: "222222222222"`, // it only leads a shell to the parent zone's account
		`access: {admins: ["arn:aws:iam::222222222222:role/admin"], publicCidrs: [203.0.113.0/24]}`)
	parent := p.createZone("dns", "example.com")
	p.inShell("dns", `aws iam create-role --role-name delegation --assume-role-policy-document '{"Version": "2012-10-17", "Statement":
		[{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "arn:aws:iam::`+account+`:root"}}]}'
		aws iam put-role-policy --role-name delegation --policy-name as-documented --policy-document '{"Version": "2012-10-17", "Statement": [
			{"Effect": "Allow", "Action": ["route53:GetHostedZone", "route53:ListResourceRecordSets", "route53:ChangeResourceRecordSets"],
				"Resource": "arn:aws:route53:::hostedzone/`+parent+`"},
			{"Effect": "Allow", "Action": "route53:GetChange", "Resource": "*"}]}'`).exits(0)

	joins := []string{`environment: dev`, `hub: {account: "` + account + `", cluster: dev-hub, from: [10.10.0.0/16]}`}
	p.set("guest", append(joins, `clusters: {web: {version: "1.35"}}`,
		fmt.Sprintf(`network: {vpcId: %s, privateSubnets: [%s, %s]}`, found[0], found[1], found[3]),
		`dns: {zone: guest.example.com, parent: {zoneId: `+parent+`, roleArn: "arn:aws:iam::222222222222:role/delegation"}}`)...)
	p.up("guest")
	p.inShell("dns", "aws route53 list-resource-record-sets --hosted-zone-id "+parent).exits(0, "guest.example.com")

	p.set("adopter", append(joins, `network: {}`, `clusters: {web: {existing: guest-web, delivery: helm}}`, `addons: {metrics-server: {}}`)...)
	wantRows(t, p.up("adopter"), `web metrics-server \S+ helm Synced Healthy`)
	if full {
		p.wantNoChanges("guest")
		p.wantNoChanges("adopter")
	}
	p.ok("destroy", "adopter", "--sandbox")
	if web := p.cluster("guest", "web"); !web.has("/apis/storage.k8s.io/v1/storageclasses/gp3") || web.has(deployment("kube-system", "metrics-server")) {
		t.Error("the adopter must take its add-on and nothing else")
	}
}

// createZone creates a hosted zone in a stack's account, and returns its id.
func (p *project) createZone(stack, name string) string {
	p.t.Helper()
	id := p.inShell(stack, "aws route53 create-hosted-zone --caller-reference test --query HostedZone.Id --output text --name "+name).exits(0)
	return strings.TrimPrefix(strings.TrimSpace(id), "/hostedzone/")
}
