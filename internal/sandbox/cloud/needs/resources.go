package needs

import (
	"cmp"
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

var queueOwner = regexp.MustCompile(`\d{12}$`)

// locate gives a call's own action its resource and that resource's keys, and returns what it needs of other resources.
func (c Call) locate(main *Need) ([]Need, error) {
	arg := c.args.Get
	switch c.Service {
	case "iam":
		return c.locateInIAM(main)
	case "kms":
		return c.locateKey(main)
	case "route53":
		c.describeChanges(main)
	case "sqs":
		if main.Holder = cmp.Or(arg("QueueUrl"), arg("QueueName")); main.Holder != "" {
			owner := cmp.Or(queueOwner.FindString(path.Dir(main.Holder)), arg("QueueOwnerAWSAccountId"), c.Account)
			main.Resource = c.arn("sqs", c.Region, owner, path.Base(main.Holder))
		}
	case "events":
		main.Resource = arg("ResourceARN")
		onRule := strings.HasSuffix(c.Operation, "Rule") || strings.HasSuffix(c.Operation, "Targets")
		if onRule && cmp.Or(arg("EventBusName"), "default") == "default" {
			main.Resource = c.arn("events", c.Region, c.Account, "rule/"+cmp.Or(arg("Rule"), arg("Name")))
		}
	case "ssm":
		if c.Operation == "GetParameter" && strings.HasPrefix(arg("Name"), "/aws/service/") {
			main.Resource = c.arn("ssm", c.Region, "", "parameter"+arg("Name"))
		}
	case "elasticloadbalancing":
		if !strings.HasPrefix(c.Operation, "Describe") {
			main.Resource = cmp.Or(arg("ResourceArns.1"), arg("RuleArn"), arg("ListenerArn"), arg("LoadBalancerArn"), arg("TargetGroupArn"))
		}
	case "acm":
		main.Resource = arg("CertificateArn")
	case "secretsmanager":
		main.Holder = arg("SecretId")
	case "ecr":
		main.Holder = arg("repositoryName")
	}
	return nil, nil
}

const boundaryKey = "iam:PermissionsBoundary"

// boundedCalls are those for which boundaryKey is the boundary that the role has already.
var boundedCalls = []string{"AttachRolePolicy", "DetachRolePolicy", "PutRolePolicy", "DeleteRolePolicy", "DeleteRolePermissionsBoundary"}

// locateInIAM finds the path of a role or an instance profile. As in IAM, one that does not exist has none.
func (c Call) locateInIAM(main *Need) (further []Need, err error) {
	arg := c.args.Get
	named := func(kind, name string) string { return c.arn("iam", "", c.Account, kind+cmp.Or(arg("Path"), "/")+name) }
	if arg("UserName")+arg("GroupName") == "" { // Otherwise that is the resource, and its path is not known.
		main.Resource = cmp.Or(arg("PolicyArn"), arg("OpenIDConnectProviderArn"))
	}
	var boundary string
	if name := arg("RoleName"); name != "" {
		role, err := c.moto.Role(c.Context(), wire.Principal{Partition: wire.Partition(c.Region), Account: c.Account, Kind: "role", Name: name})
		if err != nil {
			return nil, err
		}
		if main.Resource = named("role", name); role != nil && c.Operation != "CreateRole" {
			main.Resource, boundary = role.ARN, role.Boundary
		}
	}
	switch {
	case c.Operation == "CreateRole" || c.Operation == "PutRolePermissionsBoundary":
		main.Lists[boundaryKey] = strings.Fields(arg("PermissionsBoundary"))
	case slices.Contains(boundedCalls, c.Operation):
		main.Lists[boundaryKey], main.Lists["iam:PolicyARN"] = strings.Fields(boundary), strings.Fields(arg("PolicyArn"))
	case c.Operation == "CreateServiceLinkedRole":
		main.Context["iam:AWSServiceName"] = arg("AWSServiceName")
	case c.Operation == "CreateOpenIDConnectProvider":
		main.Resource = named("oidc-provider", strings.TrimPrefix(arg("Url"), "https://"))
	case c.Operation == "AddRoleToInstanceProfile":
		further = []Need{c.need("iam:PassRole", main.Resource)}
	}
	// A cluster's issuer has a host here that nothing can dial, and policies name the one that it has on AWS.
	main.Resource = strings.Replace(main.Resource, ".sandbox.invalid/id/", "."+names.Domain(c.Region)+"/id/", 1)
	if name := arg("InstanceProfileName"); name != "" {
		main.Resource, err = c.moto.InstanceProfileARN(c.Context(), c.Scope, name)
		main.Resource = cmp.Or(main.Resource, named("instance-profile", name))
	}
	return further, err
}

// keyIDLength is that of the key's id, with which moto begins a ciphertext.
const keyIDLength = 36

// locateKey finds the key behind an id, an alias or a ciphertext. A call about an alias needs the right on both.
func (c Call) locateKey(main *Need) (further []Need, err error) {
	arg := c.args.Get
	// No other service makes these calls in the caller's name.
	main.Complete = append(main.Complete, "kms:ViaService")
	if alias := arg("AliasName"); alias != "" {
		further = []Need{c.need(main.Action, c.arn("kms", c.Region, c.Account, alias))}
	}
	id := cmp.Or(arg("KeyId"), arg("TargetKeyId"), arg("AliasName"))
	if blob, _ := base64.StdEncoding.DecodeString(arg("CiphertextBlob")); id == "" && len(blob) > keyIDLength {
		id = string(blob[:keyIDLength])
	}
	if id == "" || c.Operation == "ListAliases" {
		return nil, nil
	}
	arn, aliases, err := c.moto.Key(c.Context(), c.Scope, id)
	if arn != "" {
		main.Resource, main.Holder, main.Lists["kms:ResourceAliases"] = arn, arn, aliases
	}
	return further, err
}
