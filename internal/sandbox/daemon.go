package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/sandbox/acme"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
	"github.com/keelson-platform/keelson/internal/sandbox/sources"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// daemon is the running sandbox.
type daemon struct {
	state state
	tools toolchain.Tools
	etcd  *controlplane.Etcd
	cloud *cloud.Cloud
	acme  *acme.Server

	programs registry

	sources                      *sources.Server
	awsURL, sourcesURL, proxyURL string

	mu        sync.Mutex
	planes    map[cloud.ClusterID]*cluster
	published sources.Published
	// controllers says that real controllers have been asked for.
	controllers bool
}

// session is the answer to a login call.
type session struct {
	Endpoint    string
	Credentials cloud.Credentials
}

// runDaemon serves until ctx ends, or until moto or etcd does: the sandbox's resources are lost with either.
func runDaemon(ctx context.Context, s state, ready func()) error {
	tools, err := toolchain.EnsureServers(ctx, io.Discard)
	if err != nil {
		return err
	}
	d := &daemon{state: s, tools: tools, planes: map[cloud.ClusterID]*cluster{}, sources: sources.New(s.run("sources"), tools)}
	motoPort, err := proc.FreePort()
	if err != nil {
		return err
	}
	if d.cloud, err = cloud.New("http://"+motoPort.Address(), d); err != nil {
		return err
	}
	if d.acme, err = acme.New(); err != nil {
		return err
	}
	control := contact{Secret: rand.Text()}
	failed := make(chan error, 6) // One for each server, so that none blocks.
	for url, handler := range map[*string]http.Handler{
		&d.awsURL:     d.cloud,
		&d.sourcesURL: d.sources,
		&d.proxyURL:   http.HandlerFunc(refuseToProxy),
		&control.URL:  requireSecret(control.Secret, d.controlHandler()),
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		*url = "http://" + listener.Addr().String()
		go func() { failed <- (&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener) }()
	}

	var moto *proc.Process
	starts, startCtx := errgroup.WithContext(ctx)
	starts.Go(func() (err error) {
		moto, err = s.group().Start(startCtx, d.moto(motoPort))
		return err
	})
	starts.Go(func() (err error) {
		d.etcd, err = controlplane.StartEtcd(startCtx, tools, s.group(), s.run("etcd"))
		return err
	})
	if err := starts.Wait(); err != nil {
		return err
	}
	go func() { failed <- moto.Hold(ctx) }()
	go func() { failed <- d.etcd.Hold(ctx) }()

	data, err := json.Marshal(control)
	if err != nil {
		return err
	}
	if err := replaceFile(s.run(contactFile), bytes.NewReader(data), 0o600); err != nil {
		return err
	}
	ready()
	return <-failed
}

func (d *daemon) moto(port proc.Port) proc.Spec {
	home := d.state.run("moto")
	env := Env{Set: d.confinement()}.Apply([]string{"HOME=" + home, "TMPDIR=" + home, "PATH=/usr/bin:/bin", "PYTHONUNBUFFERED=1"})
	return proc.Spec{
		Name: "moto", Path: d.tools.Path("moto_server"), Dir: home,
		Args: []string{"--host", "127.0.0.1", "--port", port.String()},
		Env:  append(env, cloud.MotoEnv()...), Ready: port.Open,
	}
}

// confinement returns the variables that keep a child from reaching beyond loopback.
func (d *daemon) confinement() map[string]string {
	env := map[string]string{"AWS_EC2_METADATA_DISABLED": "true", "NO_PROXY": loopbackHosts, "no_proxy": loopbackHosts}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env[name] = d.proxyURL
	}
	return env
}

func refuseToProxy(w http.ResponseWriter, r *http.Request) {
	slog.Info("refused a connection beyond loopback", "host", r.Host)
	http.Error(w, "the sandbox reaches only loopback, not "+r.Host, http.StatusForbidden)
}

func (d *daemon) controlHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(statusCall, answer(d.status))
	mux.Handle(publishCall, answer(d.publish))
	mux.Handle(kubeconfigCall, answer(d.kubeconfig))
	mux.Handle(runCall, answer(d.run))
	mux.Handle(podsCall, answer(d.pods))
	mux.Handle(servingCall, answer(d.setServing))
	mux.Handle(loginCall, answer(func(_ context.Context, principalARN string) (session, error) {
		credentials, err := d.cloud.Login(principalARN)
		return session{Endpoint: d.awsURL, Credentials: credentials}, err
	}))
	return mux
}

func (d *daemon) status(context.Context, struct{}) (Status, error) {
	clusters := d.clusters()
	d.mu.Lock()
	defer d.mu.Unlock()
	return Status{Running: true, AWSEndpoint: d.awsURL, Published: d.published, Clusters: clusters, Controllers: d.controllers, Denials: d.cloud.Denials()}, nil
}

func (d *daemon) publish(ctx context.Context, content sources.Content) (sources.Published, error) {
	published, err := d.sources.Publish(ctx, d.sourcesURL, content)
	if err != nil {
		return sources.Published{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	// Other stacks' stand-ins are still served.
	standIns := slices.Clone(published.StandIns)
	for _, name := range d.published.StandIns {
		if !slices.ContainsFunc(content.Charts, func(c sources.Chart) bool { return c.Name == name }) {
			standIns = append(standIns, name)
		}
	}
	slices.Sort(standIns)
	d.published = published
	d.published.StandIns = standIns
	return published, nil
}
