// Package argocd runs Argo CD's real server and controllers for the pods of the argo-cd chart.
//
// Each namespace gets one process for each component, whatever its replica count, and one Redis. As on a real cluster,
// they start in any order: the controllers read their settings again once the server has written its keys.
package argocd

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// The components that run. Each is the argocd program under that name.
const (
	applicationController    = "argocd-application-controller"
	applicationSetController = "argocd-applicationset-controller"
	repoServer               = "argocd-repo-server"
	server                   = "argocd-server"
)

var components = []string{applicationController, applicationSetController, repoServer, server}

// Config ties a Runtime to its cluster.
type Config struct {
	// Name begins the names of the processes, and Dir holds their files.
	Name, Dir string
	Tools     toolchain.Tools
	Group     proc.Group
	// Client is an administrator's.
	Client *kube.Client
	// Kubeconfig returns the cluster's kubeconfig for a token.
	Kubeconfig func(token, namespace string) []byte
	// Env returns the variables that connect a service account's pods to the sandbox.
	Env func(namespace, serviceAccount string) map[string]string
}

// Runtime is a kubelet.Runtime for one cluster.
type Runtime struct {
	installations map[string]*installation // By namespace.
	workers       map[slot]*worker
	// arrivals orders the pods by UID. Their timestamps are too coarse for that.
	arrivals map[string]int
	cfg      Config
	// servers holds where a server listens, by the address that it would have in its pod.
	servers sync.Map
}

type slot struct{ namespace, component string }

// New returns a runtime that runs nothing yet.
func New(cfg Config) *Runtime {
	return &Runtime{cfg: cfg, installations: map[string]*installation{}, workers: map[slot]*worker{}, arrivals: map[string]int{}}
}

// Sync implements kubelet.Runtime.
func (r *Runtime) Sync(pods []kubelet.Pod, changed mirror.Signal) map[string]kubelet.State {
	slots, inUse := map[slot][]kubelet.Pod{}, map[string]bool{}
	for _, pod := range pods {
		if component, _ := componentOf(pod); component != "" {
			s := slot{pod.Namespace, component}
			slots[s], inUse[pod.Namespace] = append(slots[s], pod), true
			if r.arrivals[pod.UID] == 0 {
				r.arrivals[pod.UID] = len(r.arrivals) + 1
			}
		}
	}
	for s, w := range r.workers {
		if r.choose(slots[s], w.pod).UID != w.pod.UID {
			w.stop()
			delete(r.workers, s)
		}
	}
	for namespace, in := range r.installations {
		if !inUse[namespace] {
			in.close()
			delete(r.installations, namespace)
		}
	}
	states := map[string]kubelet.State{}
	for s, replicas := range slots {
		if r.installations[s.namespace] == nil {
			r.installations[s.namespace] = newInstallation(r.cfg, s.namespace)
		}
		if r.workers[s] == nil {
			r.workers[s] = startWorker(r.installations[s.namespace], r.choose(replicas, kubelet.Pod{}), changed)
		}
		w := r.workers[s]
		state := w.current()
		for _, pod := range replicas {
			if s.component == server && state.Ready { // Only then has the installation chosen its ports.
				r.servers.Store(pod.Status.PodIP+":"+serversPort(pod), r.installations[s.namespace].serverPort)
			}
			// During a rollout the other replicas stay ready, as they would with processes of their own.
			if states[pod.UID] = state; revision(pod) != revision(w.pod) && pod.Ready() {
				states[pod.UID] = kubelet.State{Ready: true}
			}
		}
	}
	return states
}

// Dial connects to the server at the address of one of its pods. For any other address it returns kubelet.ErrSimulated.
func (r *Runtime) Dial(address netip.AddrPort) (net.Conn, error) {
	port, found := r.servers.Load(address.String())
	if !found {
		return nil, kubelet.ErrSimulated
	}
	return net.Dial("tcp", port.(proc.Port).Address())
}

// Close implements kubelet.Runtime.
func (r *Runtime) Close() { r.Sync(nil, nil) }

// choose returns the pod to run: the current one while it exists and has the newest pod's template, else the newest.
func (r *Runtime) choose(replicas []kubelet.Pod, current kubelet.Pod) kubelet.Pod {
	if len(replicas) == 0 {
		return kubelet.Pod{}
	}
	newest := slices.MaxFunc(replicas, func(a, b kubelet.Pod) int { return r.arrivals[a.UID] - r.arrivals[b.UID] })
	if revision(newest) == revision(current) && slices.ContainsFunc(replicas, func(p kubelet.Pod) bool { return p.UID == current.UID }) {
		return current
	}
	return newest
}

func revision(pod kubelet.Pod) string {
	return cmp.Or(pod.Labels["pod-template-hash"], pod.Labels["controller-revision-hash"], pod.UID)
}

// componentOf returns the component that a pod runs, if any, and its container with only the arguments that
// follow the program's name.
func componentOf(pod kubelet.Pod) (string, kubelet.Container) {
	for _, container := range pod.Spec.Containers {
		line := slices.Concat(container.Command, container.Args)
		for i, word := range line {
			if name := path.Base(word); slices.Contains(components, name) && pod.Labels["app.kubernetes.io/part-of"] == "argocd" {
				container.Command, container.Args = nil, line[i+1:]
				return name, container
			}
		}
	}
	return "", kubelet.Container{}
}

// serversPort returns the port on which the server would listen in its pod.
func serversPort(pod kubelet.Pod) string {
	_, container := componentOf(pod)
	for _, arg := range slices.Backward(container.Args) {
		if port, found := strings.CutPrefix(arg, "--port="); found {
			return port
		}
	}
	return "8080"
}

// worker keeps one pod's process running.
type worker struct {
	pod  kubelet.Pod
	stop func()

	mu    sync.Mutex
	state kubelet.State
}

func startWorker(in *installation, pod kubelet.Pod, changed mirror.Signal) *worker {
	component, _ := componentOf(pod)
	w := &worker{pod: pod, state: kubelet.State{Log: in.Group.LogPath(in.processName(component))}}
	w.stop = background(func(ctx context.Context) {
		in.run(ctx, pod, func(err error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.state.Ready, w.state.Problem = err == nil, ""; err != nil {
				w.state.Problem = err.Error()
			}
			changed.Raise()
		})
	})
	return w
}

func (w *worker) current() kubelet.State {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state
}

// background runs task, and returns a function that cancels it and waits for it.
func background(task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() { task(ctx) })
	return func() {
		cancel()
		wg.Wait()
	}
}
