package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/instancetype"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/stacks"
)

// processorQuota returns the quota that an instance type's vCPUs count against. It has no code if that is not known here.
func processorQuota(instanceType string, spot bool) quota {
	family := instanceType[:max(0, strings.IndexFunc(instanceType, func(r rune) bool { return !unicode.IsLetter(r) }))]
	class, codes := family, [2]string{}
	switch {
	case slices.Contains([]string{"", "dl", "hpc", "mac", "trn"}, family):
	case family == "inf":
		class, codes = "Inf", [2]string{"L-1945791B", "L-B5D1601B"}
	case family[0] == 'g' || family == "vt":
		class, codes = "G and VT", [2]string{"L-DB2E81BA", "L-3819A6DF"}
	case family == "p":
		class, codes = "P", [2]string{"L-417A185B", "L-7212CCBC"}
	case family == "x":
		class, codes = "X", [2]string{"L-7295265B", "L-E3A00192"}
	case strings.Contains("acdhimrtz", family[:1]):
		class, codes = "standard", [2]string{"L-1216C47A", "L-34B43A08"}
	}
	if spot {
		return quota{class + " Spot vCPUs", "ec2", codes[1]}
	}
	return quota{class + " on-demand vCPUs", "ec2", codes[0]}
}

// nodes is a node group's part in one quota: at worst, all of its nodes are of the largest of these types.
type nodes struct {
	cluster string
	size    int
	// surge is how many more nodes an upgrade may start.
	surge int
	types []string
}

// Surge returns how many more nodes a group may have while it rolls. It follows EKS, which starts up to two nodes in each
// zone, or as many as may be unavailable if that is more.
func Surge(group cluster.NodeGroup, allZones int) int {
	if group.Size == 0 {
		return 0
	}
	return max(2*cmp.Or(len(group.Zones), len(group.Subnets), allZones), group.Update.Unavailable(group.Size))
}

type instance struct {
	InstanceType, InstanceLifecycle string
	CPUOptions                      struct{ CoreCount, ThreadsPerCore int }
	Tags                            []tag
}

type tag struct{ Key, Value string }

// processorQuotas returns a probe for each vCPU quota that the node groups draw on.
func processorQuotas(stack *stacks.Stack) (probes []Probe) {
	zones := max(len(stack.Spec.Network.Zones), len(stack.Spec.Network.PrivateSubnets))
	wanted := map[quota][]nodes{}
	for _, c := range stack.Clusters {
		for _, group := range c.NodeGroups {
			types := map[quota][]string{}
			for _, instanceType := range group.InstanceTypes {
				q := processorQuota(instanceType, group.Spot)
				types[q] = append(types[q], instanceType)
			}
			for q := range types {
				wanted[q] = append(wanted[q], nodes{c.Name, group.Size, Surge(group, zones), types[q]})
			}
		}
	}
	for _, q := range slices.SortedFunc(maps.Keys(wanted), func(a, b quota) int { return strings.Compare(a.name, b.name) }) {
		probes = append(probes, func(ctx context.Context) Check { return checkProcessors(ctx, stack.Spec.Region, q, wanted[q]) })
	}
	return probes
}

func checkProcessors(ctx context.Context, region string, q quota, groups []nodes) Check {
	if q.code == "" {
		return Check{"quota of " + q.name, Unknown, "Keelson does not know this family's quota", "look it up in the Service Quotas console"}
	}
	total, spare, err := processorsOf(ctx, region, groups)
	if err != nil {
		return Check{"quota of " + q.name, Unknown, err.Error(), readRights}
	}
	used, own, err := runningProcessors(ctx, region, q, groups)
	if err != nil {
		return Check{"quota of " + q.name, Unknown, err.Error(), readRights}
	}
	need := max(0, total-own)
	limit, err := q.limit(ctx, region)
	check := q.check(region, need, func() (int, int, error) { return used, limit, err })
	switch {
	case check.Status != OK || spare == 0:
	case err != nil:
		check = Check{check.Name, Unknown, fmt.Sprintf("an upgrade starts up to %d more: %v", spare, err), readRights}
	case used+need+spare > limit:
		check.Status, check.Fix = Warning, "before an upgrade, "+q.raise(region, used+need+spare)
		check.Detail = fmt.Sprintf("the stack needs %d more, and %d of %d are in use, but an upgrade starts up to %d more", need, used, limit, spare)
	}
	return check
}

// runningProcessors returns how many of a quota's vCPUs are in use, and how many of those are the groups' own.
func runningProcessors(ctx context.Context, region string, q quota, groups []nodes) (used, own int, err error) {
	var running struct {
		Reservations []struct{ Instances []instance }
	}
	if err := awscli.Call(ctx, region, "ec2 describe-instances --filters Name=instance-state-name,Values=pending,running", nil, &running); err != nil {
		return 0, 0, err
	}
	for _, reservation := range running.Reservations {
		for _, i := range reservation.Instances {
			if processorQuota(i.InstanceType, i.InstanceLifecycle == "spot") != q {
				continue
			}
			processors := i.CPUOptions.CoreCount * i.CPUOptions.ThreadsPerCore
			used += processors
			managed := slices.ContainsFunc(i.Tags, func(t tag) bool { return t.Key == "eks:nodegroup-name" })
			if managed && slices.ContainsFunc(groups, func(g nodes) bool { return slices.Contains(i.Tags, tag{"eks:cluster-name", g.cluster}) }) {
				own += processors
			}
		}
	}
	return used, own, nil
}

// processorsOf returns the groups' vCPUs, and how many more they take while all of them are upgraded at once.
func processorsOf(ctx context.Context, region string, groups []nodes) (total, spare int, err error) {
	perNode := map[string]int{}
	for _, group := range groups {
		largest := 0
		for _, name := range group.types {
			if perNode[name] == 0 {
				if perNode[name], err = processorsOfType(ctx, region, name); err != nil {
					return 0, 0, err
				}
			}
			largest = max(largest, perNode[name])
		}
		total += group.size * largest
		spare += group.surge * largest
	}
	return total, spare, nil
}

// processorsOfType asks EC2 about a type that the table lacks.
func processorsOfType(ctx context.Context, region, name string) (int, error) {
	if t, known := instancetype.Lookup(name); known {
		return t.VCPUs, nil
	}
	var answer struct {
		InstanceTypes []struct {
			VCPUInfo struct{ DefaultVCPUs int }
		}
	}
	if err := awscli.Call(ctx, region, "ec2 describe-instance-types", awscli.Input{"InstanceTypes": []string{name}}, &answer); err != nil {
		return 0, err
	}
	if len(answer.InstanceTypes) == 0 {
		return 0, fmt.Errorf("EC2 does not describe %s in %s", name, region)
	}
	return answer.InstanceTypes[0].VCPUInfo.DefaultVCPUs, nil
}
