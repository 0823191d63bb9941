package bootstrap

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/policy"
)

// The calls are those of the AWS provider for each kind of resource, and those that AWS makes in the caller's name.
func TestTheRolesCanManageEveryKindOfResourceUnderTheLongestNames(t *testing.T) {
	req := validRequest()
	req.Stack = "a-stack-of-24-characters"
	s, a := scopeOf(t, req), req.Account
	cluster := names.Cluster(req.Stack, "a-cluster-key-that-is-32-letters")
	deploy := s.deployPolicy()
	for _, statement := range deploy { // the evaluator lacks this operator, which holds for a key without aliases
		delete(statement.Conditions, "ForAllValues:StringLike")
	}
	const (
		roleReads  = "GetRole GetRolePolicy ListAttachedRolePolicies ListRolePolicies"
		roleWrites = `CreateRole TagRole UntagRole UpdateAssumeRolePolicy PutRolePolicy DeleteRolePolicy AttachRolePolicy
			DetachRolePolicy PassRole ListInstanceProfilesForRole DeleteRole`
	)
	for _, c := range []struct{ service, resource, reads, writes string }{
		{"ec2", "*", `DescribeVpcs DescribeVpcAttribute DescribeNetworkAcls DescribeRouteTables DescribeSubnets DescribeSecurityGroups
			DescribeSecurityGroupRules DescribeInternetGateways DescribeNatGateways DescribeAddresses DescribeAddressesAttribute
			DescribeVpcEndpoints DescribePrefixLists DescribeFlowLogs DescribeLaunchTemplates DescribeLaunchTemplateVersions`,
			`ModifyVpcAttribute ReplaceRoute ModifyVpcEndpoint AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress
			RevokeSecurityGroupIngress RevokeSecurityGroupEgress DescribeNetworkInterfaces CreateLaunchTemplateVersion RunInstances CreateTags`},
		{"eks", "*", "ListClusters DescribeAddonVersions", "CreateCluster TagResource"},
		{"eks", a.ARN("eks", "cluster/"+cluster), "DescribeCluster", `UpdateClusterConfig UpdateClusterVersion DescribeUpdate
			CreateNodegroup CreateAddon CreateAccessEntry CreatePodIdentityAssociation DeleteCluster`},
		{"eks", a.ARN("eks", "nodegroup/"+cluster+"/system/id"), "DescribeNodegroup", "UpdateNodegroupConfig UpdateNodegroupVersion DeleteNodegroup"},
		{"eks", a.ARN("eks", "addon/"+cluster+"/coredns/id"), "DescribeAddon", "UpdateAddon DeleteAddon"},
		{"eks", a.ARN("eks", "access-entry/"+cluster+"/role/id"), "DescribeAccessEntry ListAssociatedAccessPolicies",
			"AssociateAccessPolicy DisassociateAccessPolicy UpdateAccessEntry DeleteAccessEntry"},
		{"eks", a.ARN("eks", "podidentityassociation/"+cluster+"/id"), "DescribePodIdentityAssociation",
			"UpdatePodIdentityAssociation DeletePodIdentityAssociation"},
		{"iam", a.IAM("role/" + names.Role(cluster, "control-plane")), roleReads, roleWrites},
		{"iam", a.IAM("role/" + names.JoinRole(cluster, "member")), roleReads, roleWrites},
		{"iam", a.IAM("role" + names.ClusterRolePath("tools-hub") + names.Role(cluster, "hub", "tools-hub")), roleReads, roleWrites},
		{"iam", a.IAM("instance-profile/" + names.Role(cluster, "karpenter", "nodes")), "GetInstanceProfile",
			"CreateInstanceProfile TagInstanceProfile AddRoleToInstanceProfile RemoveRoleFromInstanceProfile DeleteInstanceProfile"},
		{"sqs", a.ARN("sqs", names.Fit(80, cluster, "karpenter")), "GetQueueAttributes ListQueueTags", "CreateQueue TagQueue SetQueueAttributes DeleteQueue"},
		{"events", a.ARN("events", "rule/"+names.Fit(64, cluster, "karpenter", "health")), "DescribeRule ListTagsForResource ListTargetsByRule",
			"PutRule TagResource PutTargets RemoveTargets DeleteRule"},
		{"logs", a.ARN("logs", "log-group:/aws/eks/"+cluster+"/cluster:log-stream:"), "DescribeLogGroups ListTagsForResource",
			"CreateLogGroup TagResource PutRetentionPolicy DeleteLogGroup"},
		{"kms", a.ARN("kms", "key/new"), "DescribeKey GetKeyPolicy GetKeyRotationStatus ListResourceTags ListAliases",
			"CreateKey TagResource EnableKeyRotation CreateAlias CreateGrant DeleteAlias ScheduleKeyDeletion"},
		{"route53", "*", "ListHostedZones GetHostedZone ListTagsForResource ListTagsForResources ListResourceRecordSets",
			"CreateHostedZone ChangeTagsForResource ChangeResourceRecordSets GetChange DeleteHostedZone"},
		{"acm", "*", "DescribeCertificate ListTagsForCertificate", "RequestCertificate AddTagsToCertificate DeleteCertificate"},
	} {
		request := func(action string) policy.Request {
			return policy.Request{Action: action, Resource: c.resource, Context: map[string]string{"aws:RequestedRegion": a.Region}}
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
