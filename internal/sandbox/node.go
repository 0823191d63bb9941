package sandbox

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/sandbox/acme"
	"github.com/keelson-platform/keelson/internal/sandbox/argocd"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/container"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// node is the controlplane.Runtime of one cluster. It runs Argo CD's processes, and the real controllers.
type node struct {
	daemon     *daemon
	id         cloud.ClusterID
	argoCD     *argocd.Runtime
	containers *container.Runtime
	admission  admission

	mu      sync.Mutex
	changed mirror.Signal
	// current holds the state of each pod that has a process, by NAMESPACE/NAME. logs also holds those of past pods.
	current map[string]kubelet.State
	logs    map[string]string
}

func (d *daemon) newNode(id cloud.ClusterID, name, dir string, plane *controlplane.Plane) *node {
	env := func(namespace, serviceAccount string) map[string]string {
		return d.podEnv(id, namespace, serviceAccount)
	}
	n := &node{daemon: d, id: id, logs: map[string]string{}}
	n.admission.admit = func(pod kubelet.Pod) string { return d.cloud.AdmitPod(id, pod.Namespace, pod.Spec.ServiceAccountName) }
	n.argoCD = argocd.New(argocd.Config{
		Name: name, Dir: filepath.Join(dir, "pods"), Tools: d.tools, Group: d.state.group(),
		Client: plane.Client, Kubeconfig: plane.KubeconfigFor, Env: env,
	})
	n.containers = container.New(container.Config{
		Name: name, Dir: filepath.Join(dir, "containers"), Group: d.state.group(), Client: plane.Client, Env: env, Attach: n.attach,
		Program: func(image string) string { return d.programs.of(id)[image].Path }, Files: d.internetFiles(),
	})
	return n
}

// attach opens all that a real controller can reach, besides its API server.
func (n *node) attach(box *isolate.Box) error {
	address := func(url string) string { return strings.TrimPrefix(url, "http://") }
	return errors.Join(
		box.Forward(address(n.daemon.awsURL)), box.Forward(address(n.daemon.sourcesURL)), n.daemon.serveDNS(box),
		box.Serve(address(n.daemon.proxyURL), container.Proxy(n.dialByName)))
}

// dialByName makes the connections of the real controllers' proxy.
func (n *node) dialByName(ctx context.Context, address string) (net.Conn, error) {
	if acme.Serves(address) {
		return n.daemon.acme.Dial()
	}
	return n.containers.DialService(ctx, address)
}

// Sync implements kubelet.Runtime.
func (n *node) Sync(pods []kubelet.Pod, changed mirror.Signal) map[string]kubelet.State {
	admitted, states := n.admission.review(pods)
	maps.Copy(states, n.argoCD.Sync(admitted, changed))
	maps.Copy(states, n.containers.Sync(admitted, changed))

	n.mu.Lock()
	defer n.mu.Unlock()
	n.changed, n.current = changed, map[string]kubelet.State{}
	for _, pod := range pods {
		name := pod.Namespace + "/" + pod.Name
		if state := states[pod.UID]; state.Log != "" {
			n.current[name], n.logs[name] = state, state.Log
		}
	}
	return states
}

// Close implements kubelet.Runtime.
func (n *node) Close() {
	n.argoCD.Close()
	n.containers.Close()
}

// Dial implements controlplane.Runtime.
func (n *node) Dial(address netip.AddrPort) (net.Conn, error) {
	if conn, err := n.argoCD.Dial(address); !errors.Is(err, kubelet.ErrSimulated) {
		return conn, err
	}
	return n.containers.Dial(address)
}

// Owns implements controlplane.Runtime.
func (n *node) Owns(name string) bool {
	for _, program := range n.daemon.programs.of(n.id) {
		if slices.Contains(program.Owns, name) {
			return true
		}
	}
	return false
}

// wake makes the node look at its pods again.
func (n *node) wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.changed.Raise()
}

// pods lists those that have a process, or have had one.
func (n *node) pods() (pods []Pod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(n.logs)) {
		state, exists := n.current[name]
		pods = append(pods, Pod{Name: name, Ready: state.Ready, Gone: !exists, Problem: state.Problem, Log: n.logs[name]})
	}
	return pods
}
