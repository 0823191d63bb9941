package drift

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

// stsRefusesWith leads the AWS SDK to an STS on loopback that answers every call with an error of this code.
func stsRefusesWith(t *testing.T, code string) {
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<ErrorResponse><Error><Code>"+code+"</Code><Message>(AccessDenied)</Message></Error></ErrorResponse>", http.StatusForbidden)
	}))
	t.Cleanup(sts.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": sts.URL, "AWS_ENDPOINT_URL_STS": sts.URL, "AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up",
		"AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

func TestAMemberTurnsToTheViewRoleOnlyIfItIsDeniedTheJoinRole(t *testing.T) {
	hub := kubetest.Server(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer view":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/v1":
			_, _ = io.WriteString(w, `{"resources": [{"name": "secrets", "kind": "Secret", "namespaced": true}]}`)
		case strings.Contains(r.URL.Path, "/secrets/"):
			w.WriteHeader(http.StatusForbidden)
		}
	})
	s := Stack{Name: "stage", Region: "us-east-1"}
	s.Outputs.Hub.Kubeconfig = kubetest.Kubeconfig(hub, `{"token": "arn:aws:iam::111111111111:role/join"}`)
	s.Outputs.Hub.ViewKubeconfig = kubetest.Kubeconfig(hub, `{"token": "view"}`)
	const provider = "urn:pulumi:stage::keelson::" + urns.KubernetesProvider + "::argocd"
	s.Resources = []engine.Resource{
		{ResourceV3: apitype.ResourceV3{URN: provider, Type: urns.KubernetesProvider, Inputs: object{"kubeconfig": s.Outputs.Hub.Kubeconfig}}},
		{ResourceV3: apitype.ResourceV3{Type: urns.Secret, Provider: provider + "::id",
			Inputs: parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: shop, namespace: argocd}}")}},
	}
	for code, want := range map[string]string{
		"AccessDenied": "Secret/argocd/shop: skipped: the hub's view role may not read it",
		"ExpiredToken": "argocd: could not tell: the cluster is unreachable",
	} {
		stsRefusesWith(t, code)
		wantReport(t, s.CheckRest(t.Context()), want)
	}
}
