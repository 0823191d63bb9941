package tests

import (
	"strings"
	"testing"
)

func TestAReplacedClusterComesBackWholeInOneRun(t *testing.T) {
	p := newSandbox(t)
	p.set("dev", `clusters: {hub: {version: "1.35"}, shop: {version: "1.35", addons: {karpenter: {}}}}`)
	p.up("dev")
	const inEKS = `aws eks list-access-entries --cluster-name dev-shop; aws eks list-addons --cluster-name dev-shop
		aws eks list-pod-identity-associations --cluster-name dev-shop --query 'sort(associations[].serviceAccount)'`
	karpenter := deployment("kube-system", "karpenter")
	entries, uid := p.inShell("dev", inEKS).exits(0, "karpenter"), p.cluster("dev", "shop").uid(karpenter)

	p.inShell("dev", `pulumi state taint --yes 'urn:pulumi:dev::keelson::keelson:cluster:Cluster$eks:index:Cluster$aws:eks/cluster:Cluster::shop-eksCluster'`).exits(0)
	p.startUp("dev").exits(1, "this would replace cluster/shop")
	table := p.startUp("dev", "--allow-delete", "cluster/shop").exits(0, "shop: stopping Argo CD's syncs")
	wantRows(t, table, `shop karpenter \S+ argocd Synced Healthy`)
	if p.cluster("dev", "shop").uid(karpenter) == uid {
		t.Error("the cluster is still the old one")
	}
	if now := p.inShell("dev", inEKS).exits(0); strings.TrimSpace(now) != strings.TrimSpace(entries) {
		t.Errorf("EKS had %s\nand now has %s", entries, now)
	}
	p.wantNoChanges("dev")
}
