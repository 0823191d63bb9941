package podidentity

import (
	"slices"

	"github.com/keelson-platform/keelson/internal/declare/require"
)

var (
	roleNameFormat = require.NewFormat(`[\w+=,.@-]{1,64}`, "an IAM role's name of up to 64 characters")
	clusterFormat  = require.NewFormat(`arn:[-a-z]+:eks:[-a-z0-9]+:[0-9]{12}:cluster/[\w-]+`, "the ARN of an EKS cluster")
	policyFormat   = require.NewFormat(`arn:[-a-z]+:iam::\w+:policy/.+`, "the ARN of an IAM policy")
)

func (args Args) check(name string) error {
	var a require.Args
	a.Text("RoleName", args.RoleName, roleNameFormat)
	a.Text("ClusterARN", args.ClusterARN, clusterFormat)
	a.Set("ClusterName", args.ClusterName)
	a.Text("Namespace", args.Namespace, require.Namespace)
	a.That(len(args.ServiceAccounts) > 0, "ServiceAccounts needs a service account")
	for i, account := range args.ServiceAccounts {
		a.Text("ServiceAccounts", account, require.Name)
		a.That(!slices.Contains(args.ServiceAccounts[:i], account), "ServiceAccounts has %s twice", account)
	}
	for _, arn := range args.ManagedPolicyARNs {
		a.Text("ManagedPolicyARNs", arn, policyFormat)
	}
	return a.Err("pod identity", name)
}
