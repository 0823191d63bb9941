package controlplane

import (
	"context"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

// controllers are those of the controller manager that need no real node, volume or cloud.
var controllers = []string{
	"garbage-collector-controller", "pod-garbage-collector-controller", "namespace-controller", "ttl-after-finished-controller",
	"serviceaccount-controller", "serviceaccount-token-controller", "root-ca-certificate-publisher-controller",
	"clusterrole-aggregation-controller", "resourcequota-controller", "persistentvolumeclaim-protection-controller",
	"deployment-controller", "replicaset-controller", "statefulset-controller", "daemonset-controller",
	"job-controller", "cronjob-controller", "disruption-controller",
	"endpoints-controller", "endpointslice-controller",
}

const kubeconfigFormat = `apiVersion: v1
kind: Config
current-context: %[1]q
contexts:
  - name: %[1]q
    context: {cluster: %[1]q, user: %[1]q, namespace: %[2]q}
clusters:
  - name: %[1]q
    cluster:
      server: %[3]s
      certificate-authority-data: %[4]s
users:
  - name: %[1]q
    user: %[5]s
`

// egressFormat sends every connection that the API server makes, but for those to etcd, through the gateway.
const egressFormat = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - {name: cluster, connection: %[1]s}
  - {name: controlplane, connection: %[1]s}
`

func (p *Plane) kubeconfig(server, namespace, user string) []byte {
	return fmt.Appendf(nil, kubeconfigFormat, p.opts.Name, namespace, server, base64.StdEncoding.EncodeToString(p.CA), user)
}

// configure writes the files that the servers' flags name.
func (p *Plane) configure(gateway string) error {
	if err := p.ca.install(p.opts.Dir); err != nil {
		return err
	}
	user := fmt.Sprintf("{client-certificate: %s, client-key: %s}", certFile, keyFile)
	connection := fmt.Sprintf(
		"{proxyProtocol: HTTPConnect, transport: {tcp: {url: %q, tlsConfig: {caBundle: %s, clientCert: %s, clientKey: %s}}}}",
		gateway, caFile, certFile, keyFile)
	return writeFiles(p.opts.Dir, map[string][]byte{
		"tokens.csv":        []byte(p.adminToken + ",sandbox-admin,sandbox-admin,system:masters\n"),
		"admin.yaml":        p.Kubeconfig(),
		"authenticate.yaml": p.kubeconfig(gateway+authenticatePath, "", user),
		"authorize.yaml":    p.kubeconfig(gateway+authorizePath, "", user),
		"egress.yaml":       fmt.Appendf(nil, egressFormat, connection),
	})
}

func (p *Plane) apiServer() proc.Spec {
	etcd := p.opts.Etcd
	return proc.Spec{
		Name: p.opts.Name + "-kube-apiserver", Path: p.opts.Tools.Path("kube-apiserver"), Dir: p.opts.Dir,
		// A webhook without a CA bundle is checked against the system's authorities, which on Linux this replaces.
		Env: []string{"SSL_CERT_FILE=" + filepath.Join(p.opts.Dir, caFile)},
		Args: []string{
			"--bind-address=127.0.0.1", "--secure-port=" + p.port.String(),
			"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
			"--tls-cert-file=" + certFile, "--tls-private-key-file=" + keyFile,
			"--etcd-servers=" + etcd.url, "--etcd-prefix=" + p.prefix,
			"--etcd-cafile=" + filepath.Join(etcd.dir, caFile),
			"--etcd-certfile=" + filepath.Join(etcd.dir, certFile), "--etcd-keyfile=" + filepath.Join(etcd.dir, keyFile),
			// With both families, it takes the Services of an IPv6 cluster too.
			"--service-cluster-ip-range=172.20.0.0/16,fd00:20::/108", "--allow-privileged",
			"--service-account-issuer=https://kubernetes.default.svc",
			"--service-account-key-file=" + keyFile, "--service-account-signing-key-file=" + keyFile,
			"--token-auth-file=tokens.csv",
			"--authentication-token-webhook-config-file=authenticate.yaml",
			"--authentication-token-webhook-version=v1", "--authentication-token-webhook-cache-ttl=2s",
			"--authorization-mode=RBAC,Webhook",
			"--authorization-webhook-config-file=authorize.yaml", "--authorization-webhook-version=v1",
			"--egress-selector-config-file=egress.yaml",
			"--kubelet-certificate-authority=" + caFile, "--kubelet-client-certificate=" + certFile, "--kubelet-client-key=" + keyFile,
			// Services resolve to their ready pods, so a webhook without one fails as it does in a real cluster.
			"--enable-aggregator-routing",
			// No controller would lift the taint that this plugin puts on a new node.
			"--disable-admission-plugins=TaintNodesByCondition",
			// A beta API that a later version removes, with which the checks before an upgrade can be rehearsed.
			"--runtime-config=storage.k8s.io/v1beta1=true",
			"--enable-priority-and-fairness=false", "--profiling=false",
		},
		Ready: func(ctx context.Context) bool {
			return p.Client.Ready(ctx) == nil && p.Client.Get(ctx, kube.Namespaces.Named("default"), nil) == nil
		},
	}
}

func (p *Plane) controllerManager() proc.Spec {
	return proc.Spec{
		Name: p.opts.Name + "-kube-controller-manager", Path: p.opts.Tools.Path("kube-controller-manager"), Dir: p.opts.Dir,
		Args: []string{
			"--kubeconfig=admin.yaml", "--secure-port=0", "--leader-elect=false",
			"--controllers=" + strings.Join(controllers, ","),
			"--root-ca-file=" + caFile, "--service-account-private-key-file=" + keyFile,
			"--kube-api-qps=200", "--kube-api-burst=400",
		},
		Ready: func(ctx context.Context) bool {
			return p.Client.Get(ctx, kube.ServiceAccounts.In("default").Named("default"), nil) == nil
		},
	}
}
