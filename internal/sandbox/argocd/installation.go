package argocd

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

// installation is what the components in one namespace share.
type installation struct {
	Config
	namespace     string
	redisPassword string

	mu                              sync.Mutex
	redisPort, repoPort, serverPort proc.Port
	stopRedis                       func()
}

func newInstallation(cfg Config, namespace string) *installation {
	cfg.Name, cfg.Dir = cfg.Name+"-"+namespace, filepath.Join(cfg.Dir, namespace)
	return &installation{Config: cfg, namespace: namespace, redisPassword: rand.Text()}
}

// run keeps a pod's process running until ctx ends. Like a kubelet, it waits for a missing ConfigMap or Secret.
func (in *installation) run(ctx context.Context, pod kubelet.Pod, report func(error)) {
	for ctx.Err() == nil {
		var spec proc.Spec
		err := in.prepare(ctx)
		if err == nil {
			spec, err = in.spec(ctx, pod)
		}
		if err == nil {
			in.Group.Keep(ctx, spec, report)
			return
		}
		report(err)
		select {
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
	}
}

// prepare links the programs, chooses the ports and starts Redis, unless that has been done.
func (in *installation) prepare(ctx context.Context) (err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.stopRedis != nil {
		return nil
	}
	if err := os.MkdirAll(in.bin(), 0o700); err != nil {
		return err
	}
	for _, name := range slices.Concat(components, []string{"argocd", "argocd-k8s-auth"}) {
		if err := os.Symlink(in.Tools.Path("argocd"), filepath.Join(in.bin(), name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	for _, port := range []*proc.Port{&in.redisPort, &in.repoPort, &in.serverPort} {
		if *port, err = proc.FreePort(); err != nil {
			return err
		}
	}
	config := "bind 127.0.0.1\nport " + in.redisPort.String() + "\nrequirepass " + in.redisPassword + "\nsave \"\"\nhz 1\n"
	if err := os.WriteFile(filepath.Join(in.Dir, "redis.conf"), []byte(config), 0o600); err != nil {
		return err
	}
	spec := proc.Spec{
		Name: in.Name + "-redis", Path: in.Tools.Path("redis-server"), Dir: in.Dir,
		Args: []string{"./redis.conf"}, Ready: in.redisPort.Open,
	}
	redis, err := in.Group.Start(ctx, spec)
	if err != nil {
		return err
	}
	report := func(err error) {
		if err != nil {
			slog.Warn("restarting Redis", "error", err)
		}
	}
	in.stopRedis = background(func(ctx context.Context) {
		report(redis.Hold(ctx))
		in.Group.Keep(ctx, spec, report)
	})
	return nil
}

func (in *installation) bin() string { return filepath.Join(in.Dir, "bin") }

// close is called once every worker has stopped.
func (in *installation) close() {
	if in.stopRedis != nil {
		in.stopRedis()
	}
	_ = os.RemoveAll(in.Dir) // What stays goes with the cluster's folder.
}
