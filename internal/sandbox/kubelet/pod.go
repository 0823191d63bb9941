package kubelet

import (
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// Pod is the part of a pod that the sandbox reads.
type Pod struct {
	mirror.Meta `json:"metadata"`
	Spec        struct {
		placement
		NodeName           string      `json:"nodeName"`
		ServiceAccountName string      `json:"serviceAccountName"`
		RestartPolicy      string      `json:"restartPolicy"`
		InitContainers     []Container `json:"initContainers"`
		Containers         []Container `json:"containers"`
		Volumes            []Volume    `json:"volumes"`

		TerminationGracePeriodSeconds int `json:"terminationGracePeriodSeconds"`
	} `json:"spec"`
	Status struct {
		Phase      string      `json:"phase"`
		Message    string      `json:"message"`
		PodIP      string      `json:"podIP"`
		StartTime  string      `json:"startTime"`
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// Ready reports whether the pod was last reported ready.
func (p Pod) Ready() bool { return slices.Contains(p.Status.Conditions, condition{"Ready", "True"}) }

func (p Pod) finished() bool { return p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed" }

func (p Pod) broken() bool {
	return slices.ContainsFunc(slices.Concat(p.Spec.InitContainers, p.Spec.Containers), func(c Container) bool {
		name, _, _ := strings.Cut(c.Image, "@")
		return strings.HasSuffix(name, ":"+BrokenTag)
	})
}
