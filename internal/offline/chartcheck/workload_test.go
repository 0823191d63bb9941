package chartcheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/manifest"
)

// inContainer and inPod return a Deployment that is valid but for these keys.
func inContainer(keys string) string { return inPod("containers: [{name: c, image: i, " + keys + "}]") }

func inPod(keys string) string {
	if !strings.Contains(keys, "containers:") {
		keys += ", containers: [{name: c, image: i}]"
	}
	return controller("Deployment", "", "labels: {app: w}", keys)
}

func controller(kind, spec, podMetadata, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: w}, spec: {selector: {matchLabels: {app: w}}, template: {metadata: {%s}, spec: {%s}}, %s}}",
		kind, podMetadata, podSpec, spec)
}

const oneContainer = "containers: [{name: c, image: i}]"

// workloads holds the flaw of each workload, or "" for a valid one. The full tests ask a real API server about each.
var workloads = [][2]string{
	{inContainer(`env: [{name: A, value: "1"}, {name: B}], args: [a], ports: [{containerPort: 80}], resources: {requests: {cpu: 0.5, memory: 1000Mi}, limits: {cpu: 1, memory: 1Gi}}`), ""},
	{inPod("volumes: [{name: v, emptyDir: {}}], affinity: {}, tolerations: [{operator: Exists}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]"), ""},
	{controller("StatefulSet", "volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]",
		"labels: {app: w}", "containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]"), ""},
	{"{apiVersion: batch/v1, kind: Job, metadata: {name: w}, spec: {template: {spec: {restartPolicy: Never, " + oneContainer + "}}}}", ""},
	{inContainer("resources: {requests: {cpu: null}, limits: {memory: null}}"), ""},
	{inContainer("env: [{name: A, value: 1}]"), "env.value has a JSON number where Kubernetes wants text"},
	{inContainer("env: [{name: A, value: yes}]"), "env.value has a JSON bool"},
	{inContainer("env: {A: b}"), "env has a JSON object where Kubernetes wants a list"},
	{inContainer("args: [{a: b}]"), "args has a JSON object"},
	{inContainer("resources: {requests: {memory: 512Mi}, limits: {memory: 256Mi}}"), "requests 512Mi of memory, which is more than its limit of 256Mi"},
	{inContainer("resources: {limits: {memory: 1GB}}"), "an amount of memory"},
	{inContainer("volumeMounts: [{name: v, mountPath: /v}]"), `mounts the volume "v"`},
	{inContainer("ports: [{containerPort: 70000}]"), "containerPort"},
	{inPod("containers: []"), "no containers"},
	{inPod("containers: [{name: c}]"), "has no image"},
	{inPod("containers: [{name: C_1, image: i}]"), "a name of its own"},
	{inPod("initContainers: [{name: c, image: i}]"), "a name of its own"},
	{inPod("nodeSelector: {spot: true}"), "nodeSelector has a JSON bool"},
	{inPod("tolerations: {key: a}"), "tolerations has a JSON object"},
	{inPod("imagePullSecrets: [a]"), "imagePullSecrets has a JSON string where Kubernetes wants a map"},
	{controller("Deployment", "replicas: two", "labels: {app: w}", oneContainer), "spec.replicas has a JSON string"},
	{controller("Deployment", "replicas: -1", "labels: {app: w}", oneContainer), "negative"},
	{controller("DaemonSet", "", "labels: {app: other}", oneContainer), "selector does not match"},
	{controller("Deployment", "", "labels: {app: w, team: a b}", oneContainer), `the label "team"`},
	{controller("Deployment", "", "labels: {app: w}, annotations: {port: 80}", oneContainer), "annotations has a JSON number"},
	{`{apiVersion: batch/v1, kind: CronJob, metadata: {name: w}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c}]}}}}}}`, "has no image"},
}

func parse(t *testing.T, text string) addon.Object {
	t.Helper()
	documents, err := manifest.Parse("", []byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return documents[0].Object
}

func TestAWorkloadsFlawIsNamed(t *testing.T) {
	for _, w := range workloads {
		flaws := flawsOf(parse(t, w[0]))
		if w[1] == "" && len(flaws) > 0 || w[1] != "" && (len(flaws) != 1 || !strings.Contains(flaws[0].Text, w[1])) {
			t.Errorf("%s\nhas %v, want %q", w[0], flaws, w[1])
		}
	}
}
