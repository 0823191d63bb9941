package kubelet

import (
	"cmp"

	quantity "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Container is the part of a container that says what to run.
type Container struct {
	Name, Image   string
	Command, Args []string
	Env           []struct {
		Name, Value string
		ValueFrom   *struct {
			ConfigMapKeyRef, SecretKeyRef *Reference
			Downward
		}
	}
	EnvFrom []struct {
		Prefix                  string
		ConfigMapRef, SecretRef *Reference
	}
	Ports []struct {
		Name          string
		ContainerPort uint16
	}
	Resources                    struct{ Requests, Limits Amounts }
	VolumeMounts                 []struct{ Name, MountPath, SubPath string }
	StartupProbe, ReadinessProbe Probe
}

// Amounts holds quantities by the names of resources, such as cpu.
type Amounts map[string]quantity.Quantity

// Reference names a ConfigMap or Secret: all of it, one key for a variable, or some items for a volume.
type Reference struct {
	Name, SecretName, Key string
	Items                 []struct{ Key, Path string }
	Optional              bool
}

// ObjectName returns the name, for which a Secret's volume has a field of its own.
func (r Reference) ObjectName() string { return cmp.Or(r.Name, r.SecretName) }

// Downward names something that a pod may learn about itself.
type Downward struct {
	FieldRef         struct{ FieldPath string }
	ResourceFieldRef struct {
		Resource string
		Divisor  quantity.Quantity
	}
}

// Volume is a volume of a pod. A projected one has several sources.
type Volume struct {
	Name string
	VolumeSource
	Projected struct{ Sources []VolumeSource }
}

// VolumeSource says what fills a volume with files. It is empty for a volume that starts empty.
type VolumeSource struct {
	ConfigMap, Secret   *Reference
	ServiceAccountToken struct{ Path string }
	DownwardAPI         struct {
		Items []struct {
			Path string
			Downward
		}
	}
}

// Probe says how to ask a container about its state.
type Probe struct {
	HTTPGet, TCPSocket *struct {
		Scheme, Path string
		Port         intstr.IntOrString
	}
	PeriodSeconds, FailureThreshold int
}
