package controlplane

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"log/slog"
	"maps"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// certificate returns what the pod behind a Service would serve: the certificate that its chart made and put in a
// Secret beside it, or else one from the cluster's authority.
func (n *network) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if parts := strings.Split(hello.ServerName, "."); len(parts) == 3 { // SERVICE.NAMESPACE.svc
		secrets, err := kube.List[struct{ Data map[string][]byte }](hello.Context(), n.client, kube.Secrets.In(parts[1]).Where("type!=helm.sh/release.v1"))
		if err != nil {
			return nil, err
		}
		for _, secret := range secrets {
			for _, keys := range [][2]string{{"tls.crt", "tls.key"}, {"cert", "key"}} {
				pair, err := tls.X509KeyPair(secret.Data[keys[0]], secret.Data[keys[1]])
				if err == nil && pair.Leaf.VerifyHostname(hello.ServerName) == nil {
					return &pair, nil
				}
			}
		}
	}
	pair, err := n.ca.issue(hello.ServerName)
	return &pair, err
}

type webhookConfiguration struct {
	mirror.Meta `json:"metadata"`
	Webhooks    []fields `json:"webhooks"`
}

// injectTrust gives the cluster's authority to Service-backed webhooks that trust none, as a chart's CA injector or
// certificate Job would. It changes only that field, which such charts leave out.
func (n *network) injectTrust(ctx context.Context, log *slog.Logger) {
	changed := mirror.NewSignal()
	var mirrors []*mirror.Mirror[webhookConfiguration]
	for _, collection := range kube.Webhooks {
		mirrors = append(mirrors, mirror.Start[webhookConfiguration](ctx, n.client, collection, changed))
	}
	changed.Drive(ctx, log, func(ctx context.Context) (failed error) {
		for i, m := range mirrors {
			for _, config := range m.List() {
				webhooks, injected := withAuthority(config.Webhooks, n.ca.pem)
				if !injected {
					continue
				}
				err := n.client.MergePatch(ctx, config.In(kube.Webhooks[i]), fields{
					"metadata": fields{"resourceVersion": config.ResourceVersion},
					"webhooks": webhooks,
				})
				if !kube.IsConflict(err) && !kube.IsNotFound(err) {
					failed = errors.Join(failed, err)
				}
			}
		}
		return failed
	})
}

// withAuthority returns a copy of webhooks in which ca replaces each Service's missing or placeholder bundle.
func withAuthority(webhooks []fields, ca []byte) (result []fields, injected bool) {
	for _, webhook := range webhooks {
		client, _ := webhook["clientConfig"].(fields)
		encoded, _ := client["caBundle"].(string)
		bundle, _ := base64.StdEncoding.DecodeString(encoded)
		if client["service"] != nil && !x509.NewCertPool().AppendCertsFromPEM(bundle) {
			webhook, injected = maps.Clone(webhook), true
			webhook["clientConfig"] = fields{"service": client["service"], "caBundle": ca}
		}
		result = append(result, webhook)
	}
	return result, injected
}
