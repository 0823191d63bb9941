package container

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

const (
	// refreshEvery is how soon a change to a mounted ConfigMap or Secret reaches a process.
	refreshEvery = 5 * time.Second
	maxBackOff   = 30 * time.Second
)

// worker keeps one pod's process running.
type worker struct {
	Config
	pod       kubelet.Pod
	container kubelet.Container
	program   string
	changed   mirror.Signal
	// life ends with the runtime, which kills the process. wanted also ends with the pod, which asks it to end.
	life, wanted context.Context
	terminate    context.CancelFunc

	// Only run uses these.
	sandboxEnv map[string]string
	token      string
	written    files

	mu    sync.Mutex
	state kubelet.State
	ended bool
	box   *isolate.Box
}

func newWorker(life context.Context, cfg Config, pod kubelet.Pod, container kubelet.Container, program string, changed mirror.Signal) *worker {
	cfg.Name, cfg.Dir = cfg.Name+"-"+pod.Namespace+"_"+pod.Name, filepath.Join(cfg.Dir, pod.UID)
	w := &worker{Config: cfg, pod: pod, container: container, program: program, changed: changed, life: life}
	w.wanted, w.terminate = context.WithCancel(life)
	w.state.Log = cfg.Group.LogPath(cfg.Name)
	return w
}

// run starts the process again whenever it ends. Like a kubelet, it waits for a missing ConfigMap or Secret.
func (w *worker) run() {
	w.sandboxEnv = w.Env(w.pod.Namespace, w.pod.Spec.ServiceAccountName)
	for delay := time.Second; w.wanted.Err() == nil; delay = min(2*delay, maxBackOff) {
		if err := w.runOnce(); w.wanted.Err() == nil {
			w.update(func() { w.state.Ready, w.state.Problem = false, err.Error() })
		}
		sleep(w.wanted, delay)
	}
	_ = os.RemoveAll(w.Dir) // What stays goes with the cluster's folder.
	w.update(func() { w.ended = true })
}

// runOnce returns why the process is not running, or nil once it is no longer wanted.
func (w *worker) runOnce() error {
	spec, err := w.spec()
	if err != nil {
		return err
	}
	if err := w.mount(); err != nil {
		return err
	}
	box, err := isolate.Open(w.wanted, w.Group, spec)
	if err != nil {
		return err
	}
	defer box.Close()
	if err := errors.Join(box.Forward(w.apiServer().Host), w.Attach(box)); err != nil {
		return err
	}
	if err := box.Run(); err != nil {
		return err
	}
	w.update(func() { w.box = box })

	var chores sync.WaitGroup
	defer chores.Wait()
	running, stop := context.WithCancel(w.wanted)
	defer stop()
	chores.Go(func() { w.watchReadiness(running) })
	chores.Go(func() {
		for sleep(running, refreshEvery) {
			_ = w.mount() // As under a kubelet, the files stay as they are while their source is missing.
		}
	})
	if err := box.Wait(w.wanted); w.wanted.Err() == nil {
		return err
	}
	grace, cancel := context.WithTimeout(w.life, time.Duration(w.pod.Spec.TerminationGracePeriodSeconds)*time.Second)
	defer cancel()
	box.Terminate(grace)
	return nil
}

func (w *worker) apiServer() *url.URL {
	server, _ := url.Parse(w.Client.Server()) // The client has parsed it before.
	return server
}

// spec returns the pod's own command line and environment. Its first word, if it has a command, names the program.
func (w *worker) spec() (isolate.Spec, error) {
	own, err := Environment(w.wanted, w.Client, w.pod, w.container, func(name string) bool {
		return strings.HasSuffix(strings.ToUpper(name), "_PROXY") || strings.HasPrefix(name, "AWS_ENDPOINT_URL")
	})
	if err != nil {
		return isolate.Spec{}, err
	}
	env := map[string]string{"HOME": "/", "KUBERNETES_SERVICE_HOST": w.apiServer().Hostname(), "KUBERNETES_SERVICE_PORT": w.apiServer().Port()}
	maps.Copy(env, w.sandboxEnv)
	maps.Copy(env, own)
	spec := proc.Spec{Name: w.Name, Path: w.program, Dir: w.Dir}
	for _, arg := range slices.Concat(w.container.Command[min(1, len(w.container.Command)):], w.container.Args) {
		spec.Args = append(spec.Args, Expand(arg, env))
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		spec.Env = append(spec.Env, name+"="+env[name])
	}
	// Linux takes no longer host name, and Kubernetes cuts it likewise.
	return isolate.Spec{Spec: spec, Hostname: w.pod.Name[:min(63, len(w.pod.Name))]}, nil
}

// mount fills the root folder, or brings it up to date.
func (w *worker) mount() (err error) {
	if w.token == "" {
		if w.token, err = Token(w.wanted, w.Client, w.pod); err != nil {
			return err
		}
	}
	volumes, err := newResolver(w.Client, w.pod).mounted(w.wanted, w.pod, w.container, w.token)
	if err != nil {
		return err
	}
	wanted := files{"/tmp": nil, "/etc/hosts": []byte("127.0.0.1 localhost " + w.pod.Name + "\n")}
	maps.Copy(wanted, w.Files)
	maps.Copy(wanted, volumes)
	if err := errors.Join(os.MkdirAll(w.Dir, 0o700), wanted.write(w.Dir, w.written)); err != nil {
		return err
	}
	w.written = wanted
	return nil
}

func (w *worker) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	w.changed.Raise()
}

func (w *worker) current() (state kubelet.State, ended bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state, w.ended
}

func (w *worker) dial(port uint16) (net.Conn, error) {
	w.mu.Lock()
	box := w.box
	w.mu.Unlock()
	if box == nil {
		return nil, errors.New("the pod's process has not started")
	}
	return box.Dial(port)
}

// sleep reports whether ctx has lasted for that long.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
