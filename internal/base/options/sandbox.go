package options

import (
	"fmt"
	"os"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/formats"
)

const endpointVariable = "AWS_ENDPOINT_URL"

// CheckTarget refuses the options that only the sandbox sets, unless calls to AWS go to this machine. On AWS they would
// delete applications, deploy made-up digests, and send Argo CD to a repository that it cannot reach.
// A chart mirror on loopback passes, since Pulumi's Helm can read a user's own there.
func (o Options) CheckTarget() error {
	switch {
	case o.AppsLocalOnly:
		return RequireSandbox(AppsLocalOnlyVariable)
	case o.ImagesLoopbackOnly:
		return RequireSandbox(ImagesLoopbackOnlyVariable)
	case formats.IsLoopbackURL(o.GitOpsRepo):
		return RequireSandbox(GitOpsRepoVariable + " on loopback")
	}
	return nil
}

// InSandbox reports whether calls to AWS go to this machine.
func InSandbox() bool {
	return formats.IsLoopbackURL(os.Getenv(endpointVariable)) && !strings.EqualFold(os.Getenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), "true")
}

// RequireSandbox refuses something that the sandbox has left in a shell, unless calls to AWS go to this machine.
func RequireSandbox(leftover string) error {
	if InSandbox() {
		return nil
	}
	return fmt.Errorf("%s is for the sandbox, and %s does not lead there, so this would act on real AWS: "+
		"open a new shell for AWS, since `keelson sandbox env` has also changed PATH, KEELSON_*, PULUMI_*, KUBE* and HELM_* in this one; "+
		"or evaluate that command again to stay in the sandbox", leftover, endpointVariable)
}
