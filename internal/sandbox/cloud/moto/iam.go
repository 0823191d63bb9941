package moto

import (
	"context"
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
	// Boundary is the ARN of the permissions boundary, which IAM need not have.
	Boundary string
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
		ID       string                        `xml:"GetRoleResult>Role>RoleId"`
		ARN      string                        `xml:"GetRoleResult>Role>Arn"`
		Trust    string                        `xml:"GetRoleResult>Role>AssumeRolePolicyDocument"`
		Boundary string                        `xml:"GetRoleResult>Role>PermissionsBoundary>PermissionsBoundaryArn"`
		Seconds  int                           `xml:"GetRoleResult>Role>MaxSessionDuration"`
		Tags     []struct{ Key, Value string } `xml:"GetRoleResult>Role>Tags>member"`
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
		Boundary: answer.Boundary, Created: history.created, TrustWritten: history.trustWritten,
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

// InstanceProfileARN returns the ARN of the instance profile with that name, or nothing.
func (c *Client) InstanceProfileARN(ctx context.Context, scope Scope, name string) (string, error) {
	answer, err := query[struct {
		ARN string `xml:"GetInstanceProfileResult>InstanceProfile>Arn"`
	}](ctx, c, scope, "iam", "GetInstanceProfile", params{"InstanceProfileName": name})
	if wire.HasCode(err, "NoSuchEntity") {
		return "", nil
	}
	return answer.ARN, err
}

// parseDocument reads a policy, which moto percent-encodes in some answers and not in others.
func parseDocument(text string) (policy.Document, error) {
	if decoded, err := url.PathUnescape(text); err == nil && strings.HasPrefix(text, "%") {
		text = decoded
	}
	return policy.Parse(text)
}
