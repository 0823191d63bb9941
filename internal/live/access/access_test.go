package access

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/keelson-platform/keelson/stacks"
)

// onlyProgram makes a shell script the one program on PATH.
func onlyProgram(t *testing.T, name, script string) {
	t.Helper()
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
}

func TestEachClusterThatExistsGetsAContext(t *testing.T) {
	onlyProgram(t, "aws", `case $4 in
	dev-shop) echo '{"cluster": {"endpoint": "https://shop.invalid", "certificateAuthority": {"data": "Y2E="}}}';;
	dev-creating) echo '{"cluster": {}}';;
	dev-new) echo "An error occurred (ResourceNotFoundException)" >&2; exit 254;;
	*) echo "An error occurred (AccessDeniedException)" >&2; exit 254;;
	esac`)
	stack := &stacks.Stack{Spec: stacks.Spec{Region: "eu-west-1"}, Clusters: []*stacks.Cluster{
		{FileKey: "creating", Name: "dev-creating"}, {FileKey: "new", Name: "dev-new"}, {Key: "shop", FileKey: "store", Name: "dev-shop"},
	}}
	config, missing, err := Contexts(t.Context(), stack, "dev", Signer{Command: "aws", Profile: "work", RoleARN: "ROLE"})
	if err != nil || strings.Join(missing, " ") != "creating new" || len(config.Contexts) != 1 || config.CurrentContext != "" {
		t.Fatalf("got %+v, %v, %v", config, missing, err)
	}
	rest, err := clientcmd.NewNonInteractiveClientConfig(*config, "dev.store", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		t.Fatal(err)
	}
	const args = "eks get-token --cluster-name dev-shop --region eu-west-1 --output json --role-arn ROLE"
	if e := rest.ExecProvider; rest.Host != "https://shop.invalid" || string(rest.CAData) != "ca" || strings.Join(e.Args, " ") != args || e.Env[0].Value != "work" {
		t.Errorf("got %s with %+v", rest.Host, *e)
	}

	stack.Clusters = append(stack.Clusters, &stacks.Cluster{Name: "dev-closed"})
	if _, _, err := Contexts(t.Context(), stack, "dev", Signer{}); err == nil || !strings.Contains(err.Error(), "dev-closed") {
		t.Errorf("a cluster that cannot be read gives %v", err)
	}
}

func TestTheURLComesFromKubectlAndArgoCDsSettings(t *testing.T) {
	onlyProgram(t, "kubectl", `test -s "$2" && shift 2 && test "$*" = "--namespace argocd port-forward --address 127.0.0.1 service/argocd-server 0:443" || exit 1
	echo "Forwarding from 127.0.0.1:4321 -> 8080"; echo "Handling connection for 4321"; exec /bin/sleep 60`)
	for want, server := range map[string]map[string]string{
		"https://127.0.0.1:4321/":    nil,
		"http://127.0.0.1:4321/argo": {"server.insecure": "true", "server.rootpath": "argo"},
	} {
		a := describe(nil, server)
		a.config = api.NewConfig()
		ctx, interrupt := context.WithCancel(t.Context())
		var got, file string
		err := a.Forward(ctx, 0, t.Output(), func(url, kubeconfig string) {
			got, file = url, kubeconfig
			interrupt()
		})
		interrupt()
		if _, left := os.Stat(file); got != want || err != nil || left == nil {
			t.Errorf("got %q, %v, want %q; the kubeconfig: %v", got, err, want, left)
		}
	}
}

func TestAFailedForwardShowsKubectlsReasonAndNoURL(t *testing.T) {
	onlyProgram(t, "kubectl", `echo "address already in use" >&2; exit 1`)
	var said strings.Builder
	err := (&ArgoCD{config: api.NewConfig()}).Forward(t.Context(), 8080, &said, func(url, _ string) { t.Errorf("announced %s", url) })
	if err == nil || !strings.Contains(said.String(), "already in use") {
		t.Errorf("got %v, and %q", err, &said)
	}
}

func TestSingleSignOnTakesThePlaceOfTheAdminAccount(t *testing.T) {
	if a := describe(map[string]string{"url": "https://argocd.example.com"}, nil); !a.Admin || a.SignOnURL != "" {
		t.Errorf("by default: %+v", a)
	}
	a := describe(map[string]string{"admin.enabled": "false", "oidc.config": "{}", "url": "https://argocd.dev.example.com"}, nil)
	if a.Admin || a.SignOnURL != "https://argocd.dev.example.com" {
		t.Errorf("with OIDC: %+v", a)
	}
}
