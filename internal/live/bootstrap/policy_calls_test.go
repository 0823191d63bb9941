package bootstrap

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/iamrole"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/policy"
)

// The calls are those of the AWS provider for each kind of resource, and those that AWS makes in the caller's name.
func TestTheRolesCanManageEveryKindOfResourceUnderTheLongestNames(t *testing.T) {
	req := validRequest()
	req.Stack = "a-stack-of-24-characters"
	prefix := names.Cluster(req.Stack, "a-cluster-key-that-is-32-letters")
	t.Run("plain", func(t *testing.T) { wantEveryCall(t, req, prefix, prefix) })

	req.IAM = iamrole.Rules{Path: "/teams/platform/", PermissionsBoundary: req.Account.IAM("policy/boundary")}
	req.HubName = strings.Repeat("n", 46)
	req.ClusterNames = []string{req.HubName}
	t.Run("with a boundary, a path and a name of its own", func(t *testing.T) { wantEveryCall(t, req, prefix, req.HubName) })
}

// wantEveryCall takes a hub's STACK-KEY, and its name in EKS.
func wantEveryCall(t *testing.T, req Request, prefix, cluster string) {
	t.Helper()
	s, a, path := scopeOf(t, req), req.Account, names.Path(req.IAM.Path, "")
	deploy := s.deployPolicy()
	const (
		issuerWrites = "CreateOpenIDConnectProvider TagOpenIDConnectProvider UntagOpenIDConnectProvider DeleteOpenIDConnectProvider"
		roleReads    = "GetRole GetRolePolicy ListAttachedRolePolicies ListRolePolicies"
		roleWrites   = `CreateRole TagRole UntagRole UpdateAssumeRolePolicy PutRolePolicy DeleteRolePolicy AttachRolePolicy
			DetachRolePolicy PassRole ListInstanceProfilesForRole DeleteRole PutRolePermissionsBoundary`
	)
	for _, c := range []struct{ service, resource, reads, writes string }{
		{"ec2", "*", `DescribeVpcs DescribeVpcAttribute DescribeNetworkAcls DescribeRouteTables DescribeSubnets DescribeSecurityGroups
			DescribeSecurityGroupRules DescribeInternetGateways DescribeNatGateways DescribeAddresses DescribeAddressesAttribute
			DescribeVpcEndpoints DescribePrefixLists DescribeFlowLogs DescribeLaunchTemplates DescribeLaunchTemplateVersions`,
			`ModifyVpcAttribute ReplaceRoute ModifyVpcEndpoint AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress
			RevokeSecurityGroupIngress RevokeSecurityGroupEgress DescribeNetworkInterfaces CreateLaunchTemplateVersion RunInstances CreateTags`},
		{"ec2", "*", `DescribeEgressOnlyInternetGateways DescribeTransitGateways DescribeTransitGatewayVpcAttachments
			GetTransitGatewayRouteTableAssociations GetTransitGatewayRouteTablePropagations DescribePlacementGroups DescribeKeyPairs DescribeImages DescribeSnapshots`,
			`CreateEgressOnlyInternetGateway DeleteEgressOnlyInternetGateway AssociateVpcCidrBlock DisassociateVpcCidrBlock
			AssociateSubnetCidrBlock DisassociateSubnetCidrBlock ModifySubnetAttribute CreatePlacementGroup DeletePlacementGroup
			CreateTransitGatewayVpcAttachment ModifyTransitGatewayVpcAttachment DeleteTransitGatewayVpcAttachment
			AssociateTransitGatewayRouteTable EnableTransitGatewayRouteTablePropagation`},
		{"iam", a.IAM("instance-profile/eks-" + a.Region + "-" + cluster + "-123"), "", "RemoveRoleFromInstanceProfile"},
		{"eks", a.ARN("eks", "fargateprofile/"+cluster+"/jobs/id"), "DescribeFargateProfile", "TagResource DeleteFargateProfile"},
		{"eks", a.ARN("eks", "identityproviderconfig/"+cluster+"/oidc/okta/id"), "DescribeIdentityProviderConfig", "TagResource DisassociateIdentityProviderConfig"},
		{"iam", a.IAM("oidc-provider/oidc.eks." + a.Region + ".amazonaws.com/id/ID"), "GetOpenIDConnectProvider", issuerWrites},
		{"iam", a.IAM("oidc-provider/oidc-eks." + a.Region + ".api.aws/id/ID"), "GetOpenIDConnectProvider", issuerWrites},
		{"iam", a.Role(linkedPath("eks-fargate.amazonaws.com"), "AWSServiceRoleForAmazonEKSForFargate"), "GetRole", "CreateServiceLinkedRole"},
		{"iam", a.Role(linkedPath("transitgateway.amazonaws.com"), "AWSServiceRoleForVPCTransitGateway"), "GetRole", "CreateServiceLinkedRole"},
		{"iam", a.Role(path, names.DeployRole(req.Stack)), "GetRolePolicy ListAttachedRolePolicies", ""},
		{"iam", partPrefix(a, path, names.DeployRole(req.Stack)) + "1", "GetPolicy GetPolicyVersion", ""},
		{"eks", "*", "ListClusters DescribeAddonVersions", "CreateCluster TagResource"},
		{"eks", a.ARN("eks", "cluster/"+cluster), "DescribeCluster", `UpdateClusterConfig UpdateClusterVersion DescribeUpdate
			CreateNodegroup CreateAddon CreateAccessEntry CreatePodIdentityAssociation CreateFargateProfile AssociateIdentityProviderConfig DeleteCluster`},
		{"eks", a.ARN("eks", "nodegroup/"+cluster+"/system/id"), "DescribeNodegroup", "UpdateNodegroupConfig UpdateNodegroupVersion DeleteNodegroup"},
		{"eks", a.ARN("eks", "addon/"+cluster+"/coredns/id"), "DescribeAddon", "UpdateAddon DeleteAddon"},
		{"eks", a.ARN("eks", "access-entry/"+cluster+"/role/id"), "DescribeAccessEntry ListAssociatedAccessPolicies",
			"AssociateAccessPolicy DisassociateAccessPolicy UpdateAccessEntry DeleteAccessEntry"},
		{"eks", a.ARN("eks", "podidentityassociation/"+cluster+"/id"), "DescribePodIdentityAssociation",
			"UpdatePodIdentityAssociation DeletePodIdentityAssociation"},
		{"iam", a.Role(path, names.Role(prefix, "control-plane")), roleReads, roleWrites},
		{"iam", a.Role(path, names.JoinRole(cluster, "member")), roleReads, roleWrites},
		{"iam", a.Role(path, names.ViewRole(cluster, "member")), roleReads, roleWrites},
		{"iam", a.Role(path, names.HubRole(cluster)), roleReads, roleWrites},
		{"iam", a.Role(names.Path(path, names.ClusterRolePath("tools-hub")), names.Role(prefix, "hub", "tools-hub")), roleReads, roleWrites},
		{"iam", a.IAM("instance-profile" + path + names.Role(prefix, "karpenter", "nodes")), "GetInstanceProfile",
			"CreateInstanceProfile TagInstanceProfile AddRoleToInstanceProfile RemoveRoleFromInstanceProfile DeleteInstanceProfile"},
		{"sqs", a.ARN("sqs", names.Fit(80, prefix, "karpenter")), "GetQueueAttributes ListQueueTags", "CreateQueue TagQueue SetQueueAttributes DeleteQueue"},
		{"events", a.ARN("events", "rule/"+names.Fit(64, prefix, "karpenter", "health")), "DescribeRule ListTagsForResource ListTargetsByRule",
			"PutRule TagResource PutTargets RemoveTargets DeleteRule"},
		{"logs", a.ARN("logs", "log-group:/aws/eks/"+cluster+"/cluster:log-stream:"), "DescribeLogGroups ListTagsForResource",
			"CreateLogGroup TagResource PutRetentionPolicy AssociateKmsKey DisassociateKmsKey DeleteLogGroup"},
		{"s3", "arn:aws:s3:::" + a.BackupBucket(prefix), `ListBucket GetBucketAcl GetBucketCORS GetBucketLogging GetBucketPolicy GetBucketTagging
			GetBucketObjectLockConfiguration GetBucketPublicAccessBlock GetBucketRequestPayment GetBucketVersioning GetBucketWebsite
			GetAccelerateConfiguration GetEncryptionConfiguration GetLifecycleConfiguration GetReplicationConfiguration`,
			"CreateBucket PutBucketTagging PutBucketPolicy PutBucketPublicAccessBlock PutEncryptionConfiguration"},
		{"kms", a.ARN("kms", "key/new"), "DescribeKey GetKeyPolicy GetKeyRotationStatus ListResourceTags ListAliases",
			"CreateKey TagResource EnableKeyRotation CreateAlias CreateGrant DeleteAlias ScheduleKeyDeletion"},
		{"route53", "*", "ListHostedZones GetHostedZone ListTagsForResource ListTagsForResources ListResourceRecordSets",
			"CreateHostedZone ChangeTagsForResource ChangeResourceRecordSets GetChange AssociateVPCWithHostedZone DisassociateVPCFromHostedZone DeleteHostedZone"},
		{"acm", "*", "DescribeCertificate ListTagsForCertificate", "RequestCertificate AddTagsToCertificate DeleteCertificate"},
	} {
		request := func(action string) policy.Request {
			return policy.Request{Action: action, Resource: c.resource, Complete: []string{"kms:ResourceAliases"}, Context: map[string]string{
				"aws:RequestedRegion": a.Region, "iam:PermissionsBoundary": req.IAM.PermissionsBoundary,
			}}
		}
		for _, action := range actions(c.service, c.reads) {
			if !allows(t, s.previewPolicy(), request(action)) {
				t.Errorf("the preview role lacks %s on %s", action, c.resource)
			}
		}
		for _, action := range actions(c.service, c.reads+" "+c.writes) {
			if !allows(t, deploy, request(action)) {
				t.Errorf("the deploy role lacks %s on %s", action, c.resource)
			}
		}
	}
}
