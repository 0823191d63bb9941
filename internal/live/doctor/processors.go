package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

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
	types   []string
}

type instance struct {
	InstanceType, InstanceLifecycle string
	CPUOptions                      struct{ CoreCount, ThreadsPerCore int }
	Tags                            []tag
}

type tag struct{ Key, Value string }

// processorQuotas returns a probe for each vCPU quota that the node groups draw on.
func processorQuotas(stack *stacks.Stack) (probes []Probe) {
	wanted := map[quota][]nodes{}
	for _, c := range stack.Clusters {
		for _, group := range c.NodeGroups {
			types := map[quota][]string{}
			for _, instanceType := range group.InstanceTypes {
				q := processorQuota(instanceType, group.Spot)
				types[q] = append(types[q], instanceType)
			}
			for q := range types {
				wanted[q] = append(wanted[q], nodes{c.Name, group.Size, types[q]})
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
	var total int
	var running struct {
		Reservations []struct{ Instances []instance }
	}
	var sizeErr, listErr error
	var asking sync.WaitGroup
	asking.Go(func() { total, sizeErr = processorsOf(ctx, region, groups) })
	listErr = awscli.Call(ctx, region, "ec2 describe-instances --filters Name=instance-state-name,Values=pending,running", nil, &running)
	asking.Wait()
	if err := errors.Join(sizeErr, listErr); err != nil {
		return Check{"quota of " + q.name, Unknown, err.Error(), readRights}
	}
	used, own := 0, 0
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
	return q.check(region, total-own, func() (int, int, error) {
		limit, err := q.limit(ctx, region)
		return used, limit, err
	})
}

func processorsOf(ctx context.Context, region string, groups []nodes) (total int, err error) {
	perNode := map[string]int{}
	for _, group := range groups {
		for _, instanceType := range group.types {
			perNode[instanceType] = 0
		}
	}
	var answer struct {
		InstanceTypes []struct {
			InstanceType string
			VCPUInfo     struct{ DefaultVCPUs int }
		}
	}
	if err := awscli.Call(ctx, region, "ec2 describe-instance-types", awscli.Input{"InstanceTypes": slices.Sorted(maps.Keys(perNode))}, &answer); err != nil {
		return 0, err
	}
	for _, described := range answer.InstanceTypes {
		perNode[described.InstanceType] = described.VCPUInfo.DefaultVCPUs
	}
	for _, group := range groups {
		largest := 0
		for _, instanceType := range group.types {
			if perNode[instanceType] == 0 {
				return 0, fmt.Errorf("EC2 does not describe %s in %s", instanceType, region)
			}
			largest = max(largest, perNode[instanceType])
		}
		total += group.size * largest
	}
	return total, nil
}
