package kubeconfig_test

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

func TestTheKubeconfigLeadsToTheClusterAndSignsWithTheUsersOwnCredentials(t *testing.T) {
	const args = `"args":["eks","get-token","--cluster-name","dev-hub","--region","eu-west-1","--output","json"`
	for role, want := range map[string]string{"": args + `],"command":"aws"}`, "arn:r": args + `,"--role-arn","arn:r"],"command":"aws"}`} {
		text := kubeconfig.EKS{Name: "dev-hub", Region: "eu-west-1", Endpoint: "https://127.0.0.1:1", RoleARN: role}.String()
		client, err := kube.Connect(text)
		if err != nil || client.Server() != "https://127.0.0.1:1" || !strings.Contains(text, want) {
			t.Errorf("got %s, %v; want %s", text, err, want)
		}
	}
}

func TestTheAuthorityIsNotEncodedTwice(t *testing.T) {
	if text := (kubeconfig.EKS{CA: "Y2E="}).String(); !strings.Contains(text, `"certificate-authority-data":"Y2E="`) {
		t.Errorf("got %s", text)
	}
}

func TestParseIsTheReverseOfString(t *testing.T) {
	for _, config := range []kubeconfig.EKS{{Name: "dev-hub", Region: "us-east-1", Endpoint: "https://example.com", CA: "Y2E="}, {Name: "dev-hub", RoleARN: "arn:aws:iam::111111111111:role/join"}} {
		if got := kubeconfig.Parse(config.String()); got != config {
			t.Errorf("got %+v, want %+v", got, config)
		}
	}
	if got := kubeconfig.Parse("{}"); got != (kubeconfig.EKS{}) {
		t.Errorf("got %+v", got)
	}
}
