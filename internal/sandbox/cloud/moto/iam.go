package moto

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// Role is an IAM role.
type Role struct {
	ID         string
	ARN        string
	Principal  wire.Principal
	Trust      policy.Document
	MaxSession time.Duration
	Tags       map[string]string
	// Created and TrustWritten put the role's creation and its trust policy's last write in order with other roles'.
	Created, TrustWritten int
}

func iamScope(p wire.Principal) Scope {
	return Scope{Account: p.Account, Region: wire.HomeRegion(p.Partition)}
}

// Role returns the role with a principal's account and name, whatever its path, or nil.
func (c *Client) Role(ctx context.Context, p wire.Principal) (*Role, error) {
	if !p.IsRole() {
		return nil, nil
	}
	answer, err := query[struct {
		ID      string                        `xml:"GetRoleResult>Role>RoleId"`
		ARN     string                        `xml:"GetRoleResult>Role>Arn"`
		Trust   string                        `xml:"GetRoleResult>Role>AssumeRolePolicyDocument"`
		Seconds int                           `xml:"GetRoleResult>Role>MaxSessionDuration"`
		Tags    []struct{ Key, Value string } `xml:"GetRoleResult>Role>Tags>member"`
	}](ctx, c, iamScope(p), "iam", "GetRole", params{"RoleName": p.Name})
	if wire.HasCode(err, "NoSuchEntity") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	history := c.historyOf(roleKey{p.Account, p.Name})
	role := &Role{
		ID: answer.ID, ARN: answer.ARN, MaxSession: time.Duration(answer.Seconds) * time.Second, Tags: map[string]string{},
		Created: history.created, TrustWritten: history.trustWritten,
	}
	for _, tag := range answer.Tags {
		role.Tags[tag.Key] = tag.Value
	}
	if role.Principal, err = wire.ParsePrincipal(answer.ARN); err != nil {
		return nil, err
	}
	if role.Trust, err = parseDocument(answer.Trust); err != nil {
		return nil, wire.Errorf(http.StatusBadRequest, "MalformedPolicyDocument", "The trust policy of %s: %v.", role.ARN, err)
	}
	return role, nil
}

// RolePolicies returns a role's inline and attached policies as one.
func (c *Client) RolePolicies(ctx context.Context, p wire.Principal) (policy.Document, error) {
	inline, err := c.inlinePolicies(ctx, p)
	if err != nil {
		return nil, err
	}
	attached, err := c.attachedPolicies(ctx, p)
	if err != nil {
		return nil, err
	}
	var all policy.Document
	for _, text := range append(inline, attached...) {
		document, err := parseDocument(text)
		if err != nil {
			return nil, fmt.Errorf("a policy of %s: %w", p.ARN(), err)
		}
		all = append(all, document...)
	}
	return all, nil
}

func (c *Client) inlinePolicies(ctx context.Context, p wire.Principal) ([]string, error) {
	list, err := query[struct {
		Names []string `xml:"ListRolePoliciesResult>PolicyNames>member"`
	}](ctx, c, iamScope(p), "iam", "ListRolePolicies", params{"RoleName": p.Name})
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, name := range list.Names {
		one, err := query[struct {
			Text string `xml:"GetRolePolicyResult>PolicyDocument"`
		}](ctx, c, iamScope(p), "iam", "GetRolePolicy", params{"RoleName": p.Name, "PolicyName": name})
		if err != nil {
			return nil, err
		}
		texts = append(texts, one.Text)
	}
	return texts, nil
}

func (c *Client) attachedPolicies(ctx context.Context, p wire.Principal) ([]string, error) {
	list, err := query[struct {
		ARNs []string `xml:"ListAttachedRolePoliciesResult>AttachedPolicies>member>PolicyArn"`
	}](ctx, c, iamScope(p), "iam", "ListAttachedRolePolicies", params{"RoleName": p.Name})
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, arn := range list.ARNs {
		managed, err := query[struct {
			Version string `xml:"GetPolicyResult>Policy>DefaultVersionId"`
		}](ctx, c, iamScope(p), "iam", "GetPolicy", params{"PolicyArn": arn})
		if err != nil {
			return nil, err
		}
		one, err := query[struct {
			Text string `xml:"GetPolicyVersionResult>PolicyVersion>Document"`
		}](ctx, c, iamScope(p), "iam", "GetPolicyVersion", params{"PolicyArn": arn, "VersionId": managed.Version})
		if err != nil {
			return nil, err
		}
		texts = append(texts, one.Text)
	}
	return texts, nil
}

// parseDocument reads a policy, which moto percent-encodes in some answers and not in others.
func parseDocument(text string) (policy.Document, error) {
	if decoded, err := url.PathUnescape(text); err == nil && strings.HasPrefix(text, "%") {
		text = decoded
	}
	return policy.Parse(text)
}
