package argocd

import (
	"context"
	"crypto/rand"

	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

const signingKey = "server.secretkey"

// initialize does what argocd-server, which does not run, does on its first start. It adds the signing key,
// without which the controllers ignore changes to their settings, and the default project, which allows everything.
func (in *installation) initialize(ctx context.Context) error {
	at := kube.Secrets.In(in.namespace).Named("argocd-secret")
	var secret struct{ Data map[string][]byte }
	if err := in.Client.Get(ctx, at, &secret); err != nil {
		return err
	}
	if secret.Data[signingKey] == nil {
		if err := in.Client.MergePatch(ctx, at, map[string]any{"data": map[string][]byte{signingKey: []byte(rand.Text())}}); err != nil {
			return err
		}
	}
	err := in.Client.As("argocd-server").Create(ctx, argo.Projects.In(in.namespace), map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject",
		"metadata": map[string]string{"name": "default"},
		"spec": map[string]any{
			"sourceRepos":              []string{"*"},
			"destinations":             []map[string]string{{"server": "*", "namespace": "*"}},
			"clusterResourceWhitelist": []map[string]string{{"group": "*", "kind": "*"}},
		},
	}, nil)
	if kube.IsAlreadyExists(err) {
		return nil
	}
	return err
}
