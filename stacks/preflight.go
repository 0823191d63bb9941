package stacks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/client/gitrepo"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/render/apps"
)

// checkRepository leaves previews alone, since a pull request may change the chart that it is about to merge.
func (d *deployment) checkRepository() error {
	used := slices.ContainsFunc(d.Clusters, func(c *Cluster) bool { return c.Delivery != Helm }) ||
		slices.ContainsFunc(d.Apps, func(a *apps.App) bool { return a.Previews != nil })
	if !accounted.Deploys(d.ctx) || !used {
		return nil
	}
	source := d.Spec.GitOps
	stale, err := gitrepo.StaleChartFiles(d.ctx.Context(), d.dir, source.Repo, source.Revision, source.Path)
	if err != nil {
		d.file.At("gitops").Refuse("correct the repository or the revision, or give git credentials for it", "cannot read %s: %v", source.Revision, err)
	} else if len(stale) > 0 {
		d.file.At("gitops", "revision").Refuse(gitrepo.StaleChartFix(d.ctx.Context(), d.dir, source.Path),
			"%s of %s lacks the chart that this version of the program needs: %s", source.Revision, source.Repo, strings.Join(stale, ", "))
	}
	return nil
}

// checkCaller refuses whoever could create a cluster and then not get into it.
func (d *deployment) checkCaller() error {
	caller, err := aws.GetCallerIdentity(d.ctx, nil, pulumi.Provider(d.aws))
	if err != nil {
		return fmt.Errorf("the stack needs working credentials for account %s: %w", d.Spec.Account, err)
	}
	isCaller := func(principal string) bool { return isPrincipal(caller.Arn, principal) }
	switch {
	case slices.ContainsFunc(d.admins(), isCaller):
		d.inCI = isCaller(d.account().Role(d.Spec.IAM.Path, names.DeployRole(d.Name)))
	case slices.ContainsFunc(d.previewers(), isCaller) && !accounted.Deploys(d.ctx):
		d.readOnly = true
	default:
		d.file.At("access", "admins").Refuse("sign in as one of them, or have one of them add you",
			"%s is not among the admins, who alone may deploy the stack", caller.Arn)
	}
	return nil
}

// isPrincipal matches a caller to an IAM user or role. A role's session is named without the role's path.
func isPrincipal(caller, principal string) bool {
	account, session, assumed := strings.Cut(caller, ":assumed-role/")
	if !assumed {
		return caller == principal
	}
	role, _, _ := strings.Cut(session, "/")
	return strings.HasPrefix(principal, strings.Replace(account, ":sts:", ":iam:", 1)+":role/") && strings.HasSuffix(principal, "/"+role)
}
