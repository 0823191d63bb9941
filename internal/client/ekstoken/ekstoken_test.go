package ekstoken

import (
	"context"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

func signerWith(credentials aws.Credentials) Signer {
	credentials.AccessKeyID, credentials.SecretAccessKey, credentials.SessionToken = "id", "secret", "session"
	provider := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil })
	return Signer{aws.Config{Region: "us-west-1", Credentials: provider}}
}

// The authenticator refuses any other parameter, and sends no other header along. The sandbox verifies the signature.
func TestATokenIsWhatTheAuthenticatorAccepts(t *testing.T) {
	for region, host := range map[string]string{
		"eu-west-1": "sts.eu-west-1.amazonaws.com", "cn-north-1": "sts.cn-north-1.amazonaws.com.cn", "us-gov-west-1": "sts.us-gov-west-1.amazonaws.com",
	} {
		token, err := signerWith(aws.Credentials{}).Sign(t.Context(), region, "dev-shop")
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(token.AccessToken, "k8s-aws-v1."))
		if err != nil {
			t.Fatal(err)
		}
		request, err := url.Parse(string(decoded))
		if err != nil {
			t.Fatal(err)
		}
		query := request.Query()
		want := strings.Fields("Action Version X-Amz-Algorithm X-Amz-Credential X-Amz-Date X-Amz-Expires X-Amz-Security-Token X-Amz-Signature X-Amz-SignedHeaders")
		if !slices.Equal(slices.Sorted(maps.Keys(query)), want) || request.Scheme != "https" || request.Host != host || request.Path != "/" ||
			query.Get("X-Amz-SignedHeaders") != "host;x-k8s-aws-id" || query.Get("X-Amz-Expires") != "60" || !strings.Contains(query.Get("X-Amz-Credential"), "/"+region+"/sts/") {
			t.Errorf("%s: got %s", region, request)
		}
	}
}

func TestATokenEndsWithItsCredentials(t *testing.T) {
	soon := time.Now().Add(time.Minute)
	if token, err := signerWith(aws.Credentials{CanExpire: true, Expires: soon}).Sign(t.Context(), "eu-west-1", "a"); err != nil || !token.Expiry.Equal(soon) {
		t.Errorf("got %v, %v", token, err)
	}
	token, err := signerWith(aws.Credentials{CanExpire: true, Expires: soon.Add(time.Hour)}).Sign(t.Context(), "eu-west-1", "a")
	if err != nil || time.Until(token.Expiry).Round(time.Minute) != life {
		t.Errorf("got %v, %v", token, err)
	}
}
