package readiness

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	clusters "github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/live/doctor"
)

type subnet struct {
	SubnetID, AvailabilityZone string
	AvailableIPAddressCount    int
}

func (c *cluster) subnets(ctx context.Context, ids []string) ([]subnet, error) {
	var answer struct{ Subnets []subnet }
	if len(ids) == 0 { // EC2 would list them all.
		return nil, nil
	}
	err := c.ask(ctx, "ec2 describe-subnets", awscli.Input{"SubnetIds": slices.Compact(slices.Sorted(slices.Values(ids)))}, &answer)
	return answer.Subnets, err
}

func zonesOf(subnets []subnet, free int) []string {
	zones := map[string]bool{}
	for _, s := range subnets {
		if s.AvailableIPAddressCount >= free {
			zones[s.AvailabilityZone] = true
		}
	}
	return slices.Collect(maps.Keys(zones))
}

// surge is what a group starts while it rolls.
type surge struct {
	group
	// EKS goes on once it has the least, which is one new node in each zone that has an old one. It may start the most.
	least, most int
	subnets     []subnet
	// disks holds each node's GiB, by the type of volume.
	disks map[string]int
}

func (c *cluster) surges(ctx context.Context) (surges []surge, err error) {
	for _, g := range c.groups {
		if !g.rolls || g.ScalingConfig.DesiredSize == 0 || g.UpdateConfig.UpdateStrategy == "MINIMAL" { // That ends a node first.
			continue
		}
		s := surge{group: g, disks: map[string]int{"gp3": g.DiskSize}}
		if s.subnets, err = c.subnets(ctx, g.Subnets); err != nil {
			return nil, err
		}
		update := clusters.Update{MaxUnavailable: strconv.Itoa(max(1, g.UpdateConfig.MaxUnavailable))}
		if share := g.UpdateConfig.MaxUnavailablePercentage; share > 0 {
			update.MaxUnavailable = strconv.Itoa(share) + "%"
		}
		size, zones := g.ScalingConfig.DesiredSize, len(zonesOf(s.subnets, 0))
		s.least, s.most = min(size, zones), doctor.Surge(clusters.NodeGroup{Size: size, Update: update}, zones)
		if err := c.readTemplate(ctx, &s); err != nil {
			return nil, err
		}
		surges = append(surges, s)
	}
	return surges, nil
}

func (c *cluster) readTemplate(ctx context.Context, s *surge) error {
	if s.LaunchTemplate.ID == "" {
		return nil
	}
	var answer struct {
		LaunchTemplateVersions []struct {
			LaunchTemplateData struct {
				InstanceType        string
				BlockDeviceMappings []struct {
					EBS struct {
						VolumeType string
						VolumeSize int
					}
				}
			}
		}
	}
	err := c.ask(ctx, "ec2 describe-launch-template-versions", awscli.Input{"LaunchTemplateId": s.LaunchTemplate.ID, "Versions": []string{s.LaunchTemplate.Version}}, &answer)
	for _, version := range answer.LaunchTemplateVersions {
		if name := version.LaunchTemplateData.InstanceType; name != "" {
			s.InstanceTypes = []string{name}
		}
		for _, disk := range version.LaunchTemplateData.BlockDeviceMappings {
			s.disks[cmp.Or(disk.EBS.VolumeType, "gp3")] += disk.EBS.VolumeSize
		}
	}
	return err
}
