package cloud

import (
	"net/url"
	"testing"
	"time"
)

func TestAutoModeIsDescribedAsOffAndCannotBeTurnedOff(t *testing.T) {
	const network = `"kubernetesNetworkConfig":{"elasticLoadBalancing":{"enabled":false}}`
	w := newWorld(t).withHub()
	w.hub("GET ", "").has("cluster.computeConfig.enabled", "false").has("cluster.storageConfig.blockStorage.enabled", "false")
	w.hub("POST /update-config", "{"+network+"}").refused("InvalidParameterException", "type for cluster update")
	w.hub("POST /update-config", `{"computeConfig":{"enabled":false},"storageConfig":{"blockStorage":{"enabled":false}},`+network+"}").
		refused("InvalidRequestException", "Auto Mode is not enabled")
}

func TestWhatComesBeforeItsAssociationIsEffectiveHasNoCredentials(t *testing.T) {
	w := newWorld(t).withHub(`"tags":{"sandbox.keelson.dev/identity-after":"1m"}`)
	role := w.role(home, "pods", trustService("pods.eks"))
	associate := func(account string) response {
		return w.hub("POST /pod-identity-associations", `{"namespace":"kube-system","serviceAccount":"`+account+`","roleArn":"`+role+`"}`)
	}
	w.addNodes().ok()
	associate("aws-node").ok()
	associate("ebs-csi-controller-sa").ok()
	w.hub("POST /addons", `{"addonName":"vpc-cni"}`).ok()
	if w.AdmitPod(hub, "kube-system", "aws-node") == "" || w.AdmitPod(hub, "kube-system", "default") != "" {
		t.Error("only the pods of a new association are too early")
	}

	w.wait(time.Minute)
	if problem := w.AdmitPod(hub, "kube-system", "aws-node"); problem != "" {
		t.Error(problem)
	}
	w.hub("POST /addons", `{"addonName":"aws-ebs-csi-driver"}`).has("addon.status", `"ACTIVE"`)
	w.hub("GET /addons/vpc-cni", "").has("addon.status", `"CREATE_FAILED"`)

	w.admin.eks("POST /tags/"+url.QueryEscape(w.hub("GET ", "").text("cluster.arn")), `{"tags":{"sandbox.keelson.dev/identity-after":"soon"}}`).ok()
	associate("other").refused("a duration such as 10s")
}

func TestARunningClusterAlwaysHasMoreLogsAndADeletedOneOnce(t *testing.T) {
	const group = "/aws/eks/hub/cluster"
	if newWorld(t).withHub().eks.WritesTo(home, region, group) {
		t.Error("a cluster without logging writes logs")
	}
	w := newWorld(t).withHub(`"logging":{"clusterLogging":[{"types":["audit"],"enabled":true}]}`)
	if !w.eks.WritesTo(home, region, group) || w.eks.WritesTo(abroad, region, group) || w.eks.WritesTo(home, region, "hub") {
		t.Error("a cluster writes to its own group, and to no other")
	}
	w.hub("DELETE ", "").ok()
	if first, second := w.eks.WritesTo(home, region, group), w.eks.WritesTo(home, region, group); !first || second {
		t.Errorf("after its deletion, it writes: %t, and again: %t", first, second)
	}
}
