package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/stacks"
)

const readRights = "install the AWS CLI, and use credentials that allow this call, such as an administrator's"

// quota is a limit in Service Quotas.
type quota struct{ name, service, code string }

// counted is a quota on the number of resources of one type.
type counted struct {
	quota
	token string
	// measure returns how many the account has, and its limit.
	measure func(ctx context.Context, region string, q quota) (used, limit int, err error)
}

var countedQuotas = []counted{
	{quota{"VPCs", "vpc", "L-F678F1CE"}, urns.VPC, listed("ec2 describe-vpcs")},
	{quota{"internet gateways", "vpc", "L-A4707A72"}, urns.InternetGateway, listed("ec2 describe-internet-gateways")},
	{quota{"Elastic IPs", "ec2", "L-0263D0A3"}, urns.ElasticIP, measureAddresses},
	{quota{"EKS clusters", "eks", "L-1194D53C"}, urns.EKSComponent, listed("eks list-clusters")},
	{quota{name: "IAM roles"}, "aws:iam/role:Role", measureRoles},
	{quota{name: "hosted zones"}, urns.HostedZone, measureZones},
}

// Quotas returns the probes that compare what a stack has yet to create with the room that its account has.
func Quotas(stack *stacks.Stack, state []statestore.Resource) (probes []Probe, err error) {
	declared, err := plan.Of(stack)
	if err != nil {
		return nil, err
	}
	have := map[[2]string]bool{}
	for _, r := range state {
		have[[2]string{r.Type, r.URN.Name()}] = true
	}
	var lacking []plan.Resource
	for _, r := range declared.Resources {
		if !have[[2]string{r.Type, r.Name}] {
			lacking = append(lacking, r)
		}
	}
	ofType := func(token string) []plan.Resource {
		return slices.DeleteFunc(slices.Clone(lacking), func(r plan.Resource) bool { return r.Type != token })
	}
	region := stack.Spec.Region
	for _, c := range countedQuotas {
		probes = append(probes, func(ctx context.Context) Check {
			return c.check(region, len(ofType(c.token)), func() (int, int, error) { return c.measure(ctx, region, c.quota) })
		})
	}
	probes = append(probes, func(ctx context.Context) Check {
		return checkGateways(ctx, stack, ofType(urns.NATGateway))
	})
	return append(probes, processorQuotas(stack)...), nil
}

func (q quota) check(region string, need int, measure func() (used, limit int, err error)) Check {
	name := "quota of " + q.name
	if need <= 0 {
		return Check{Name: name, Status: OK, Detail: "the stack needs no more"}
	}
	used, limit, err := measure()
	if err != nil {
		return Check{name, Unknown, fmt.Sprintf("the stack needs %d more: %v", need, err), readRights}
	}
	check := Check{Name: name, Status: OK, Detail: fmt.Sprintf("the stack needs %d more, and %d of %d are in use", need, used, limit)}
	if used+need > limit {
		check.Status, check.Fix = Failed, q.raise(region, used+need)
	}
	return check
}

// raise returns the fix for a quota that is too low.
func (q quota) raise(region string, to int) string {
	if q.code == "" {
		return fmt.Sprintf("free some, or ask for %d in the Service Quotas console", to)
	}
	return fmt.Sprintf("free some, or run `aws service-quotas request-service-quota-increase --region %s --service-code %s --quota-code %s --desired-value %d`",
		region, q.service, q.code, to)
}

// limit falls back on AWS's default, since for some quotas an account has no value of its own.
func (q quota) limit(ctx context.Context, region string) (int, error) {
	var answer struct{ Quota struct{ Value *float64 } }
	in := awscli.Input{"ServiceCode": q.service, "QuotaCode": q.code}
	err := awscli.Call(ctx, region, "service-quotas get-service-quota", in, &answer)
	if awscli.Code(err) == "NoSuchResourceException" {
		err = awscli.Call(ctx, region, "service-quotas get-aws-default-service-quota", in, &answer)
	}
	if err != nil {
		return 0, err
	}
	if answer.Quota.Value == nil {
		return 0, errors.New("AWS gives no value for the quota " + q.code)
	}
	return int(*answer.Quota.Value), nil
}

// listed measures by the length of the one list that an operation returns.
func listed(operation string) func(context.Context, string, quota) (int, int, error) {
	return func(ctx context.Context, region string, q quota) (used, limit int, err error) {
		if err := awscli.Call(ctx, region, operation+" --query length(*[])", nil, &used); err != nil {
			return 0, 0, err
		}
		limit, err = q.limit(ctx, region)
		return used, limit, err
	}
}

// measureAddresses leaves out the addresses of Application Load Balancers, which EC2 lists and does not count.
func measureAddresses(ctx context.Context, region string, q quota) (used, limit int, err error) {
	var answer struct {
		Addresses []struct{ ServiceManaged string }
	}
	if err := awscli.Call(ctx, region, "ec2 describe-addresses", nil, &answer); err != nil {
		return 0, 0, err
	}
	for _, address := range answer.Addresses {
		if !strings.EqualFold(address.ServiceManaged, "alb") {
			used++
		}
	}
	limit, err = q.limit(ctx, region)
	return used, limit, err
}

func measureRoles(ctx context.Context, region string, _ quota) (used, limit int, err error) {
	var answer struct {
		SummaryMap struct{ Roles, RolesQuota int }
	}
	err = awscli.Call(ctx, region, "iam get-account-summary", nil, &answer)
	return answer.SummaryMap.Roles, answer.SummaryMap.RolesQuota, err
}

func measureZones(ctx context.Context, region string, _ quota) (used, limit int, err error) {
	var answer struct {
		Count int
		Limit struct{ Value int }
	}
	err = awscli.Call(ctx, region, "route53 get-account-limit", awscli.Input{"Type": "MAX_HOSTED_ZONES_BY_OWNER"}, &answer)
	return answer.Count, answer.Limit.Value, err
}

// checkGateways reports the fullest of the zones that need a NAT gateway. A stack has at most one in each.
func checkGateways(ctx context.Context, stack *stacks.Stack, lacking []plan.Resource) Check {
	q, region := quota{"NAT gateways in a zone", "vpc", "L-FE5A380F"}, stack.Spec.Region
	return q.check(region, min(1, len(lacking)), func() (used, limit int, err error) {
		var gateways struct {
			NatGateways []struct{ SubnetID, State string }
		}
		var subnets struct {
			Subnets []struct{ SubnetID, AvailabilityZone string }
		}
		if err := errors.Join(awscli.Call(ctx, region, "ec2 describe-nat-gateways", nil, &gateways), awscli.Call(ctx, region, "ec2 describe-subnets", nil, &subnets)); err != nil {
			return 0, 0, err
		}
		zoneOf, inZone := map[string]string{}, map[string]int{}
		for _, subnet := range subnets.Subnets {
			zoneOf[subnet.SubnetID] = subnet.AvailabilityZone
		}
		for _, gateway := range gateways.NatGateways {
			if gateway.State != "deleted" && gateway.State != "failed" {
				inZone[zoneOf[gateway.SubnetID]]++
			}
		}
		for i, zone := range stack.Spec.Network.Zones {
			if slices.ContainsFunc(lacking, func(r plan.Resource) bool {
				return strings.HasSuffix(r.Name, "/nat-"+strings.TrimPrefix(zone, region)) || i == 0 && strings.HasSuffix(r.Name, "/nat")
			}) {
				used = max(used, inZone[zone])
			}
		}
		limit, err = q.limit(ctx, region)
		return used, limit, err
	})
}
