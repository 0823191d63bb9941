package database

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/rds"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/stacks"
)

// deliver has External Secrets keep a Secret with the database's address and credentials.
//
// RDS names its secret itself, outside the prefix that the add-on's role may read and that its ClusterSecretStore puts
// before every key. So the role gets one more right, and the namespace a store of its own.
func (d *database) deliver(ctx *pulumi.Context, p *stacks.Platform, instance *rds.Instance) error {
	secretARN := instance.MasterUserSecrets.Index(pulumi.Int(0)).SecretArn().Elem()
	role, err := p.Role(d.Cluster, catalog.ExternalSecrets.Name, "external-secrets")
	if err != nil {
		return err
	}
	mayRead, err := iam.NewRolePolicy(ctx, "database", &iam.RolePolicyArgs{
		Name: pulumi.String("database"),
		Role: role.RoleName,
		Policy: secretARN.ApplyT(func(arn string) string {
			return awspolicy.Document{{Actions: []string{"secretsmanager:DescribeSecret", "secretsmanager:GetSecretValue"}, Resources: []string{arn}}}.String()
		}),
	}, p.Parent)
	if err != nil {
		return err
	}
	store, err := p.Apply(d.Cluster, d.object(catalog.SecretStore, addon.Values{
		"provider": addon.Values{"aws": addon.Values{"service": "SecretsManager", "region": p.Stack.Spec.Region}},
	}))
	if err != nil {
		return err
	}
	_, err = p.Apply(d.Cluster, d.object(catalog.ExternalSecret, addon.Values{
		"refreshInterval": d.RefreshInterval,
		"secretStoreRef":  addon.Values{"kind": catalog.SecretStore.Name, "name": "database"},
		"dataFrom":        []addon.Values{{"extract": addon.Values{"key": secretARN}}}, // username and password
		"target": addon.Values{"template": addon.Values{
			"mergePolicy": "Merge",
			"data":        addon.Values{"host": instance.Address, "port": pulumi.Sprintf("%d", port)},
		}},
	}), pulumi.DependsOn([]pulumi.Resource{store, mayRead}))
	return err
}

func (d *database) object(kind addon.Kind, spec addon.Values) addon.Object {
	o := kind.Object("database", spec)
	o["metadata"] = addon.Values{"name": "database", "namespace": d.Namespace}
	return o
}
