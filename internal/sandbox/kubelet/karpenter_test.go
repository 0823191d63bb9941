package kubelet

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// withKarpenter serves a pool, claims in each state and two nodes. What is written arrives as the path and the body.
func withKarpenter(t *testing.T) (*karpenterNodes, chan string) {
	const room = `"status": {"allocatable": {"cpu": "2", "pods": "9"}}`
	items := map[string]string{
		"/apis/karpenter.sh/v1/nodepools": `{"metadata": {"name": "a"}, "spec": {"template": {"metadata": {"labels": {"team": "shop"}}}}}`,
		"/apis/karpenter.sh/v1/nodeclaims": `{"metadata": {"name": "unlaunched"}},
			{"metadata": {"name": "new"}, "status": {"providerID": "aws:///zone/i-new", "allocatable": {"cpu": "1930m"}}},
			{"metadata": {"name": "going", "deletionTimestamp": "2026-01-01T00:00:00Z"}, "status": {"providerID": "aws:///zone/i-going"}},
			{"metadata": {"name": "registered"}, "status": {"providerID": "aws:///zone/i-1", "nodeName": "i-1"}}`,
		"/api/v1/nodes": `{"metadata": {"name": "i-1", "labels": {"karpenter.sh/nodepool": "a", "team": "shop", "karpenter.k8s.aws/instance-cpu": "2"}}, ` + room + `},
			{"metadata": {"name": "i-2", "labels": {"karpenter.sh/nodepool": "b"}}, "spec": {"taints": [{"key": "batch", "effect": "NoSchedule"}]}, ` + room + `}`,
	}
	writes, changed := make(chan string, 10), mirror.NewSignal()
	k := watchKarpenter(t.Context(), kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = fmt.Fprintf(w, `{"metadata": {"resourceVersion": "1"}, "items": [%s]}`, items[r.URL.Path])
			return
		}
		body, _ := io.ReadAll(r.Body)
		writes <- r.URL.Path + " " + string(body)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Pod"}`)
	}), changed)
	for len(k.nodes.List()) == 0 || len(k.pools.List()) == 0 || len(k.claims.List()) == 0 {
		<-changed
	}
	return k, writes
}

func TestOnlyANewInstanceRegisters(t *testing.T) {
	k, writes := withKarpenter(t)
	if err := failures(k.register(t.Context())); err != nil || len(writes) != 1 {
		t.Fatalf("%d nodes were added: %v", len(writes), err)
	}
	added := <-writes
	for _, want := range []string{`"name":"i-new"`, "aws:///zone/i-new", "karpenter.sh/unregistered", "1930m"} {
		if !strings.Contains(added, want) {
			t.Errorf("%s is not in %s", want, added)
		}
	}
}

func TestOnlyPodsThatNeedKarpentersNodesWaitForOne(t *testing.T) {
	const first, none = "", "Unschedulable"
	affinity := func(terms string) string {
		return `"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [` + terms + `]}}}`
	}
	expression := func(key, operator, values string) string {
		return fmt.Sprintf(`{"matchExpressions": [{"key": %q, "operator": %q, "values": [%s]}]}`, key, operator, values)
	}
	requests := func(amounts string) string { return `"containers": [{"resources": {"requests": {` + amounts + `}}}]` }
	k, writes := withKarpenter(t)
	var all []Pod
	for i, c := range []struct{ spec, want string }{
		{requests(`"cpu": "64", "ephemeral-storage": "1Gi"`), first},
		{`"nodeSelector": {"eks.amazonaws.com/nodegroup": "system"}`, first},
		{affinity(expression("karpenter.sh/nodepool", "DoesNotExist", "")), first},
		{affinity(expression("karpenter.sh/nodepool", "Exists", "") + "," + expression("zone", "In", `"a"`)), first},
		{affinity(`{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["sandbox"]}]}`), first},
		{affinity(`{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["i-1"]}]}`), `"i-1"`},
		{requests(`"cpu": "65"`), none},
		{requests(`"nvidia.com/gpu": "1"`), none},
		{`"nodeSelector": {"team": "shop", "zone": "a"}`, none},
		{affinity(expression("karpenter.k8s.aws/instance-cpu", "Gt", `"1"`)), `"i-1"`},
		{affinity(expression("karpenter.k8s.aws/instance-cpu", "Gt", `"2"`)), none},
		{`"nodeSelector": {"karpenter.sh/nodepool": "b"}`, none},
		{`"nodeSelector": {"karpenter.sh/nodepool": "b"}, "tolerations": [{"key": "batch", "operator": "Exists"}]`, `"i-2"`},
		{`"nodeSelector": {"team": "shop"}, ` + requests(`"cpu": "1500m"`), `"i-1"`},
		{`"nodeSelector": {"team": "shop"}, ` + requests(`"cpu": "600m"`), none},
	} {
		var pod Pod
		if err := json.Unmarshal(fmt.Appendf(nil, `{"metadata": {"namespace": "a", "name": "b", "uid": "%d"}, "spec": {%s}}`, i, c.spec), &pod); err != nil {
			t.Fatal(err)
		}
		all = append(all, pod)
		if needed := k.neededBy(pod); needed != (c.want != first) {
			t.Errorf("%s needs one of Karpenter's nodes: %t", c.spec, needed)
		} else if needed {
			if err := k.schedule(t.Context(), pod, all); err != nil {
				t.Fatal(err)
			}
			if written := <-writes; !strings.Contains(written, c.want) {
				t.Errorf("%s: want %s in %s", c.spec, c.want, written)
			}
		}
	}
}
