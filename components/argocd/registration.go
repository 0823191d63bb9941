package argocd

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/component"
	"github.com/keelson-platform/keelson/internal/declare/role"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// RegistrationArgs configure a cluster's registration.
type RegistrationArgs struct {
	Hub     *Hub
	Cluster *cluster.Cluster
	// Stack and Key name the cluster in Argo CD, as STACK-KEY.
	Stack, Key string
	// Labels go on the Secret, for ApplicationSets to select by.
	Labels addon.Values
	// Annotations may hold inputs.
	Annotations addon.Values
	// After is what must exist before Argo CD starts to deliver to the cluster.
	After []pulumi.Resource
	// Hooks, if set, run around writes of the Secret.
	Hooks *pulumi.ResourceHookBinding
}

// Registration is a cluster's Secret in Argo CD, and the IAM role by which the hub signs in to the cluster.
type Registration struct {
	pulumi.ResourceState

	// Secret is what to depend on. A dependency on the component misses the children that are still being registered.
	Secret pulumi.Resource
}

// Register makes a cluster known to a hub.
func Register(ctx *pulumi.Context, name string, args RegistrationArgs, opts ...pulumi.ResourceOption) (*Registration, error) {
	if err := args.check(name); err != nil {
		return nil, err
	}
	r, hub, c := &Registration{}, args.Hub, args.Cluster
	if err := ctx.RegisterComponentResource(urns.Registration, name, r, opts...); err != nil {
		return nil, err
	}
	clusterName := names.Cluster(args.Stack, args.Key)
	assumed, err := role.New(ctx, name, role.Args{
		Name:  names.Role(clusterName, "hub", hub.Address.Cluster),
		Path:  names.ClusterRolePath(hub.Address.Cluster),
		Trust: role.TrustPods(hub.Address.account(), hub.Address.RolePath, hub.Address.RoleName()),
	}, pulumi.Parent(r))
	if err != nil {
		return nil, err
	}
	granted, err := c.Grant(ctx, name, assumed.Arn, cluster.AdminPolicy, pulumi.Parent(r))
	if err != nil {
		return nil, err
	}
	after := slices.Concat(args.After, c.Ready, []pulumi.Resource{granted})
	if hub.cluster != nil {
		admitted, err := c.AdmitNodesOf(ctx, hub.cluster)
		if err != nil {
			return nil, err
		}
		after = append(after, admitted...)
	}
	config := pulumi.StringArray{c.Name, assumed.Arn, c.CA}.ToStringArrayOutput().ApplyT(func(v []string) string {
		return gitops.ClusterConfig(v[0], v[1], v[2])
	})
	secret := gitops.ClusterSecret(gitops.SecretName(args.Stack, args.Key), clusterName, c.Endpoint, config, args.Labels, args.Annotations)
	secretOpts := []pulumi.ResourceOption{pulumi.Parent(r), pulumi.DependsOn(after)}
	if args.Hooks != nil {
		secretOpts = append(secretOpts, pulumi.ResourceHooks(args.Hooks))
	}
	if r.Secret, err = hub.Apply(ctx, name, secret, secretOpts...); err != nil {
		return nil, err
	}
	component.Finish(ctx, r, pulumi.Map{})
	return r, nil
}
