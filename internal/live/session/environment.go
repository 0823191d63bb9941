package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/client/ekstoken"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/stacks"
)

// parallelOperations replaces Pulumi's four for each core, at which clusters would queue for each other's ten minutes.
const parallelOperations = "256"

// Variables returns what the site sets, with what leads Pulumi to a stack's backend. A bucket and a key are found by region.
func (s Site) Variables(stack *stacks.Stack) map[string]string {
	backend := stack.Spec.Backend
	if s.getenv("AWS_ENDPOINT_URL") != "" { // Pulumi's default client ignores that variable, and would go to AWS itself
		separator := "?"
		if strings.Contains(backend, "?") {
			separator = "&"
		}
		backend += separator + "awssdk=v2"
	}
	variables := map[string]string{}
	maps.Copy(variables, s.Set)
	maps.Copy(variables, map[string]string{
		options.BackendVariable: backend, "PULUMI_STACK": stack.Name, "AWS_REGION": stack.Spec.Region,
		"PULUMI_PARALLEL": cmp.Or(s.getenv("PULUMI_PARALLEL"), parallelOperations),
	})
	return variables
}

// getenv returns a variable as it is once the site has changed the environment.
func (s Site) getenv(name string) string {
	if value, set := s.Set[name]; set || slices.Contains(s.Unset, name) {
		return value
	}
	return os.Getenv(name)
}

// SignIn points this process at a stack on the site, and refuses credentials for another account than the stack's.
// It also returns the caller's ARN.
func (s Site) SignIn(ctx context.Context, stack *stacks.Stack) (aws.Config, string, error) {
	s.Set = s.Variables(stack)
	cfg, err := s.Enter(ctx)
	if err != nil {
		return cfg, "", err
	}
	caller, err := bootstrap.CheckAccount(ctx, cfg, stack.Spec.Account)
	return cfg, caller, err
}

// Enter points this process at the site, whatever account its credentials are for.
//
// It is the one place that changes this process's environment, and no option travels that way. Credentials and
// endpoints must: a team's own extension runs in this process, and in the sandbox must not find the real account.
func (s Site) Enter(ctx context.Context) (aws.Config, error) {
	var errs []error
	for _, name := range s.Unset {
		errs = append(errs, os.Unsetenv(name)) //nolint:forbidigo // see above
	}
	for name, value := range s.Set {
		errs = append(errs, os.Setenv(name, value)) //nolint:forbidigo // see above
	}
	if err := errors.Join(errs...); err != nil {
		return aws.Config{}, fmt.Errorf("set the environment: %w", err)
	}
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return cfg, fmt.Errorf("read the AWS configuration: %w", err)
	}
	kube.SignWith(ekstoken.Signer{AWS: cfg}.Sign)
	return cfg, nil
}
