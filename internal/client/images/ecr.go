package images

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/keelson-platform/keelson/internal/client/awscli"
)

// ecrHost matches private registries in every partition, with their FIPS and dual-stack names. It is exact because
// whatever it matches is sent a token for all of the user's repositories.
var ecrHost = regexp.MustCompile(`^\d{12}\.dkr[.-]ecr(-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.` +
	`(?:amazonaws\.(?:com|com\.cn|eu)|on\.aws|on\.amazonwebservices\.com\.cn|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)(?::443)?$`)

// An ecrEndpoint issues tokens. One token serves every account's registry in the region.
type ecrEndpoint struct {
	region string
	fips   bool
}

func ecrEndpointOf(host string) (ecrEndpoint, bool) {
	match := ecrHost.FindStringSubmatch(strings.ToLower(host))
	if match == nil {
		return ecrEndpoint{}, false
	}
	return ecrEndpoint{region: match[2], fips: match[1] != ""}, true
}

// login asks the AWS CLI, which deploying needs anyway. The SDK would be compiled into every `pulumi up`.
func (e ecrEndpoint) login(ctx context.Context, timeout time.Duration) (authn.Authenticator, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var env []string
	if e.fips {
		env = []string{"AWS_USE_FIPS_ENDPOINT=true"}
	}
	const operation = "ecr get-login-password"
	output, err := awscli.Run(ctx, env, operation, "--region", e.region)
	password := strings.TrimSpace(string(output))

	outcome := "failed" // The CLI's own words are not repeated, since they may quote a credential.
	switch {
	case err == nil && password != "":
		return &authn.Basic{Username: "AWS", Password: password}, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("logging in to ECR needs the AWS CLI: install it, and put aws on PATH")
	case ctx.Err() != nil:
		outcome = "did not finish in time"
	case awscli.Code(err) != "":
		outcome = "failed with " + awscli.Code(err)
	}
	return nil, fmt.Errorf("`aws %s --region %s` %s: sign in to AWS as an identity that is allowed ecr:GetAuthorizationToken", operation, e.region, outcome)
}
