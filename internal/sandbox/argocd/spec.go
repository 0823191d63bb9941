package argocd

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/container"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

// spec returns the pod's own command line and environment, with addresses, ports and paths that work here.
// Our flags come last, where they win.
func (in *installation) spec(ctx context.Context, pod kubelet.Pod) (proc.Spec, error) {
	component, own := componentOf(pod)
	env, err := container.Environment(ctx, in.Client, pod, own, replaced)
	if err != nil {
		return proc.Spec{}, err
	}
	spec := proc.Spec{
		Name: in.processName(component),
		Path: filepath.Join(in.bin(), component),
		Dir:  filepath.Join(in.Dir, component),
	}
	for _, arg := range own.Args {
		spec.Args = append(spec.Args, container.Expand(arg, env))
	}
	if err := in.prepareHome(ctx, spec.Dir, pod); err != nil {
		return proc.Spec{}, err
	}
	redis, repo := "--redis="+in.redisPort.Address(), in.repoPort.Address()
	switch component {
	case repoServer:
		spec.Args = append(spec.Args, redis, "--address=127.0.0.1", "--port="+in.repoPort.String(),
			"--metrics-address=127.0.0.1", "--metrics-port=0", "--otlp-address=")
		spec.Ready = in.repoPort.Open
	case server:
		// No Dex runs, and its Service's name must not be looked up.
		spec.Args = append(spec.Args, redis, "--repo-server-redis="+in.redisPort.Address(), "--repo-server="+repo, "--repo-server-strict-tls=false",
			"--address=127.0.0.1", "--port="+in.serverPort.String(), "--metrics-address=127.0.0.1", "--metrics-port=0", "--otlp-address=",
			"--dex-server=127.0.0.1:0", "--dex-server-strict-tls=false", "--staticassets="+filepath.Join(spec.Dir, "assets"))
		// It listens only after it has written its keys and the default project.
		spec.Ready = in.serverPort.Open
	case applicationController:
		// Its metrics server has neither an address flag nor a switch, so its log is the only sign of life.
		spec.Args = append(spec.Args, redis, "--repo-server="+repo, "--repo-server-strict-tls=false",
			"--metrics-port=0", "--otlp-address=", "--dynamic-cluster-distribution-enabled=false")
		spec.Deaf, spec.ReadyLine = true, "Configmap/secret informer synced"
		if env["ARGOCD_APPLICATION_CONTROLLER_LOGLEVEL"] != "debug" {
			spec.Args = append(spec.Args, "--loglevel=info")
		}
	case applicationSetController:
		port, err := proc.FreePort()
		if err != nil {
			return proc.Spec{}, err
		}
		spec.Args = append(spec.Args, "--argocd-repo-server="+repo, "--repo-server-strict-tls=false",
			"--metrics-addr=0", "--probe-addr="+port.Address(), "--webhook-addr=127.0.0.1:0", "--enable-leader-election=false")
		spec.Ready = port.Open
	}
	maps.Copy(env, in.overrides(spec.Dir))
	maps.Copy(env, in.Env(in.namespace, pod.Spec.ServiceAccountName))
	for _, name := range slices.Sorted(maps.Keys(env)) {
		spec.Env = append(spec.Env, name+"="+env[name])
	}
	return spec, nil
}

func (in *installation) processName(component string) string {
	return in.Name + "-" + strings.TrimPrefix(component, "argocd-")
}

func (in *installation) overrides(home string) map[string]string {
	at := func(name string) string { return filepath.Join(home, name) }
	return map[string]string{
		"PATH": strings.Join([]string{in.bin(), filepath.Dir(in.Tools.Path("helm")), "/usr/bin", "/bin"}, ":"),
		"HOME": home, "TMPDIR": at("tmp"),
		"KUBECONFIG": at("kubeconfig"), "KUBECACHEDIR": at("kubecache"),
		"HELM_CACHE_HOME": at("helm"), "HELM_CONFIG_HOME": at("helm"), "HELM_DATA_HOME": at("helm"),
		"REDIS_PASSWORD": in.redisPassword,
		// With this, https://kubernetes.default.svc means KUBECONFIG.
		"ARGOCD_FAKE_IN_CLUSTER": "true",
		"ARGOCD_GPG_ENABLED":     "false",
		// The one process serves every shard.
		"ARGOCD_CONTROLLER_REPLICAS": "1", "ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION": "false",
		"ARGOCD_APP_CONF_PATH": at("config"), "ARGOCD_TLS_DATA_PATH": at("config"), "ARGOCD_SSH_DATA_PATH": at("config"),
		"ARGOCD_PLUGINSOCKFILEPATH": at("plugins"),
		// Relative, because the absolute path can be longer than a socket's may be.
		"ARGOCD_ASK_PASS_SOCK": "askpass.sock",
	}
}

// prepareHome gives the process empty folders, and a kubeconfig with its service account's token.
func (in *installation) prepareHome(ctx context.Context, home string, pod kubelet.Pod) error {
	token, err := container.Token(ctx, in.Client, pod)
	if err != nil {
		return err
	}
	err = os.RemoveAll(home)
	for _, dir := range []string{"tmp", "config", "plugins", "assets"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(home, "kubeconfig"), in.Kubeconfig(token, pod.Namespace), 0o600))
}
