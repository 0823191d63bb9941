// Package controlplane runs a real Kubernetes control plane on loopback, with a simulated node.
package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
	"github.com/keelson-platform/keelson/internal/sandbox/rollouts"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// fields is part of an open-ended Kubernetes object.
type fields = map[string]any

// Options configure a control plane. Only Dir and Tools are required.
type Options struct {
	// Dir is a folder for the plane alone. Stop removes it.
	Dir   string
	Tools toolchain.Tools
	// Bare leaves out the controller manager and the node, which is enough to validate objects.
	Bare bool
	// Name begins the names of the plane's processes.
	Name string
	// Group records the processes and keeps their logs. By default both are in Dir.
	Group proc.Group
	// Etcd is a shared store. By default the plane starts its own.
	Etcd *Etcd
	// Authenticate says who an EKS token stands for. By default nobody.
	Authenticate func(token string) (cloud.User, error)
	// Runtime makes what runs real processes for pods. By default none run.
	Runtime func(*Plane) Runtime
}

// Runtime runs real processes for some of a cluster's pods.
type Runtime interface {
	kubelet.Runtime
	// Dial connects to a pod's process, or returns kubelet.ErrSimulated.
	Dial(netip.AddrPort) (net.Conn, error)
	// Owns is a kubelet.Owned.
	Owns(name string) bool
}

// simulation is the Runtime that runs nothing.
type simulation struct{}

func (simulation) Sync([]kubelet.Pod, mirror.Signal) map[string]kubelet.State { return nil }
func (simulation) Close()                                                     {}
func (simulation) Dial(netip.AddrPort) (net.Conn, error)                      { return nil, kubelet.ErrSimulated }
func (simulation) Owns(string) bool                                           { return false }

// Plane is a running control plane.
type Plane struct {
	// URL and CA, in PEM, are the API server's.
	URL string
	CA  []byte
	// Client is an administrator's.
	Client *kube.Client

	opts       Options
	ca         *authority
	port       proc.Port
	adminToken string
	prefix     string
	ownsEtcd   bool
	log        *slog.Logger
	// nodePort is where the API server reaches the node.
	nodePort int

	life  context.Context
	end   context.CancelFunc
	tasks sync.WaitGroup

	mu sync.Mutex
	// stopAPIServer is nil while the API server is stopped.
	stopAPIServer func()
}

// Start returns once the cluster can be used. ctx bounds only the start: the plane runs until Stop.
func Start(ctx context.Context, opts Options) (*Plane, error) {
	if !filepath.IsAbs(opts.Dir) {
		return nil, fmt.Errorf("a control plane needs the absolute path of a folder, not %q", opts.Dir)
	}
	if opts.Name == "" {
		opts.Name = "cluster"
	}
	if opts.Group == (proc.Group{}) {
		opts.Group = proc.Group{Dir: filepath.Join(opts.Dir, "processes"), LogDir: filepath.Join(opts.Dir, "logs")}
	}
	p := &Plane{opts: opts, adminToken: rand.Text(), prefix: "/" + rand.Text(), log: slog.With("cluster", opts.Name)}
	p.life, p.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := p.start(ctx); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

func (p *Plane) start(ctx context.Context) (err error) {
	if p.opts.Etcd == nil {
		if p.opts.Etcd, err = StartEtcd(ctx, p.opts.Tools, p.opts.Group, filepath.Join(p.opts.Dir, "etcd")); err != nil {
			return err
		}
		p.ownsEtcd = true
	}
	if p.ca, err = newAuthority("kubernetes"); err != nil {
		return err
	}
	if p.port, err = proc.FreePort(); err != nil {
		return err
	}
	p.URL, p.CA = "https://"+p.port.Address(), p.ca.pem
	if p.Client, err = kube.WithToken(p.URL, p.CA, p.adminToken); err != nil {
		return err
	}
	var runtime Runtime = simulation{}
	if p.opts.Runtime != nil {
		runtime = p.opts.Runtime(p)
	}
	network := &network{client: p.Client, ca: p.ca, runtime: runtime}
	gateway, err := p.serveGateway(network)
	if err != nil {
		return err
	}
	if err := p.configure(gateway); err != nil {
		return err
	}
	if err := p.SetServing(ctx, true); err != nil {
		return err
	}
	if err := bindPolicies(ctx, p.Client); err != nil || p.opts.Bare {
		return err
	}
	if err := kubelet.RegisterNode(ctx, p.Client, p.nodePort); err != nil {
		return err
	}
	p.tasks.Go(func() { kubelet.Run(p.life, p.Client, runtime, runtime.Owns, p.log) })
	p.tasks.Go(func() { rollouts.Run(p.life, p.Client, runtime.Owns, p.log) })
	p.tasks.Go(func() { network.injectTrust(p.life, p.log) })
	_, err = p.run(ctx, p.controllerManager())
	return err
}

// SetServing stops the API server, or starts it again with its address and its data. All else keeps running.
func (p *Plane) SetServing(ctx context.Context, serving bool) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case serving && p.stopAPIServer == nil:
		p.stopAPIServer, err = p.run(ctx, p.apiServer())
	case !serving && p.stopAPIServer != nil:
		p.stopAPIServer()
		p.stopAPIServer = nil
	}
	return err
}

// run starts a server, and until stop is called starts it again whenever it exits.
func (p *Plane) run(ctx context.Context, spec proc.Spec) (stop func(), err error) {
	process, err := p.opts.Group.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	report := func(err error) {
		if err != nil {
			p.log.Warn("restarting a server", "error", err)
		}
	}
	life, end := context.WithCancel(p.life)
	ended := make(chan struct{})
	p.tasks.Go(func() {
		defer close(ended)
		report(process.Hold(life))
		p.opts.Group.Keep(life, spec, report)
	})
	return func() {
		end()
		<-ended
	}, nil
}

// Stop ends the plane's processes and discards its data.
func (p *Plane) Stop() (err error) {
	p.end()
	p.tasks.Wait()
	if p.ownsEtcd {
		p.opts.Etcd.Stop()
	} else if p.opts.Etcd != nil {
		err = p.opts.Etcd.wipe(context.Background(), p.prefix)
	}
	return errors.Join(err, os.RemoveAll(p.opts.Dir))
}

// Kubeconfig returns an administrator's kubeconfig, which needs no other file, program or variable.
func (p *Plane) Kubeconfig() []byte { return p.KubeconfigFor(p.adminToken, "default") }

// KubeconfigFor returns a kubeconfig that signs in with token.
func (p *Plane) KubeconfigFor(token, namespace string) []byte {
	return p.kubeconfig(p.URL, namespace, fmt.Sprintf("{token: %q}", token))
}
