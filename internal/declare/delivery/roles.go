package delivery

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/declare/role"
)

// Policy returns a role's inline policy with its marks filled in, or nil if there are no statements.
func (t Target) Policy(statements awspolicy.Document) (pulumi.StringInput, error) {
	if len(statements) == 0 {
		return nil, nil
	}
	policy, err := tree.Of(statements)
	if err != nil {
		return nil, fmt.Errorf("encode the policy: %w", err)
	}
	return t.Late.Encode(policy, compactJSON), nil
}

// declareAssumed declares the roles that only one of an add-on's roles, the caller, may assume.
func (t Target) declareAssumed(ctx *pulumi.Context, prefix string, facts addon.Cluster, caller string, policies map[string]awspolicy.Document) ([]pulumi.Resource, error) {
	trust := role.TrustPods(names.Account{ID: facts.Account, Region: facts.Region}, facts.IAM.Path, caller)
	var ready []pulumi.Resource
	for name, statements := range policies {
		policy, err := t.Policy(statements)
		if err != nil {
			return nil, fmt.Errorf("role %s: %w", name, err)
		}
		assumed, err := role.New(ctx, prefix+"/"+name, role.Args{Name: name, Trust: trust, Policy: policy}, t.AWS, t.turn.Hold())
		if err != nil {
			return nil, fmt.Errorf("declare the role %s: %w", name, err)
		}
		ready = append(ready, assumed.Ready...)
	}
	return ready, nil
}
