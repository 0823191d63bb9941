package bootstrap

import (
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/awspolicy"
)

// scope is what the policies of a stack's CI roles are confined to.
type scope struct {
	Request
	state  backend
	keyARN string
}

var anything = []string{"*"}

// actions puts a service's prefix before each of the names, which white space separates.
func actions(service, names string) (list []string) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, service+":"+name)
	}
	return list
}

func (s scope) inRegion() awspolicy.Conditions {
	return awspolicy.Conditions{"StringEquals": {"aws:RequestedRegion": {s.Account.Region}}}
}

// own returns the ARN pattern of the stack's regional resources of one kind, such as "cluster/".
func (s scope) own(service, kind string) string { return s.Account.ARN(service, kind+s.Stack+"-*") }

// onOwn allows reading the stack's queues, rules and log groups, and the writes.
func (s scope) onOwn(writes ...string) awspolicy.Statement {
	resources := []string{
		s.own("sqs", ""), s.own("events", "rule/"), s.own("logs", "log-group:/aws/eks/"), s.Account.ARN("logs", "log-group:/keelson/"+s.Stack+"/*"),
	}
	for _, name := range s.ClusterNames {
		resources = append(resources, s.Account.ARN("logs", "log-group:/aws/eks/"+name+"/*"))
	}
	return awspolicy.Statement{
		Sid: "OwnResources", Resources: resources,
		Actions: slices.Concat(
			actions("sqs", "GetQueueAttributes GetQueueUrl ListQueueTags"),
			actions("events", "DescribeRule ListTagsForResource ListTargetsByRule"),
			actions("logs", "ListTagsForResource ListTagsLogGroup"),
			writes,
		),
	}
}

// onBackups allows reading the settings of the stack's buckets for backups, and the writes. It reaches no file in them.
func (s scope) onBackups(writes string) awspolicy.Statement {
	return awspolicy.Statement{
		Sid: "BackupBuckets", Actions: actions("s3", "GetBucket* Get*Configuration ListBucket "+writes),
		Resources: []string{"arn:" + s.Account.Partition() + ":s3:::" + s.Account.BackupBucketPrefix() + "-" + s.Stack + "-*"},
	}
}

// onStateKey allows what S3 asks of KMS in the role's name, if a team's own key encrypts the bucket. It names no key,
// since a file stays under the one that it was written with, and the bucket's default may change at any time.
func (s scope) onStateKey(names string) awspolicy.Statement {
	owner := s.state.owner
	owner.ID = "*"
	return awspolicy.Statement{
		Sid: "StateKey", Actions: actions("kms", names), Resources: []string{owner.ARN("kms", "key/*")},
		Conditions: awspolicy.Conditions{"StringLike": {
			"kms:ViaService": {"s3." + owner.Region + ".*"},
			// With a Bucket Key, S3 names the bucket instead of the file. The role's rights in S3 say which files it reaches.
			"kms:EncryptionContext:aws:s3:arn": {s.state.arn(), s.state.arn() + "/*"},
		}},
	}
}

// previewPolicy writes nothing. A preview takes no lock and saves neither checkpoint nor history.
func (s scope) previewPolicy() awspolicy.Document {
	policy := append(slices.Concat(s.readIAM(), s.reads()), s.onOwn(), s.onBackups(""),
		awspolicy.Statement{Sid: "ReadState", Actions: actions("s3", "GetObject GetObjectVersion"), Resources: s.state.objects(s.Stack)},
		awspolicy.Statement{Sid: "ReadSecrets", Actions: actions("kms", "Decrypt"), Resources: []string{s.keyARN}},
		s.onStateKey("Decrypt"),
	)
	if s.Hub != nil {
		policy = append(policy, assume(s.Hub.ViewRoleARN))
	}
	return policy
}

func assume(roles ...string) awspolicy.Statement {
	return awspolicy.Statement{Sid: "AssumeRoles", Actions: actions("sts", "AssumeRole"), Resources: roles}
}

// reads is what both roles need to look up and refresh resources: their settings, never what they hold.
func (s scope) reads() awspolicy.Document {
	return slices.Concat(s.readCharts(), awspolicy.Document{{
		Sid: "ReadRegion", Resources: anything, Conditions: s.inRegion(),
		Actions: slices.Concat(
			// Not Describe*, which includes the user data of every instance.
			actions("ec2", `DescribeAccountAttributes DescribeAddresses* DescribeAvailabilityZones DescribeFlowLogs
				DescribeImages DescribeInstances DescribeInstanceType* DescribeInternetGateways DescribeLaunchTemplate* DescribeNatGateways
				DescribeNetworkAcls DescribeNetworkInterfaces DescribePrefixLists DescribeRegions DescribeRouteTables
				DescribeSecurityGroup* DescribeSubnets DescribeTags DescribeVolumes DescribeVpc*
				DescribeEgressOnlyInternetGateways DescribeKeyPairs DescribePlacementGroups DescribeSnapshots DescribeTransitGateways
				DescribeTransitGatewayAttachments DescribeTransitGatewayVpcAttachments
				GetTransitGatewayRouteTableAssociations GetTransitGatewayRouteTablePropagations`),
			actions("eks", "Describe* List*"),
			actions("kms", "DescribeKey GetKeyPolicy GetKeyRotationStatus ListAliases ListGrants ListResourceTags"),
			actions("acm", "DescribeCertificate ListCertificates ListTagsForCertificate"),
			actions("logs", "DescribeLogGroups"),
			// The checks before an upgrade compare what runs with these.
			actions("servicequotas", "GetAWSDefaultServiceQuota GetServiceQuota"),
		),
	}, {
		Sid: "ReadGlobal", Resources: anything,
		Actions: slices.Concat(
			// The caller's own role, and the service-linked roles that EKS looks for in the caller's name.
			actions("iam", "GetRole"),
			actions("route53", "GetChange GetHostedZone ListHostedZones ListHostedZonesByName ListResourceRecordSets ListTagsForResource*"),
			// Digests of images, which are often in another region or account. This reads manifests, never layers.
			actions("ecr", "BatchGetImage GetAuthorizationToken"),
		),
	}, {
		Sid: "ReadNodeImages", Actions: actions("ssm", "GetParameter"),
		Resources: []string{"arn:" + s.Account.Partition() + ":ssm:" + s.Account.Region + "::parameter/aws/service/*"},
	}, {
		// For the whole bucket: to those who may not list it, S3 reports a missing file as forbidden.
		Sid: "ListState", Actions: actions("s3", "ListBucket ListBucketVersions"), Resources: []string{s.state.arn()},
	}})
}

// readCharts lets Helm download charts from ECR, which it does in a preview too.
func (s scope) readCharts() awspolicy.Document {
	if len(s.Charts) == 0 {
		return nil
	}
	return awspolicy.Document{{Sid: "ReadCharts", Actions: actions("ecr", "BatchCheckLayerAvailability GetDownloadUrlForLayer"), Resources: s.Charts}}
}
