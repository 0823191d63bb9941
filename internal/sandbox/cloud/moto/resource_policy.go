package moto

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/policy"
)

// Key returns the ARN and the aliases of the KMS key with an id, an alias or an ARN, or nothing.
func (c *Client) Key(ctx context.Context, scope Scope, id string) (arn string, aliases []string, err error) {
	var found struct {
		KeyMetadata struct{ ARN, KeyID string }
		Aliases     []struct{ AliasName, TargetKeyID string }
	}
	if err := c.ask(ctx, scope, "kms", "TrentService.DescribeKey", params{"KeyId": id}, &found); err != nil {
		return "", nil, err
	}
	err = c.ask(ctx, scope, "kms", "TrentService.ListAliases", params{}, &found)
	for _, alias := range found.Aliases {
		if alias.TargetKeyID == found.KeyMetadata.KeyID || alias.TargetKeyID == found.KeyMetadata.ARN {
			aliases = append(aliases, alias.AliasName)
		}
	}
	return found.KeyMetadata.ARN, aliases, err
}

// policyCalls have, by service, the call that reads a resource's policy and its argument for the resource.
var policyCalls = map[string][2]string{
	"kms":            {"TrentService.GetKeyPolicy", "KeyId"},
	"sqs":            {"AmazonSQS.GetQueueAttributes", "QueueUrl"},
	"secretsmanager": {"secretsmanager.GetResourcePolicy", "SecretId"},
	"ecr":            {"AmazonEC2ContainerRegistry_V20150921.GetRepositoryPolicy", "repositoryName"},
}

// Grants reports whether a resource's own policy, or a grant on a key, allows a request. The name is what the
// service's calls take for the resource.
func (c *Client) Grants(ctx context.Context, scope Scope, name string, request policy.Request) (bool, error) {
	var found struct {
		Policy, ResourcePolicy, PolicyText string
		Attributes                         struct{ Policy string }
		Grants                             []struct {
			GranteePrincipal string
			Operations       []string
		}
	}
	service, operation, _ := strings.Cut(request.Action, ":")
	if stored, ok := c.bucketPolicies.Load(scope.Account + "/" + name); ok && service == "s3" {
		found.Policy = string(stored.([]byte))
	}
	if call, ok := policyCalls[service]; ok {
		args := map[string]any{call[1]: name, "PolicyName": "default", "AttributeNames": []string{"Policy"}}
		if err := c.ask(ctx, scope, service, call[0], args, &found); err != nil {
			return false, err
		}
	}
	if service == "kms" {
		if err := c.ask(ctx, scope, service, "TrentService.ListGrants", params{"KeyId": name}, &found); err != nil {
			return false, err
		}
	}
	for _, grant := range found.Grants {
		if slices.Contains(request.ARNs, grant.GranteePrincipal) && slices.Contains(grant.Operations, operation) {
			return true, nil
		}
	}
	document, err := policy.Parse(cmp.Or(found.Policy, found.ResourcePolicy, found.PolicyText, found.Attributes.Policy))
	return err == nil && document.Evaluate(request) == policy.Allowed, nil // Most resources have no policy to parse.
}

// ask calls a service that speaks JSON. A refusal, as for a resource that does not exist, leaves the result as it is.
func (c *Client) ask(ctx context.Context, scope Scope, service, target string, args, result any) error {
	body, err := json.Marshal(args)
	if err != nil {
		return err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/x-amz-json-1.1")
	r.Header.Set("X-Amz-Target", target)
	answer, err := c.send(r, scope, service)
	if err != nil || answer.status != http.StatusOK {
		return err
	}
	return json.Unmarshal([]byte(answer.body), result)
}
