package moto

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// Subnet is an EC2 subnet.
type Subnet struct {
	ID   string `xml:"subnetId"`
	VPC  string `xml:"vpcId"`
	Zone string `xml:"availabilityZone"`
	CIDR string `xml:"cidrBlock"`
	// IPv6CIDR is empty if it has no such range.
	IPv6CIDR string `xml:"ipv6CidrBlockAssociationSet>item>ipv6CidrBlock"`
	// PublicAddresses says that instances get one when they start.
	PublicAddresses bool `xml:"mapPublicIpOnLaunch"`
}

// Subnets returns those of the subnets that exist.
func (c *Client) Subnets(ctx context.Context, scope Scope, ids []string) ([]Subnet, error) {
	args := params{"Filter.1.Name": "subnet-id"}
	for i, id := range ids {
		args[fmt.Sprintf("Filter.1.Value.%d", i+1)] = id
	}
	answer, err := query[struct {
		Subnets []Subnet `xml:"subnetSet>item"`
	}](ctx, c, scope, "ec2", "DescribeSubnets", args)
	return answer.Subnets, err
}

// RoutesToInternetGateway reports whether a subnet has a route table of its own that makes it public.
func (c *Client) RoutesToInternetGateway(ctx context.Context, scope Scope, subnet string) (bool, error) {
	answer, err := query[struct {
		Gateways []string `xml:"routeTableSet>item>routeSet>item>gatewayId"`
	}](ctx, c, scope, "ec2", "DescribeRouteTables", params{"Filter.1.Name": "association.subnet-id", "Filter.1.Value.1": subnet})
	return slices.ContainsFunc(answer.Gateways, func(id string) bool { return strings.HasPrefix(id, "igw-") }), err
}

// LaunchTemplate is one version of an EC2 launch template.
type LaunchTemplate struct {
	ID           string `xml:"launchTemplateId"`
	Name         string `xml:"launchTemplateName"`
	Version      string `xml:"versionNumber"`
	ImageID      string `xml:"launchTemplateData>imageId"`
	InstanceType string `xml:"launchTemplateData>instanceType"`
	ProfileARN   string `xml:"launchTemplateData>iamInstanceProfile>arn"`
	ProfileName  string `xml:"launchTemplateData>iamInstanceProfile>name"`
	// UserData is in base64.
	UserData       string   `xml:"launchTemplateData>userData"`
	PlacementGroup string   `xml:"launchTemplateData>placement>groupName"`
	SecurityGroups []string `xml:"launchTemplateData>securityGroupIdSet>item"`
	Interfaces     []struct {
		Card           int      `xml:"networkCardIndex"`
		Device         int      `xml:"deviceIndex"`
		Type           string   `xml:"interfaceType"`
		Subnet         string   `xml:"subnetId"`
		SecurityGroups []string `xml:"groupSet>groupId"`
	} `xml:"launchTemplateData>networkInterfaceSet>item"`
}

// LaunchTemplate returns a version of the template with that id or name: a number, $Default or $Latest.
func (c *Client) LaunchTemplate(ctx context.Context, scope Scope, id, name, version string) (LaunchTemplate, error) {
	answer, err := query[struct {
		Versions []LaunchTemplate `xml:"launchTemplateVersionSet>item"`
	}](ctx, c, scope, "ec2", "DescribeLaunchTemplateVersions", params{
		"LaunchTemplateId": id, "LaunchTemplateName": name, "LaunchTemplateVersion.1": version,
	})
	if err != nil {
		return LaunchTemplate{}, err
	}
	if len(answer.Versions) != 1 {
		return LaunchTemplate{}, wire.Errorf(http.StatusBadRequest, "InvalidLaunchTemplateId.VersionNotFound", "It has no version %s.", version)
	}
	return answer.Versions[0], nil
}

// CreateClusterSecurityGroup makes a group that admits all traffic from its own members, and returns its id.
func (c *Client) CreateClusterSecurityGroup(ctx context.Context, scope Scope, vpc, name string, tags map[string]string) (string, error) {
	args := params{
		"VpcId": vpc, "GroupName": name, "GroupDescription": "Made by EKS for the control plane and the managed nodes",
		"TagSpecification.1.ResourceType": "security-group",
	}
	for i, key := range slices.Sorted(maps.Keys(tags)) {
		prefix := fmt.Sprintf("TagSpecification.1.Tag.%d.", i+1)
		args[prefix+"Key"], args[prefix+"Value"] = key, tags[key]
	}
	group, err := query[struct {
		ID string `xml:"groupId"`
	}](ctx, c, scope, "ec2", "CreateSecurityGroup", args)
	if err != nil {
		return "", err
	}
	err = c.ec2(ctx, scope, "AuthorizeSecurityGroupIngress", params{
		"GroupId": group.ID, "IpPermissions.1.IpProtocol": "-1", "IpPermissions.1.Groups.1.GroupId": group.ID,
	})
	if err != nil {
		return "", errors.Join(err, c.DeleteSecurityGroup(ctx, scope, group.ID))
	}
	return group.ID, nil
}

// DeleteSecurityGroup deletes a group, unless it is gone already. It leaves one that another group admits, which moto
// would delete and EC2 would not.
func (c *Client) DeleteSecurityGroup(ctx context.Context, scope Scope, id string) error {
	admitting, err := query[struct {
		IDs []string `xml:"securityGroupInfo>item>groupId"`
	}](ctx, c, scope, "ec2", "DescribeSecurityGroups", params{"Filter.1.Name": "ip-permission.group-id", "Filter.1.Value.1": id})
	if err != nil || slices.ContainsFunc(admitting.IDs, func(other string) bool { return other != id }) {
		return err
	}
	if err := c.ec2(ctx, scope, "DeleteSecurityGroup", params{"GroupId": id}); !wire.HasCode(err, "InvalidGroup.NotFound") {
		return err
	}
	return nil
}

// ec2 calls an action whose answer says nothing.
func (c *Client) ec2(ctx context.Context, scope Scope, action string, args params) error {
	_, err := query[struct{}](ctx, c, scope, "ec2", action, args)
	return err
}
