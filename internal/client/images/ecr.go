package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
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

// awsErrorCode picks the one part of the AWS CLI's complaints that is sure to hold no credential.
var awsErrorCode = regexp.MustCompile(`An error occurred \((\w+)\)`)

// login asks the AWS CLI, which deploying needs anyway. The SDK would be compiled into every `pulumi up`.
func (e ecrEndpoint) login(ctx context.Context, timeout time.Duration) (authn.Authenticator, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "aws", "ecr", "get-login-password", "--region", e.region)
	cmd.Env = append(os.Environ(), "AWS_CLI_AUTO_PROMPT=off")
	if e.fips {
		cmd.Env = append(cmd.Env, "AWS_USE_FIPS_ENDPOINT=true")
	}
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	password := strings.TrimSpace(string(output))

	outcome := "failed"
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil && password != "":
		return &authn.Basic{Username: "AWS", Password: password}, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("logging in to ECR needs the AWS CLI: install it, and put aws on PATH")
	case ctx.Err() != nil:
		outcome = "did not finish in time"
	case exited:
		if match := awsErrorCode.FindSubmatch(exit.Stderr); match != nil {
			outcome = "failed with " + string(match[1])
		}
	}
	return nil, fmt.Errorf("`%s` %s: sign in to AWS as an identity that is allowed ecr:GetAuthorizationToken", strings.Join(cmd.Args, " "), outcome)
}
