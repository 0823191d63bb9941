package limit

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const prefix = "urn:pulumi:dev::keelson::"

// matches follows Pulumi, in whose patterns two stars stand for any text.
func matches(patterns []string, urn resource.URN) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*\*`, ".*") + "$").MatchString(string(urn))
	})
}

func TestEachResourceIsOneClustersOrShared(t *testing.T) {
	const plane = "keelson:cluster:Cluster$eks:index:Cluster"
	resources := []struct {
		urn, parent, owner string
		isNew              bool
	}{
		{urn: "keelson:cluster:Cluster::shop", owner: "shop"},
		{urn: "keelson:cluster:Cluster::shop-eu", owner: "shop-eu"},
		{urn: plane + "::shop", parent: "keelson:cluster:Cluster::shop", owner: "shop"},
		{urn: plane + "::shop-eu", parent: "keelson:cluster:Cluster::shop-eu", owner: "shop-eu"},
		{urn: plane + "$aws:eks/cluster:Cluster::shop-eksCluster", parent: plane + "::shop", owner: "shop"},
		{urn: plane + "$aws:eks/cluster:Cluster::shop-eu-eksCluster", parent: plane + "::shop-eu", owner: "shop-eu"},
		{urn: "keelson:argocd:Registration$kubernetes:core/v1:Secret::shop/registration", owner: "shop"},
		{urn: "keelson:helm:Release::shop/kyverno", owner: "shop", isNew: true},
		{urn: "keelson:helm:Release::shop-eu/kyverno", owner: "shop-eu", isNew: true},
		{urn: "keelson:extension:shop::shop"},
		{urn: "keelson:extension:shop$aws:s3/bucketV2:BucketV2::shop/uploads", parent: "keelson:extension:shop::shop", owner: "shop"},
		{urn: "keelson:extension:shop$aws:s3/bucketV2:BucketV2::uploads", parent: "keelson:extension:shop::shop"},
		{urn: "keelson:network:Network$aws:ec2/subnet:Subnet::network/private"},
		{urn: "keelson:argocd:Hub$kubernetes:argoproj.io/v1alpha1:AppProject::team/shop"},
	}
	var state []apitype.ResourceV3
	for _, r := range resources {
		if !r.isNew {
			state = append(state, apitype.ResourceV3{URN: resource.URN(prefix + r.urn), Parent: resource.URN(prefix + r.parent)})
		}
	}
	l := New("dev", []string{"shop"}, state)
	targets, _ := l.Selection()
	l.Widened = true
	_, excludes := l.Selection()
	for _, r := range resources {
		urn := resource.URN(prefix + r.urn)
		if chosen := r.owner == "shop"; l.Covers(urn) != chosen || matches(targets, urn) != chosen || matches(excludes, urn) != (r.owner == "shop-eu") {
			t.Errorf("%s: covered %t, targeted %t, excluded %t", r.urn, l.Covers(urn), matches(targets, urn), matches(excludes, urn))
		}
	}
	if New("dev", []string{"network"}, state).Covers(prefix + "keelson:network:Network$aws:ec2/subnet:Subnet::network/private") {
		t.Error("a cluster with the key network owns a subnet")
	}
}
