package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

const (
	storeIngress = "/apis/networking.k8s.io/v1/namespaces/default/ingresses/store"
	storeService = "/api/v1/namespaces/default/services/store"
	storePod     = "/api/v1/namespaces/default/pods/store"
	storeVolume  = "/api/v1/persistentvolumes/store"
	nodeClaim    = "/apis/karpenter.sh/v1/nodeclaims/default-x1"
	nodePool     = "/apis/karpenter.sh/v1/nodepools/default"
	nodeClass    = "/apis/karpenter.k8s.aws/v1/ec2nodeclasses/default"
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

// occupy makes what a team and the controllers would: the test itself clears the finalizers, when it sees fit.
func (c cluster) occupy() {
	c.p.t.Helper()
	named := func(name string, finalizers ...string) object { return object{"name": name, "finalizers": finalizers} }
	c.apply(storeIngress, object{"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": named("store", "ingress.k8s.aws/resources"),
		"spec": object{"defaultBackend": object{"service": object{"name": "store", "port": object{"number": 80}}}}})
	c.apply(storeService, object{"apiVersion": "v1", "kind": "Service", "metadata": named("store"),
		"spec": object{"type": "LoadBalancer", "ports": []object{{"port": 80}}}})
	c.apply(storeVolume, object{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": named("store"), "spec": object{
		"capacity": object{"storage": "8Gi"}, "accessModes": []string{"ReadWriteOnce"}, "persistentVolumeReclaimPolicy": "Delete",
		"csi": object{"driver": "ebs.csi.aws.com", "volumeHandle": "vol-0store"}, "claimRef": object{"namespace": "default", "name": "data"},
	}})
	c.apply(nodeClaim, object{"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "metadata": named("default-x1", "karpenter.sh/termination"),
		"spec": object{"nodeClassRef": object{"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}, "requirements": []object{}}})
	c.apply("/api/v1/nodes/x1", object{"apiVersion": "v1", "kind": "Node", "metadata": named("x1")})
	c.patch(nodeClaim+"/status", "status.nodeName", "x1")
	c.apply(storePod, object{"apiVersion": "v1", "kind": "Pod",
		"metadata": object{"name": "store", "annotations": object{"karpenter.sh/do-not-disrupt": "true"}},
		"spec":     object{"nodeName": "x1", "terminationGracePeriodSeconds": 0, "containers": []object{{"name": "store", "image": "store"}}}})
}

// letGoLate plays the controllers, which take their time, and wants them to run for as long as that takes.
func (c cluster) letGoLate(command *run) {
	t := c.p.t
	t.Helper()
	waits := func() bool {
		select {
		case <-command.ended:
			command.exits(0)
			t.Fatal("the command did not wait")
		default:
		}
		return true
	}
	running := func(name string) bool {
		controller := c.get(deployment("kube-system", name))
		return tree.Get[float64](controller, "status", "readyReplicas") > 0 && tree.Get[string](controller, "metadata", "deletionTimestamp") == ""
	}
	eventually(t, "the Ingress is being deleted", func() bool { return waits() && c.text(storeIngress, "metadata", "deletionTimestamp") != "" })
	eventually(t, "the volume is retained and the Service gone", func() bool {
		return waits() && !c.has(storeService) && c.text(storeVolume, "spec", "persistentVolumeReclaimPolicy") == "Retain"
	})
	throughout(t, "the Ingress and its controller stay", func() bool { return c.has(storeIngress) && running("aws-load-balancer-controller") })
	c.patch(storeIngress, "metadata.finalizers", nil)

	eventually(t, "the node is being emptied", func() bool { return waits() && !c.has(storePod) && !c.has(nodePool) })
	throughout(t, "the NodeClaim, its class and Karpenter stay, and the pool stays away", func() bool {
		return c.has(nodeClaim) && c.has(nodeClass) && running("karpenter") && !c.has(nodePool)
	})
	c.patch(nodeClaim, "metadata.finalizers", nil)
}

func changeRecords(action string, records ...string) string {
	var changes []string
	for _, record := range records {
		changes = append(changes, `{"Action": "`+action+`", "ResourceRecordSet": `+record+`}`)
	}
	return `aws route53 change-resource-record-sets --hosted-zone-id "$zone" --change-batch '{"Changes": [` + strings.Join(changes, ",") + `]}'`
}

func record(kind, name, value string) string {
	return fmt.Sprintf(`{"Type": %q, "Name": "%s.dev.example.com", "TTL": 300, "ResourceRecords": [{"Value": %q}]}`, kind, name, value)
}

// published is what a cluster's external-dns writes for a host.
func published(key string) []string {
	return []string{record("CNAME", key, "lb.elb.invalid"),
		record("TXT", "_owner-cname."+key, `"heritage=external-dns,external-dns/owner=dev-`+key+`,external-dns/resource=ingress/default/store"`)}
}

func TestDrillTeardown(t *testing.T) {
	p := newSandbox(t)
	p.useCharts(upstream(t))
	p.set("dev", `dns: {zone: dev.example.com}`, `clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}}`,
		`addons: {aws-load-balancer-controller: {}, external-dns: {}, karpenter: {}}`)
	empty := p.inShell("dev", inventory).exits(0)
	p.up("dev")
	hub, shop := p.cluster("dev", "hub"), p.cluster("dev", "shop")
	hub.occupy()
	shop.occupy()
	inZone := func(script string) *run {
		return p.inShell("dev", `zone=$(aws route53 list-hosted-zones --query 'HostedZones[0].Id' --output text); `+script)
	}
	byHand := record("MX", "mail", "10 mx.example.com")
	inZone(changeRecords("CREATE", slices.Concat(published("hub"), published("shop"), []string{byHand})...) + `
		aws ec2 create-volume --availability-zone us-east-1a --size 8 --tag-specifications 'ResourceType=volume,Tags=[
			{Key=keelson:stack,Value=dev},{Key=ebs.csi.aws.com/cluster,Value=true},
			{Key=kubernetes.io/created-for/pvc/namespace,Value=default},{Key=kubernetes.io/created-for/pvc/name,Value=data}]'`).exits(0)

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
		left := inZone(`aws route53 list-resource-record-sets --hosted-zone-id "$zone"; `+changeRecords("DELETE", byHand)).exits(0, "_owner-cname.hub.", "mail.")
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
	p.step("the next destroy leaves only the volume", func(t *testing.T) {
		destroy := p.start("destroy", "dev", "--sandbox")
		hub.letGoLate(destroy)
		destroy.exits(0, "dev is empty", "8 GiB  default/data")
		if left := p.inShell("dev", inventory).exits(0); !slices.Equal(strings.Fields(left), strings.Fields(empty)) {
			t.Errorf("the account holds\n%s\nand before the stack it held\n%s", left, empty)
		}
	})
	p.step("the stack comes up again", func(t *testing.T) {
		wantRows(t, p.up("dev"), `hub karpenter \S+ helm Synced Healthy`)
	})
}
