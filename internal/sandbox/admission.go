package sandbox

import (
	"maps"

	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// admission stands in for EKS's Pod Identity webhook, which looks at each pod once. A pod that it finds a problem with
// crashes until it is deleted.
type admission struct {
	kubelet.Runtime
	admit func(kubelet.Pod) (problem string)
	// problems holds the verdict on each pod, by UID.
	problems map[string]string
}

// Sync implements kubelet.Runtime.
func (a *admission) Sync(pods []kubelet.Pod, changed mirror.Signal) map[string]kubelet.State {
	earlier, states := a.problems, map[string]kubelet.State{}
	a.problems = map[string]string{}
	var admitted []kubelet.Pod
	for _, pod := range pods {
		problem, seen := earlier[pod.UID]
		if !seen {
			problem = a.admit(pod)
		}
		if a.problems[pod.UID] = problem; problem != "" {
			states[pod.UID] = kubelet.State{Problem: problem}
		} else {
			admitted = append(admitted, pod)
		}
	}
	maps.Copy(states, a.Runtime.Sync(admitted, changed))
	return states
}
