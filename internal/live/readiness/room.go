package readiness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/keelson-platform/keelson/internal/base/instancetype"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/live/doctor"
)

// planeAddresses is how many EKS may need to replace a control plane's network interfaces.
const planeAddresses = 5

// claim is what new nodes take, beside the old ones, of something that clusters share.
type claim struct {
	object, unit string
	// least is what the nodes need to start, and most what EKS may start, once those are full of pods.
	least, most, free int
	// fix takes how much is lacking.
	fix func(int) string
}

// judgeClaims blocks where one cluster's nodes cannot start. It warns where those of all clusters do not fit, since they
// may not be upgraded at the same time.
func judgeClaims(reports []*Report) {
	fleet, own := map[string]int{}, map[*Result]map[string]claim{}
	for _, report := range reports {
		for _, r := range report.Checks {
			own[r] = map[string]claim{}
			for _, c := range r.claims {
				fleet[c.object] += c.most
				c.least, c.most = c.least+own[r][c.object].least, c.most+own[r][c.object].most
				own[r][c.object] = c
			}
		}
	}
	for r, claims := range own {
		for object, c := range claims {
			switch {
			case c.least > c.free:
				r.add(Blocker, object, c.fix(c.least-c.free), "has %d %s free, and the new nodes need %d beside the old ones", c.free, c.unit, c.least)
			case c.most > c.free:
				r.add(Warning, object, c.fix(c.most-c.free), "has %d %s free, and the new nodes may take up to %d", c.free, c.unit, c.most)
			case fleet[object] > c.free:
				r.add(Warning, object, "upgrade fewer clusters at once, or "+c.fix(fleet[object]-c.free),
					"has %d %s free, and the new nodes of all these clusters may take up to %d", c.free, c.unit, fleet[object])
			}
		}
	}
}

func (c *cluster) checkAddresses(ctx context.Context, r *Result) error {
	const fix = "free some addresses there"
	plane, err := c.subnets(ctx, c.plane.ResourcesVpcConfig.SubnetIDs)
	if err != nil {
		return err
	}
	if c.running < c.to && len(zonesOf(plane, planeAddresses)) < 2 {
		r.add(Blocker, fmt.Sprint("the control plane's subnets ", c.plane.ResourcesVpcConfig.SubnetIDs), fix, "have %d free addresses in fewer than two zones", planeAddresses)
	}
	surges, err := c.surges(ctx)
	if err != nil {
		return err
	}
	ofPods, err := c.podSubnets(ctx)
	take := func(s subnet, least, most int) {
		r.claims = append(r.claims, claim{"subnet " + s.SubnetID, "addresses", least, most, s.AvailableIPAddressCount,
			func(int) string { return fix + ", or lower the groups' update.maxUnavailable" }})
	}
	for _, s := range surges {
		pods := 0
		for _, name := range s.InstanceTypes {
			if t, _ := instancetype.Lookup(name); c.plane.KubernetesNetworkConfig.IPFamily != "ipv6" {
				pods = max(pods, t.Pods)
			}
		}
		for _, own := range s.subnets {
			// EKS does not say which zones a small group is in, so only one that fills them all needs room in each.
			least, most := s.least/len(s.subnets), (s.most+len(s.subnets)-1)/len(s.subnets)
			take(own, least, most)
			if i := slices.IndexFunc(ofPods, func(other subnet) bool { return other.AvailabilityZone == own.AvailabilityZone }); i >= 0 {
				take(ofPods[i], least, most*pods)
			} else {
				take(own, 0, most*pods)
			}
		}
	}
	return err
}

// podSubnets returns those from which the VPC CNI's custom networking gives pods their addresses.
func (c *cluster) podSubnets(ctx context.Context) ([]subnet, error) {
	configs, err := kube.List[struct{ Spec struct{ Subnet string } }](ctx, c.client, kube.Resource("crd.k8s.amazonaws.com/v1alpha1", "eniconfigs"))
	if err != nil {
		return nil, kube.IgnoreNotFound(err)
	}
	var ids []string
	for _, config := range configs {
		ids = append(ids, config.Spec.Subnet)
	}
	return c.subnets(ctx, ids)
}

func (c *cluster) checkQuotas(ctx context.Context, r *Result) error {
	surges, err := c.surges(ctx)
	for _, s := range surges {
		// At worst, all of the new nodes are of the largest type that counts against a quota.
		largest := map[doctor.Room]int{}
		note := func(room doctor.Room, each int, err error) {
			if r.cannot(s.object(), err); err == nil {
				largest[room] = max(largest[room], each)
			}
		}
		if len(s.InstanceTypes) == 0 {
			r.cannot(s.object(), errors.New("neither it nor its launch template names an instance type"))
		}
		for _, name := range s.InstanceTypes {
			note(c.quotas.Processors(ctx, name, s.CapacityType == "SPOT"))
		}
		for _, volumeType := range []string{"gp2", "gp3"} {
			if size := s.disks[volumeType]; size > 0 {
				room, err := c.quotas.Storage(ctx, volumeType)
				note(room, size, err)
			}
		}
		for room, each := range largest {
			r.claims = append(r.claims, claim{room.Name(), room.Unit, s.least * each, s.most * each, room.Free(), room.Raise})
		}
	}
	return err
}
