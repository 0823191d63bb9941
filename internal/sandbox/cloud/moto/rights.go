package moto

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// Policy is an inline policy with its name, or a managed one with its ARN.
type Policy struct {
	Name string
	policy.Document
}

// Rights are a role and its policies. All are empty if there is no such role.
type Rights struct {
	Role     *Role
	Policies []Policy
	// Boundary is nil also if the role names one that IAM does not have.
	Boundary *Policy
}

// rightsCache saves the many calls to moto that one role's rights take.
type rightsCache struct {
	byRole sync.Map
	// mu keeps writes to IAM out while rights are read.
	mu sync.Mutex
}

// duringCall forgets what a call to IAM may change. Nothing is cached again until its result has been called.
func (c *rightsCache) duringCall(scope Scope, body []byte) (done func()) {
	form, _ := url.ParseQuery(string(body))
	if action := form.Get("Action"); strings.HasPrefix(action, "Get") || strings.HasPrefix(action, "List") {
		return func() {}
	}
	c.mu.Lock()
	if form.Has("RoleName") {
		c.byRole.Delete(roleKey{scope.Account, form.Get("RoleName")})
	} else {
		c.byRole.Clear()
	}
	return c.mu.Unlock
}

// Rights returns those of the role with a principal's account and name, whatever its path.
func (c *Client) Rights(ctx context.Context, p wire.Principal) (Rights, error) {
	if !p.IsRole() {
		return Rights{}, nil
	}
	key := roleKey{p.Account, p.Name}
	if cached, ok := c.rights.byRole.Load(key); ok {
		return cached.(Rights), nil
	}
	c.rights.mu.Lock()
	defer c.rights.mu.Unlock()
	if cached, ok := c.rights.byRole.Load(key); ok {
		return cached.(Rights), nil
	}
	rights, err := c.readRights(ctx, p)
	if err != nil {
		return Rights{}, fmt.Errorf("reading the policies of %s: %w", p.ARN(), err)
	}
	c.rights.byRole.Store(key, rights)
	return rights, nil
}

func (c *Client) readRights(ctx context.Context, p wire.Principal) (rights Rights, err error) {
	if rights.Role, err = c.Role(ctx, p); err != nil || rights.Role == nil {
		return rights, err
	}
	if rights.Policies, err = c.inlinePolicies(ctx, p); err != nil {
		return rights, err
	}
	attached, err := query[struct {
		ARNs []string `xml:"ListAttachedRolePoliciesResult>AttachedPolicies>member>PolicyArn"`
	}](ctx, c, iamScope(p), "iam", "ListAttachedRolePolicies", params{"RoleName": p.Name})
	if err != nil {
		return rights, err
	}
	for _, arn := range attached.ARNs {
		managed, err := c.managedPolicy(ctx, iamScope(p), arn)
		if err != nil {
			return rights, err
		}
		rights.Policies = append(rights.Policies, *managed)
	}
	if rights.Role.Boundary == "" {
		return rights, nil
	}
	if rights.Boundary, err = c.managedPolicy(ctx, iamScope(p), rights.Role.Boundary); wire.HasCode(err, "NoSuchEntity") {
		return rights, nil
	}
	return rights, err
}

func (c *Client) inlinePolicies(ctx context.Context, p wire.Principal) ([]Policy, error) {
	list, err := query[struct {
		Names []string `xml:"ListRolePoliciesResult>PolicyNames>member"`
	}](ctx, c, iamScope(p), "iam", "ListRolePolicies", params{"RoleName": p.Name})
	if err != nil {
		return nil, err
	}
	var policies []Policy
	for _, name := range list.Names {
		one, err := query[struct {
			Text string `xml:"GetRolePolicyResult>PolicyDocument"`
		}](ctx, c, iamScope(p), "iam", "GetRolePolicy", params{"RoleName": p.Name, "PolicyName": name})
		if err != nil {
			return nil, err
		}
		document, err := parseDocument(one.Text)
		if err != nil {
			return nil, err
		}
		policies = append(policies, Policy{name, document})
	}
	return policies, nil
}

func (c *Client) managedPolicy(ctx context.Context, scope Scope, arn string) (*Policy, error) {
	managed, err := query[struct {
		Version string `xml:"GetPolicyResult>Policy>DefaultVersionId"`
	}](ctx, c, scope, "iam", "GetPolicy", params{"PolicyArn": arn})
	if err != nil {
		return nil, err
	}
	one, err := query[struct {
		Text string `xml:"GetPolicyVersionResult>PolicyVersion>Document"`
	}](ctx, c, scope, "iam", "GetPolicyVersion", params{"PolicyArn": arn, "VersionId": managed.Version})
	if err != nil {
		return nil, err
	}
	document, err := parseDocument(one.Text)
	return &Policy{arn, document}, err
}
