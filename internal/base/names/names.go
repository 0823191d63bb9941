// Package names derives the names of AWS resources and ARNs. Names are state: changing a rule here replaces resources.
package names

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const hashLength = 8

// Fit joins parts into a name of at most limit characters. The name ends in a hash of the parts, so that neither
// shortening nor parts that join alike ("a-b", "c" and "a", "b-c") make two names equal.
func Fit(limit int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	readable := strings.Join(parts, "-")
	readable = readable[:min(len(readable), limit-hashLength-1)]
	return strings.TrimRight(readable, "-") + "-" + hex.EncodeToString(sum[:])[:hashLength]
}

// Role names an IAM role or instance profile.
func Role(parts ...string) string { return Fit(64, parts...) }

// Cluster is the name of a stack's cluster in EKS and in Argo CD.
func Cluster(stack, cluster string) string { return stack + "-" + cluster }

// NVIDIAPluginLabel is "true" on the nodes that have NVIDIA's drivers and no device plugin of their own.
const NVIDIAPluginLabel = "keelson.dev/nvidia-device-plugin"

// NodeGroupPrefix starts a node group's name. It leaves room for a separator and the provider's unique suffix, which
// lets a new group start before the old one goes.
func NodeGroupPrefix(group string) string { return Fit(36, group) }

// InterruptionQueue names the queue that tells Karpenter of the interruptions of the cluster STACK-KEY.
func InterruptionQueue(cluster string) string { return Fit(80, cluster, "karpenter") }

// PreviewRole names the role with which CI previews a stack.
func PreviewRole(stack string) string { return "keelson-" + stack + "-preview" }

// DeployRole names the role with which CI deploys a stack.
func DeployRole(stack string) string { return "keelson-" + stack + "-deploy" }

// JoinRole names the role in a hub's account with which a member stack registers its clusters.
func JoinRole(hubCluster, memberStack string) string { return Role(hubCluster, "join", memberStack) }

// ViewRole names the role in a hub's account with which a member stack finds the hub and reads what it registered.
func ViewRole(hubCluster, memberStack string) string { return Role(hubCluster, "view", memberStack) }

// HubRole names the role of a hub's Argo CD controllers.
func HubRole(hubCluster string) string { return Role(hubCluster, "argo-cd", "controllers") }

// ClusterRolePath is the IAM path of the roles that a hub may assume, below the path of their stack.
func ClusterRolePath(hubCluster string) string { return "/keelson/" + hubCluster + "/" }

// Path puts one IAM path below another. An empty one stands for "/".
func Path(outer, inner string) string { return strings.TrimSuffix(outer, "/") + cmp.Or(inner, "/") }

// Partition returns the AWS partition that a region belongs to.
func Partition(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	case strings.HasPrefix(region, "eusc-"):
		return "aws-eusc"
	}
	return "aws"
}

// Account is an AWS account as seen from one region.
type Account struct{ ID, Region string }

// Partition returns the account's partition.
func (a Account) Partition() string { return Partition(a.Region) }

// BackupBucketPrefix starts the names of the buckets for backups. It keeps CI's rights in S3 away from other buckets.
func (a Account) BackupBucketPrefix() string { return "keelson-backups-" + a.ID }

// BackupBucket names the bucket for the backups of the cluster STACK-KEY. All accounts and regions share one set of names.
func (a Account) BackupBucket(cluster string) string {
	return Fit(63, a.BackupBucketPrefix(), cluster, a.Region)
}

// EC2Principal returns the service that a node's role must trust.
func EC2Principal(region string) string {
	if Partition(region) == "aws-cn" {
		return "ec2.amazonaws.com.cn"
	}
	return "ec2.amazonaws.com"
}

// ARN returns the ARN of a regional resource.
func (a Account) ARN(service, resource string) string {
	return "arn:" + a.Partition() + ":" + service + ":" + a.Region + ":" + a.ID + ":" + resource
}

// IAM returns the ARN of an IAM resource, such as "root" or "role/admin".
func (a Account) IAM(resource string) string {
	return "arn:" + a.Partition() + ":iam::" + a.ID + ":" + resource
}

// Role returns the ARN of a role. An empty path stands for "/".
func (a Account) Role(path, name string) string { return a.IAM("role" + Path(path, "/") + name) }

// ManagedPolicy returns the ARN of a policy that AWS manages. The name includes the policy's path, if it has one.
func (a Account) ManagedPolicy(name string) string {
	return "arn:" + a.Partition() + ":iam::aws:policy/" + name
}
