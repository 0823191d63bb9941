package sandbox

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/util/cert"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

type object = map[string]any

var hubID = cloud.ClusterID{Account: account, Region: region, Name: "hub"}

// hubWithOperator returns a cluster in which the operator's image has a program, and its service account a role.
func hubWithOperator(t *testing.T, s *Sandbox) *kube.Client {
	t.Helper()
	program := filepath.Join(t.TempDir(), "operator")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./testdata/operator")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), t.Output()
	check(t, build.Run())
	check(t, s.Run(t.Context(), []Program{{Cluster: hubID, Image: "example.invalid/operator:1", Path: program}}))

	env, err := s.Env(t.Context(), roles+"deployer", region)
	check(t, err)
	callEKS(t, env, "POST", "/clusters", createCluster(t, s, env), nil)
	role := awsCLI(t, s, env, "iam", "create-role", "--role-name=operator", "--query=Role.Arn", "--assume-role-policy-document="+
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Service": "pods.eks.amazonaws.com"}, "Action": ["sts:AssumeRole", "sts:TagSession"]}]}`)
	eventually(t, "the cluster is created", func() bool {
		var described struct{ Cluster struct{ Status string } }
		callEKS(t, env, "GET", "/clusters/hub", "", &described)
		return described.Cluster.Status != "CREATING"
	})
	callEKS(t, env, "POST", "/clusters/hub/addons", `{"addonName": "eks-pod-identity-agent"}`, nil)
	callEKS(t, env, "POST", "/clusters/hub/pod-identity-associations", `{"namespace": "default", "serviceAccount": "operator", "roleArn": `+role+`}`, nil)

	kubeconfig, err := s.Kubeconfig(t.Context(), hubID)
	check(t, err)
	client, err := kube.Connect(string(kubeconfig))
	check(t, err)
	text, err := os.ReadFile("testdata/operator/objects.yaml")
	check(t, err)
	var objects map[string]object
	check(t, yaml.Unmarshal(text, &objects))
	for _, plural := range slices.Sorted(maps.Keys(objects)) {
		check(t, client.Create(t.Context(), kube.Resource(objects[plural]["apiVersion"].(string), plural).In("default"), objects[plural], nil))
	}
	return client
}

func TestAPodRunsAsAProcessOfItsOwn(t *testing.T) {
	if err := isolate.Check(t.Context()); err != nil {
		t.Skip(err)
	}
	s, ctx := started(t), t.Context()
	client := hubWithOperator(t, s)
	configMaps, operator := kube.Resource("v1", "configmaps").In("default"), kube.Deployments.In("default").Named("operator")
	setMood := func(mood string) {
		check(t, client.MergePatch(ctx, configMaps.Named("operator"), tree.Nest("data.state", mood)))
	}
	logOf := func(pod Pod) string {
		text, _ := os.ReadFile(pod.Log) // There is none before the first start.
		return string(text)
	}
	// await returns the two pods that are not gone, once a condition holds for both.
	await := func(what string, holds func(Pod) bool) (pods []Pod) {
		t.Helper()
		eventually(t, what, func() bool {
			pods = slices.DeleteFunc(statusOf(t, s).Clusters[0].Pods, func(pod Pod) bool { return pod.Gone })
			return len(pods) == 2 && holds(pods[0]) && holds(pods[1])
		})
		return pods
	}

	await("the pods wait for their Secret", func(pod Pod) bool { return strings.Contains(pod.Problem, "volume certs") })
	certificate, key, err := cert.GenerateSelfSignedCertKey("operator.default.svc", nil, nil)
	check(t, err)
	check(t, client.Create(ctx, kube.Secrets.In("default"), object{
		"metadata": object{"name": "operator"}, "data": object{"tls.crt": certificate, "tls.key": key},
	}, nil))
	for _, pod := range await("both run", func(pod Pod) bool { return pod.Problem == "" && strings.Contains(logOf(pod), "probed while slow") }) {
		if pod.Ready {
			t.Errorf("a process that runs and fails its probe shows as %+v", pod)
		}
	}

	setMood("ready")
	first := await("both are ready, and have reached their Service", func(pod Pod) bool { return pod.Ready && strings.Contains(logOf(pod), "service: 200") })
	for _, want := range []string{
		`arguments ["hello" "world" "1024"] on ` + strings.TrimPrefix(first[0].Name, "default/") + ", with 1 network interface",
		"configmaps: 200", "secrets: 403", `credentials: 200 "{\"AccessKeyId`, `elsewhere: 403 "the sandbox reaches only loopback`,
	} {
		if !strings.Contains(logOf(first[0]), want) {
			t.Errorf("the log lacks %s:\n%s", want, logOf(first[0]))
		}
	}

	check(t, client.Create(ctx, kube.Webhooks[0], object{"metadata": object{"name": "operator"}, "webhooks": []object{{
		"name": "operator.example.com", "sideEffects": "None", "admissionReviewVersions": []string{"v1"},
		"rules":        []object{{"apiGroups": []string{""}, "apiVersions": []string{"v1"}, "operations": []string{"CREATE"}, "resources": []string{"configmaps"}}},
		"clientConfig": object{"caBundle": certificate, "service": object{"namespace": "default", "name": "operator", "path": "/validate"}},
	}}}, nil))
	eventually(t, "the webhook refuses", func() bool {
		return strings.Contains(fmt.Sprint(client.DryRun().Create(ctx, configMaps, tree.Nest("metadata.name", "trial"), nil)), "the operator says no")
	})

	alive := remember(t, slices.DeleteFunc(statusOf(t, s).Processes, func(p proc.Info) bool { return !strings.Contains(p.Name, "_operator-") }))
	if len(alive()) != 2 {
		t.Errorf("the pods' processes are %v", alive())
	}
	check(t, client.MergePatch(ctx, operator, tree.Nest("spec.template.metadata.labels.version", "2")))
	await("new pods have taken over", func(pod Pod) bool { return pod.Ready && pod.Name != first[0].Name && pod.Name != first[1].Name })
	eventually(t, "the old processes have ended", func() bool { return len(alive()) == 0 })
	if !strings.Contains(logOf(first[0]), "asked to end") {
		t.Errorf("an old process was not asked to end:\n%s", logOf(first[0]))
	}

	setMood("crash")
	crashed := await("both have crashed", func(pod Pod) bool { return !pod.Ready && strings.Contains(pod.Problem, "crashing on purpose") })
	eventually(t, "the pod itself says so", func() bool {
		var pod object
		check(t, client.Get(ctx, kube.Pods.In("default").Named(strings.TrimPrefix(crashed[0].Name, "default/")), &pod))
		status := fmt.Sprint(pod["status"])
		return strings.Contains(status, "CrashLoopBackOff") && strings.Contains(status, "crashing on purpose")
	})
	setMood("ready")
	await("both have started again", func(pod Pod) bool { return pod.Ready })
}
