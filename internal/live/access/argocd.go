package access

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/roles"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/stacks"
)

// ArgoCD is a hub's Argo CD, as its own settings describe it.
type ArgoCD struct {
	// Hub is the cluster's name in EKS.
	Hub string
	// Admin is true unless the admin account is off. SignOnURL is where single sign-on sends people back to, if it is on.
	Admin     bool
	SignOnURL string

	scheme, root string
	config       *api.Config
}

// FindArgoCD reads the settings of the Argo CD in which a stack is registered.
func FindArgoCD(ctx context.Context, stack *stacks.Stack, signer Signer) (*ArgoCD, error) {
	hub, err := locateHub(ctx, stack)
	if err != nil {
		return nil, err
	}
	hub.RoleARN = signer.RoleARN
	client, err := kube.Connect(hub.String())
	if err != nil {
		return nil, err
	}
	var general, server struct{ Data map[string]string }
	configMaps := kube.Resource("v1", "configmaps").In(gitops.Namespace)
	if err = client.Get(ctx, configMaps.Named("argocd-cm"), &general); err == nil {
		err = client.Get(ctx, configMaps.Named("argocd-cmd-params-cm"), &server)
	}
	switch {
	case kube.IsUnauthorized(err) || kube.IsForbidden(err):
		return nil, fmt.Errorf("the hub %s does not let you into Argo CD's namespace: %w\n    fix: name one of its admins with --role-arn, "+
			"or have the hub's stack give you access, as \"Opening Argo CD\" in docs/access.md shows", hub.Name, err)
	case kube.IsNotFound(err):
		return nil, fmt.Errorf("the hub %s has no Argo CD yet: run `keelson up` on its stack", hub.Name)
	case err != nil:
		return nil, fmt.Errorf("read Argo CD's settings on %s: %w", hub.Name, err)
	}
	a := describe(general.Data, server.Data)
	a.Hub, a.config = hub.Name, api.NewConfig()
	a.config.CurrentContext = hub.Name
	return a, signer.add(a.config, hub.Name, hub)
}

// locateHub finds another stack's hub as this stack's view role there, which is the one that may ask EKS.
func locateHub(ctx context.Context, stack *stacks.Stack) (kubeconfig.EKS, error) {
	hub := stack.Spec.Hub
	if !hub.Joins() {
		return locate(ctx, nil, stack.Spec.Region, stack.Cluster(hub.Cluster).Name)
	}
	role := names.Account{ID: hub.Account, Region: hub.Region}.Role(hub.RolePath, names.ViewRole(hub.Cluster, stack.Name))
	env, err := roles.Assume(ctx, hub.Region, role)
	if err != nil {
		return kubeconfig.EKS{}, fmt.Errorf("find the hub %s, whose stack must have %s among its keelson:hub.members: %w", hub.Cluster, stack.Name, err)
	}
	return locate(ctx, env, hub.Region, hub.Cluster)
}

// describe takes the data of argocd-cm and of argocd-cmd-params-cm.
func describe(general, server map[string]string) *ArgoCD {
	a := &ArgoCD{Admin: general["admin.enabled"] != "false", scheme: "https", root: path.Join("/", server["server.rootpath"])}
	if strings.EqualFold(server["server.insecure"], "true") {
		a.scheme = "http"
	}
	if general["oidc.config"] != "" || general["dex.config"] != "" {
		a.SignOnURL = general["url"]
	}
	return a
}

// Forward has kubectl forward a port of loopback to Argo CD's server, until the context ends. Port 0 is any free one.
// Once that listens, it calls ready with the URL, and the path of a kubeconfig for the hub that lasts as long.
func (a *ArgoCD) Forward(ctx context.Context, port uint16, problems io.Writer, ready func(url, kubeconfig string)) error {
	dir, err := os.MkdirTemp("", "keelson-argocd-")
	if err != nil {
		return fmt.Errorf("make a folder for the kubeconfig: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "kubeconfig")
	if err := clientcmd.WriteToFile(*a.config, file); err != nil {
		return fmt.Errorf("write the kubeconfig: %w", err)
	}
	cmd := exec.CommandContext(ctx, "kubectl", "--kubeconfig", file, "--namespace", gitops.Namespace,
		"port-forward", "--address", "127.0.0.1", "service/argocd-server", fmt.Sprintf("%d:443", port))
	cmd.Stderr, cmd.WaitDelay = problems, time.Second
	printed, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start kubectl: %w", err)
	}
	// It goes on to print a line for each connection, and would block if nobody read those.
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if rest, listens := strings.CutPrefix(lines.Text(), "Forwarding from "); listens {
			address, _, _ := strings.Cut(rest, " ")
			ready(a.scheme+"://"+address+a.root, file)
		}
	}
	if err := cmd.Wait(); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		return fmt.Errorf("kubectl cannot forward a port to argocd-server on %s, for the reason above: %w", a.Hub, err)
	}
	return nil
}
