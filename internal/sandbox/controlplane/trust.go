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

const admission = "/apis/admissionregistration.k8s.io/v1"

// certificate returns what the pod behind a Service would serve: the certificate that its chart made and put in a
// Secret beside it, or else one from the cluster's authority.
func (n *network) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if parts := strings.Split(hello.ServerName, "."); len(parts) == 3 { // SERVICE.NAMESPACE.svc
		var secrets struct {
			Items []struct{ Data map[string][]byte }
		}
		path := "/api/v1/namespaces/" + parts[1] + "/secrets?fieldSelector=type!%3Dhelm.sh/release.v1"
		if err := n.client.Get(hello.Context(), path, &secrets); err != nil {
			return nil, err
		}
		for _, secret := range secrets.Items {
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
	mirrors := map[string]*mirror.Mirror[webhookConfiguration]{}
	for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
		mirrors[resource] = mirror.Start[webhookConfiguration](ctx, n.client, admission+"/"+resource, changed)
	}
	changed.Drive(ctx, log, func(ctx context.Context) (failed error) {
		for resource, m := range mirrors {
			for _, config := range m.List() {
				webhooks, injected := withAuthority(config.Webhooks, n.ca.pem)
				if !injected {
					continue
				}
				err := n.client.MergePatch(ctx, config.Path(admission, resource), fields{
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
