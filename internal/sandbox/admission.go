package sandbox

import "github.com/keelson-platform/keelson/internal/sandbox/kubelet"

// admission stands in for EKS's Pod Identity webhook, which looks at each pod once. A pod that it finds a problem with
// crashes until it is deleted.
type admission struct {
	admit func(kubelet.Pod) (problem string)
	// problems holds the verdict on each pod, by UID.
	problems map[string]string
}

// review returns the pods that may run, and the states of the others by UID.
func (a *admission) review(pods []kubelet.Pod) (admitted []kubelet.Pod, states map[string]kubelet.State) {
	earlier := a.problems
	a.problems, states = map[string]string{}, map[string]kubelet.State{}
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
	return admitted, states
}
