// Package kubelet stands in for all that needs a container: the node, its scheduler, and the controllers that
// would run on it. It only writes status, so neither Helm nor Argo CD sees a change to what they applied.
package kubelet

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	quantity "k8s.io/apimachinery/pkg/api/resource"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

const (
	// HoldAnnotation, set to "true" on a namespace, keeps the pods and custom resources in it from becoming ready
	// until it goes. It also works on a single pod or custom resource. What is ready already stays so.
	HoldAnnotation = "sandbox.keelson.dev/hold"
	// DelayAnnotation, set to a duration such as "10s" on a namespace or a pod, keeps each new pod pending for that long.
	DelayAnnotation = "sandbox.keelson.dev/ready-after"
	// BrokenTag is the image tag that can never be pulled.
	BrokenTag = "broken"

	nodeName = "sandbox"
	nodeIP   = "192.0.2.1" // Reserved for documentation. Nothing dials it.
)

// fields is part of an open-ended Kubernetes object.
type fields = map[string]any

// object is any object, of which only the metadata matters.
type object struct {
	mirror.Meta `json:"metadata"`
}

// Runtime runs real processes for some pods.
type Runtime interface {
	// Sync is given every pod that may run, and returns the state, by UID, of those that it runs. It must not block
	// on starting them: it raises changed when their state changes. A deleted pod stays for as long as it has a state.
	Sync(pods []Pod, changed mirror.Signal) map[string]State
	// Close ends every process.
	Close()
}

// State is how a pod's process is doing.
type State struct {
	Ready bool
	// Problem says why the process is not running. It is empty while the process starts.
	Problem string
	// Log is the path of the process's log.
	Log string
}

// ErrSimulated says that a pod has no process.
var ErrSimulated = errors.New("the pod is simulated, and serves nothing")

// Owned reports whether a real controller looks after something in the cluster, so that the simulation must leave it
// alone. It is asked about ALB, NLB, and the names and API groups of CRDs.
type Owned func(name string) bool

// Run simulates one cluster's node until ctx ends.
func Run(ctx context.Context, client *kube.Client, runtime Runtime, owned Owned, log *slog.Logger) {
	var wg sync.WaitGroup
	wg.Go(func() { runPods(ctx, client, runtime, owned, log) })
	wg.Go(func() { runInfrastructure(ctx, client, owned, log) })
	wg.Go(func() { runOperators(ctx, client, owned, log) })
	wg.Wait()
}

var nodeCapacity = Amounts{
	"cpu": quantity.MustParse("64"), "memory": quantity.MustParse("256Gi"), "ephemeral-storage": quantity.MustParse("1Ti"), "pods": quantity.MustParse("1000"),
}

// RegisterNode adds the node that every pod is bound to, unless the pod needs a node of a real Karpenter.
// The API server calls it at that port of loopback.
func RegisterNode(ctx context.Context, client *kube.Client, port int) error {
	if err := addNode(ctx, client, nodeName, fields{}, nodeCapacity, nodeCapacity); err != nil {
		return err
	}
	return client.MergePatch(ctx, nodes.Named(nodeName).Sub("status"), fields{"status": fields{
		"addresses":       []fields{{"type": "InternalIP", "address": nodeIP}, {"type": "Hostname", "address": "localhost"}},
		"daemonEndpoints": fields{"kubeletEndpoint": fields{"Port": port}},
	}})
}

func addNode(ctx context.Context, client *kube.Client, name string, spec fields, capacity, allocatable Amounts) error {
	return client.Create(ctx, nodes, fields{
		"metadata": fields{"name": name, "labels": fields{
			"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64",
		}},
		"spec": spec,
		"status": fields{
			"capacity": capacity, "allocatable": allocatable,
			"addresses":  []fields{{"type": "InternalIP", "address": nodeIP}},
			"conditions": []fields{{"type": "Ready", "status": "True", "reason": "Simulated"}},
		},
	}, nil)
}

func bind(ctx context.Context, client *kube.Client, pod Pod, node string) error {
	return client.Create(ctx, pod.In(kube.Pods).Sub("binding"), fields{
		"metadata": fields{"name": pod.Name, "uid": pod.UID},
		"target":   fields{"kind": "Node", "name": node},
	}, nil)
}

// held reports whether an object must wait: it is on hold, or it is not yet known whether its namespace is.
func held(meta mirror.Meta, namespaces *mirror.Mirror[object]) bool {
	namespace, known := namespaces.Get("", meta.Namespace)
	return meta.Annotations[HoldAnnotation] == "true" ||
		meta.Namespace != "" && (!known || namespace.Annotations[HoldAnnotation] == "true")
}

// setStatus patches the status of the very version of the object that was read.
func setStatus(ctx context.Context, client *kube.Client, collection kube.Ref, meta mirror.Meta, status fields) error {
	return client.MergePatch(ctx, meta.In(collection).Sub("status"), fields{
		"metadata": fields{"resourceVersion": meta.ResourceVersion},
		"status":   status,
	})
}

// failures joins errors, but for those that mean that a mirror is behind: its next event brings another round.
func failures(errs []error) (joined error) {
	for _, err := range errs {
		if !kube.IsNotFound(err) && !kube.IsConflict(err) {
			joined = errors.Join(joined, err)
		}
	}
	return joined
}
