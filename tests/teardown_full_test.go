//go:build full

package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
)

// inventory lists what the emulated account holds, of every kind that a stack makes.
const inventory = `
	list() { aws --output text "$1" "$2" --query "$3" | tr '\t' '\n' | sort; }
	list ec2 describe-vpcs 'Vpcs[].VpcId'; list ec2 describe-subnets 'Subnets[].SubnetId'
	list ec2 describe-addresses 'Addresses[].AllocationId'; list ec2 describe-launch-templates 'LaunchTemplates[].LaunchTemplateName'
	list ec2 describe-nat-gateways "NatGateways[?State!='deleted'].NatGatewayId"; list eks list-clusters clusters
	list iam list-roles 'Roles[].RoleName'; list iam list-instance-profiles 'InstanceProfiles[].InstanceProfileName'
	list route53 list-hosted-zones 'HostedZones[].Name'; list acm list-certificates 'CertificateSummaryList[].DomainName'
	list sqs list-queues QueueUrls; list events list-rules 'Rules[].Name'; list logs describe-log-groups 'logGroups[].logGroupName'
	list kms list-aliases "Aliases[?starts_with(AliasName, 'alias/keelson')].AliasName"`

func TestDrillTeardown(t *testing.T) {
	p := newSandbox(t)
	p.useCharts(fixture.Upstream(t))
	p.set("dev", `dns: {zone: dev.example.com}`, `clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}}`,
		`addons: {aws-load-balancer-controller: {}, external-dns: {}, karpenter: {}}`)
	empty := p.inShell("dev", inventory).exits(0)
	p.up("dev")
	hub, shop := p.cluster("dev", "hub"), p.cluster("dev", "shop")
	hub.occupy()
	shop.occupy()
	byHand := record("MX", "mail", "10 mx.example.com")
	p.inZone(changeRecords("CREATE", slices.Concat(published("hub"), published("shop"), []string{byHand})...) + createVolume).exits(0)

	p.step("what blocks it is refused before anything goes", func(t *testing.T) {
		p.inShell("dev", "! pulumi destroy --yes --skip-preview").exits(0, "--run-program")
		p.start("destroy", "dev", "--sandbox").exits(1, "nothing was changed", "made: MX mail.dev.example.com. Delete")
		if shop.text(storeIngress, "metadata", "deletionTimestamp") != "" || !hub.has(argoSecrets+"dev.cluster.shop") {
			t.Error("a refused destroy has begun")
		}
	})
	p.step("a cluster that leaves the file is cleared first", func(t *testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.35"}}`)
		up := p.startUp("dev", "--allow-delete", "cluster/shop")
		shop.letGoLate(up)
		up.exits(0, "shop: these go, with their load balancers: Ingress default/store, Service default/store", "these volumes stay: vol-0store (default/data)")
		left := p.inZone(`aws route53 list-resource-record-sets --hosted-zone-id "$zone"; `+changeRecords("DELETE", byHand)).exits(0, "_owner-cname.hub.", "mail.")
		if strings.Contains(left, "shop.dev.example.com") || hub.text(storeIngress, "metadata", "deletionTimestamp") != "" {
			t.Errorf("only shop's things must go; the zone holds %s", left)
		}
	})
	p.step("a finalizer that never clears is named, and stays", func(t *testing.T) {
		p.start("destroy", "dev", "--sandbox", "--timeout", "20s").exits(1, "lost for good: the logs in", "Ingress default/store waits for ingress.k8s.aws/resources")
		if !hub.has(storeIngress) {
			t.Error("the finalizer was removed")
		}
		wantRows(t, p.ok("status", "dev", "--sandbox"), `hub aws-load-balancer-controller \S+ helm Synced Healthy`)
	})
	p.step("a repair takes an abandoned destroy back", func(t *testing.T) {
		const registration = argoSecrets + "dev.cluster.hub"
		if hub.has(registration) {
			t.Fatal("the destroy has left nothing to repair")
		}
		p.up("dev", "--repair")
		if !hub.has(registration) {
			t.Error("the cluster is not registered again")
		}
	})
	p.step("the next destroy leaves only the volume, and the log groups that EKS makes again", func(t *testing.T) {
		destroy := p.start("destroy", "dev", "--sandbox")
		hub.letGoLate(destroy)
		destroy.exits(0, "dev is empty", "8 GiB  default/data")
		want := append(strings.Fields(empty), "/aws/eks/dev-hub/cluster", "/aws/eks/dev-shop/cluster")
		slices.Sort(want)
		if left := p.inShell("dev", inventory).exits(0); !slices.Equal(slices.Sorted(strings.FieldsSeq(left)), want) {
			t.Errorf("the account holds\n%s\nand before the stack it held\n%s", left, empty)
		}
	})
	p.step("the stack comes up again", func(t *testing.T) {
		wantRows(t, p.up("dev"), `hub karpenter \S+ helm Synced Healthy`)
	})
}
