package bootstrap

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/internal/base/names"
)

const (
	noSuchEntity = "NoSuchEntity"
	// unknownPrincipal is also how IAM refuses a trust policy that names a provider which it does not see yet.
	unknownPrincipal = "MalformedPolicyDocument"
	// inlinePolicy is the one policy of a CI role that bootstrap writes.
	inlinePolicy = "keelson"

	previewSeconds = 60 * 60
	// deploySeconds outlasts the upgrade of a control plane and its nodes.
	deploySeconds = 4 * 60 * 60
)

type role struct {
	name, description string
	sessionSeconds    int32
	trust             awspolicy.Document
	policy            func(scope) awspolicy.Document
}

func (r *run) ciSteps() []step {
	stack, trust := r.req.Stack, newTrust(r.req)
	steps := []step{{"OIDC provider", trust.issuer, func(ctx context.Context) (Action, error) { return r.ensureProvider(ctx, trust) }}}
	for _, want := range []role{
		{names.PreviewRole(stack), "CI previews the Keelson stack " + stack, previewSeconds, trust.preview(), scope.previewPolicy},
		{names.DeployRole(stack), "CI deploys the Keelson stack " + stack, deploySeconds, trust.deploy(), scope.deployPolicy},
	} {
		steps = append(steps,
			step{"role", want.name, func(ctx context.Context) (Action, error) { return r.ensureRole(ctx, want) }},
			step{"role policy", want.name, func(ctx context.Context) (Action, error) {
				return r.ensurePolicy(ctx, want.name, want.policy(scope{r.req, r.bucket.backend, r.keyARN}).String())
			}},
		)
	}
	return steps
}

// ensureProvider adds nothing but the audience to a provider that exists: an account has one per issuer, for everyone.
func (r *run) ensureProvider(ctx context.Context, t trust) (Action, error) {
	get := &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &t.providerARN}
	have, err := r.iam.GetOpenIDConnectProvider(ctx, get)
	if hasCode(err, noSuchEntity) {
		_, err = r.iam.CreateOpenIDConnectProvider(ctx, &iam.CreateOpenIDConnectProviderInput{
			Url: aws.String("https://" + t.issuer), ClientIDList: []string{t.audience}, Tags: iamTags(r.tags()),
		})
		if !hasCode(err, "EntityAlreadyExists") {
			return Created, err
		}
		have, err = eventually(ctx, r.iam.GetOpenIDConnectProvider, get, noSuchEntity)
	}
	if err != nil || slices.Contains(have.ClientIDList, t.audience) {
		return Unchanged, err
	}
	_, err = r.iam.AddClientIDToOpenIDConnectProvider(ctx, &iam.AddClientIDToOpenIDConnectProviderInput{
		OpenIDConnectProviderArn: &t.providerARN, ClientID: &t.audience,
	})
	return Updated, err
}

func (r *run) ensureRole(ctx context.Context, want role) (Action, error) {
	get := &iam.GetRoleInput{RoleName: &want.name}
	have, err := r.iam.GetRole(ctx, get)
	if hasCode(err, noSuchEntity) {
		_, err = eventually(ctx, r.iam.CreateRole, &iam.CreateRoleInput{
			RoleName: &want.name, Description: &want.description, MaxSessionDuration: &want.sessionSeconds,
			AssumeRolePolicyDocument: aws.String(want.trust.String()), Tags: iamTags(r.tags()),
		}, unknownPrincipal)
		if !hasCode(err, "EntityAlreadyExists") {
			return Created, err
		}
		have, err = eventually(ctx, r.iam.GetRole, get, noSuchEntity)
	}
	if err != nil {
		return "", err
	}
	return r.repairRole(ctx, have.Role, want)
}

// repairRole replaces the whole trust policy: the stack file alone says who may deploy.
func (r *run) repairRole(ctx context.Context, have *types.Role, want role) (Action, error) {
	action := Unchanged
	if trust := want.trust.String(); !sameIAMPolicy(have.AssumeRolePolicyDocument, trust) {
		action = Updated
		in := &iam.UpdateAssumeRolePolicyInput{RoleName: &want.name, PolicyDocument: &trust}
		if _, err := eventually(ctx, r.iam.UpdateAssumeRolePolicy, in, unknownPrincipal); err != nil {
			return "", err
		}
	}
	if aws.ToInt32(have.MaxSessionDuration) < want.sessionSeconds {
		action = Updated
		in := &iam.UpdateRoleInput{RoleName: &want.name, Description: have.Description, MaxSessionDuration: &want.sessionSeconds}
		if _, err := r.iam.UpdateRole(ctx, in); err != nil {
			return "", err
		}
	}
	tags := map[string]string{}
	for _, tag := range have.Tags {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	if stale := staleTags(tags, r.tags()); len(stale) > 0 {
		_, err := r.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: &want.name, Tags: iamTags(stale)})
		return Updated, err
	}
	return action, nil
}

func (r *run) ensurePolicy(ctx context.Context, role, policy string) (Action, error) {
	have, err := r.iam.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role, PolicyName: aws.String(inlinePolicy)})
	if err != nil && !hasCode(err, noSuchEntity) {
		return "", err
	}
	existed := err == nil
	if existed && sameIAMPolicy(have.PolicyDocument, policy) {
		return Unchanged, nil
	}
	in := &iam.PutRolePolicyInput{RoleName: &role, PolicyName: aws.String(inlinePolicy), PolicyDocument: &policy}
	_, err = eventually(ctx, r.iam.PutRolePolicy, in, noSuchEntity)
	if hasCode(err, "LimitExceeded") {
		return "", fmt.Errorf("a role's inline policies share one size limit: turn the role's others into managed policies: %w", err)
	}
	return written(existed), err
}

// sameIAMPolicy compares a policy as IAM returns it, URL-encoded, with a plain one.
func sameIAMPolicy(encoded *string, want string) bool {
	have, err := url.PathUnescape(aws.ToString(encoded))
	return err == nil && samePolicy(have, want)
}

func iamTags(tags map[string]string) (list []types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: &key, Value: aws.String(tags[key])})
	}
	return list
}
