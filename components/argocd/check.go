package argocd

import (
	"maps"
	"slices"

	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/declare/require"
)

func checkAddress(a *require.Args, at Address) {
	a.Text("Address.Account", at.Account, require.Account)
	a.Text("Address.Region", at.Region, require.Region)
	a.Text("Address.Cluster", at.Cluster, require.EKSName)
}

func checkCluster(a *require.Args, c *cluster.Cluster) {
	a.That(c != nil && c.Provider != nil, "Cluster is required, from cluster.New or cluster.Existing")
}

func (args HubArgs) check(name string) error {
	var a require.Args
	checkAddress(&a, args.Address)
	checkCluster(&a, args.Cluster)
	a.Set("Release", args.Release)
	for _, stack := range slices.Sorted(maps.Keys(args.Members)) {
		a.Text("Members", stack, require.Name)
		a.Text("Members["+stack+"]", args.Members[stack], require.Account)
	}
	return a.Err("hub", name)
}

func (args JoinArgs) check(name string) error {
	var a require.Args
	checkAddress(&a, args.Address)
	a.Text("Stack", args.Stack, require.Name)
	return a.Err("membership", name)
}

func (args RegistrationArgs) check(name string) error {
	var a require.Args
	a.That(args.Hub != nil && args.Hub.provider != nil, "Hub is required, from NewHub or Join")
	checkCluster(&a, args.Cluster)
	a.Text("Stack", args.Stack, require.Name)
	a.Text("Key", args.Key, require.Name)
	return a.Err("registration", name)
}
