// Package role declares an IAM role together with its rights.
package role

import (
	"cmp"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/awspolicy"
)

// Args configure a role.
type Args struct {
	Name  string
	Path  string
	Trust awspolicy.Document
	// Policy, if set, is the role's inline policy.
	Policy pulumi.StringInput
	// Managed holds the ARNs of the policies to attach, by a short name.
	Managed map[string]string
}

// Role is a role and what gives it its rights.
type Role struct {
	*iam.Role
	// Ready is what a user of the role must depend on, so that the rights come before it and go after it.
	Ready []pulumi.Resource
}

// New declares a role.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Role, error) {
	created, err := iam.NewRole(ctx, name, &iam.RoleArgs{
		Name:             pulumi.String(args.Name),
		Path:             pulumi.String(cmp.Or(args.Path, "/")),
		AssumeRolePolicy: pulumi.String(args.Trust.String()),
	}, opts...)
	if err != nil {
		return nil, err
	}
	r := &Role{Role: created, Ready: []pulumi.Resource{created}}
	if args.Policy != nil {
		inline, err := iam.NewRolePolicy(ctx, name, &iam.RolePolicyArgs{Name: pulumi.String("keelson"), Role: created.Name, Policy: args.Policy}, opts...)
		if err != nil {
			return nil, err
		}
		r.Ready = append(r.Ready, inline)
	}
	for short, arn := range args.Managed {
		attachment, err := iam.NewRolePolicyAttachment(ctx, name+"/"+short,
			&iam.RolePolicyAttachmentArgs{Role: created.Name, PolicyArn: pulumi.String(arn)}, opts...)
		if err != nil {
			return nil, err
		}
		r.Ready = append(r.Ready, attachment)
	}
	return r, nil
}
