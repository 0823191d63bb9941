package drift

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

// filterValues is how many values EC2 takes in the filters of one call.
const filterValues = 200

// rule is what a security group lets through, to or from one peer.
type rule struct {
	group, protocol, peer string
	egress                bool
	from, to              int
}

var protocolNames = map[string]string{"-1": "all", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}

func newRule(group string, egress bool, protocol string, from, to int, peer string) rule {
	protocol = cmp.Or(protocolNames[protocol], strings.ToLower(protocol))
	if !slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, protocol) { // the others have no ports
		from, to = -1, -1
	}
	if cidr, err := netip.ParsePrefix(peer); err == nil {
		peer = cidr.Masked().String()
	} else { // another account's group is ACCOUNT/ID
		peer = peer[strings.Index(peer, "/")+1:]
	}
	return rule{group, protocol, peer, egress, from, to}
}

func (r rule) direction() string { return map[bool]string{false: "ingress", true: "egress"}[r.egress] }

func (r rule) String() string {
	ports := fmt.Sprintf(" %d-%d", r.from, r.to)
	switch r.from {
	case -1:
		ports = ""
	case r.to:
		ports = fmt.Sprintf(" %d", r.from)
	}
	return r.protocol + ports + map[bool]string{false: " from ", true: " to "}[r.egress] + r.peer
}

func isGroup(r engine.Resource) bool {
	return r.Type == urns.SecurityGroup || r.Type == urns.DefaultSecurityGroup
}

// declaredRules returns the rules that a resource asks for, in any of the provider's three ways.
func declaredRules(r engine.Resource) (rules []rule) {
	add := func(group string, egress bool, block any) {
		var peers []any
		for _, key := range []string{"cidrBlocks", "ipv6CidrBlocks", "prefixListIds", "securityGroups"} {
			peers = append(peers, tree.Get[[]any](block, key)...)
		}
		for _, key := range []string{"sourceSecurityGroupId", "cidrIpv4", "cidrIpv6", "prefixListId", "referencedSecurityGroupId"} {
			peers = append(peers, tree.Get[string](block, key))
		}
		if tree.Get[bool](block, "self") {
			peers = append(peers, group)
		}
		protocol := tree.Get[string](block, "protocol") + tree.Get[string](block, "ipProtocol")
		for _, peer := range peers {
			if peer != "" {
				rules = append(rules, newRule(group, egress, protocol, int(tree.Get[float64](block, "fromPort")), int(tree.Get[float64](block, "toPort")), fmt.Sprint(peer)))
			}
		}
	}
	switch kind := r.Type.Name(); {
	case isGroup(r):
		for _, direction := range []string{"ingress", "egress"} {
			for _, block := range tree.Get[[]any](r.Inputs, direction) {
				add(string(r.ID), direction == "egress", block)
			}
		}
	case kind == "SecurityGroupRule" || kind == "SecurityGroupIngressRule" || kind == "SecurityGroupEgressRule":
		add(tree.Get[string](r.Outputs, "securityGroupId"), r.Outputs["type"] == "egress" || kind == "SecurityGroupEgressRule", r.Outputs)
	}
	return rules
}

// checkRules finds the rules in the stack's groups that nothing declares, which no refresh does. The group that EKS makes
// for a cluster is not the stack's: EKS and the load balancer controller write there.
func (s Stack) checkRules(ctx context.Context, r *Report) {
	groups, declared := map[string]Subject{}, map[rule]bool{}
	for _, deployed := range s.Resources {
		if isGroup(deployed) && s.Limit.Covers(deployed.URN) {
			groups[string(deployed.ID)] = awsSubject(deployed)
		}
		for _, one := range declaredRules(deployed) {
			declared[one] = true
		}
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(groups)), filterValues) {
		var answer struct {
			SecurityGroupRules []struct {
				SecurityGroupRuleID, GroupID, IPProtocol, CidrIPv4, CidrIPv6, PrefixListID string
				IsEgress                                                                   bool
				FromPort, ToPort                                                           int
				ReferencedGroupInfo                                                        struct{ GroupID string }
			}
		}
		filters := awscli.Input{"Filters": []awscli.Input{{"Name": "group-id", "Values": ids}}}
		if err := awscli.Call(ctx, s.Region, "ec2 describe-security-group-rules", filters, &answer); err != nil {
			r.cannotTell(Subject{Layer: layerAWS, Resource: "security group rules"}, err)
		}
		for _, live := range answer.SecurityGroupRules {
			peer := cmp.Or(live.CidrIPv4, live.CidrIPv6, live.PrefixListID, live.ReferencedGroupInfo.GroupID)
			one := newRule(live.GroupID, live.IsEgress, live.IPProtocol, live.FromPort, live.ToPort, peer)
			if group, ours := groups[one.group]; ours && !declared[one] {
				r.found(Finding{
					Subject: group.about(group.Resource + " rule " + live.SecurityGroupRuleID), Change: added,
					Fields: []Field{{Path: one.direction(), Actual: one.String()}}, Repair: "revoke it",
					Fix: func(ctx context.Context) error {
						in := awscli.Input{"GroupId": one.group, "SecurityGroupRuleIds": []string{live.SecurityGroupRuleID}}
						return awscli.Call(ctx, s.Region, "ec2 revoke-security-group-"+one.direction(), in, nil)
					},
				})
			}
		}
	}
}
