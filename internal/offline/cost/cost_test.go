package cost

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/dryrun"
)

var today = time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)

func resource(token, name, inputs string) dryrun.Resource {
	r := dryrun.Resource{URN: "urn:pulumi:dev::keelson::" + token + "::" + name, Type: token[strings.LastIndex(token, "$")+1:], Name: name}
	if err := json.Unmarshal([]byte(inputs), &r.Inputs); err != nil {
		panic(err)
	}
	return r
}

func provider(name, region string) dryrun.Resource {
	return resource(urns.ProviderPrefix+"aws", name, `{"region": "`+region+`"}`)
}

func group(more string) dryrun.Resource {
	return resource(urns.NodeGroup, "a/web", `{"launchTemplate": {"id": "(id of a/web)"}, "scalingConfig": {"desiredSize": 2}`+more+`}`)
}

func template(disk string) dryrun.Resource {
	return resource(urns.LaunchTemplate, "a/web", `{"blockDeviceMappings": [{"virtualName": "ephemeral0"}, {"ebs": `+disk+`}]}`)
}

func TestWhatResourcesCost(t *testing.T) {
	const large = `, "instanceTypes": ["m6i.large", "m6i.xlarge"]`
	virginia, disk := provider("aws", "us-east-1"), template(`{"volumeType": "gp3", "volumeSize": 50}`)
	component := resource(urns.EKSComponent, "a", `{"version": "1.34"}`)
	inner, read := resource(urns.EKSCluster, "a-eksCluster", `{"version": "1.35"}`), resource(urns.EKSCluster, "b", `{}`)
	nat, frankfurt := resource(urns.NATGateway, "nat", `{}`), provider("other", "eu-central-1")
	abroad := nat
	component.Provider = "urn:pulumi:dev::keelson::pulumi:providers:eks::eks"
	inner.Parent, read.Read, abroad.Provider = component.URN, true, frankfurt.URN

	for name, c := range map[string]struct {
		resources []dryrun.Resource
		want      string
	}{
		"a control plane counts once":        {[]dryrun.Resource{virginia, component, inner, read}, "1 control planes $73.00"},
		"an older plan has only a component": {[]dryrun.Resource{virginia, component}, "1 extended support for 1.34 $365.00; 1 control planes $73.00"},
		"nodes of the first type":            {[]dryrun.Resource{virginia, group(large), disk}, "2 m6i.large nodes $140.16; 100 gp3 disks, GiB $8.00"},
		"Spot":                               {[]dryrun.Resource{virginia, group(large + `, "capacityType": "SPOT"`), disk}, "100 gp3 disks, GiB $8.00; 2 m6i.large nodes, SPOT ?"},
		"an unknown type and no template":    {[]dryrun.Resource{virginia, group(`, "instanceTypes": ["z9.large"]`)}, "2 disks of unknown type or size ?; 2 z9.large nodes ?"},
		"a group that was taken over":        {[]dryrun.Resource{virginia, group("")}, "1 node groups of unknown machines ?"},
		"a fast gp3": {
			[]dryrun.Resource{virginia, group(large), template(`{"volumeType": "gp3", "volumeSize": 50, "iops": 4000, "throughput": 225}`)},
			"2 m6i.large nodes $140.16; 2000 gp3 disks, IOPS over 3,000 $10.00; 100 gp3 disks, GiB $8.00; 200 gp3 disks, MiB/s over 125 $8.00",
		},
		"the tiers of io2": {
			[]dryrun.Resource{virginia, group(large), template(`{"volumeType": "io2", "volumeSize": 100, "iops": 33000}`)},
			"64000 io2 disks, IOPS $4,160.00; 2 m6i.large nodes $140.16; 2000 io2 disks, IOPS over 32,000 $91.00; 200 io2 disks, GiB $25.00",
		},
		"endpoints": {[]dryrun.Resource{
			virginia, resource("aws:ec2/vpcEndpoint:VpcEndpoint", "s3", `{}`),
			resource("aws:ec2/vpcEndpoint:VpcEndpoint", "sts", `{"vpcEndpointType": "Interface", "subnetIds": ["a", "b", "c"]}`),
		}, "3 Interface endpoints, in each zone $21.90"},
		"each provider's region":  {[]dryrun.Resource{virginia, frankfurt, nat, abroad}, "1 NAT gateways $37.96; 1 NAT gateways $32.85"},
		"a region without prices": {[]dryrun.Resource{provider("aws", "cn-north-1"), nat}, "1 NAT gateways ?"},
		"a region without disks":  {[]dryrun.Resource{provider("aws", "eu-central-2"), group(large), disk}, "2 m6i.large nodes $184.69; 100 gp3 disks, GiB ?"},
		"an extension": {[]dryrun.Resource{
			virginia, resource("keelson:extension:db$aws:rds/instance:Instance", "db", `{}`), resource("keelson:extension:db$"+urns.IAMRole, "db", `{}`),
			resource("keelson:extension:db$"+urns.ElasticIP, "db", `{}`),
		}, "1 public IPv4 addresses $3.65; 1 aws:rds/instance:Instance ?"},
	} {
		estimate := Of(c.resources, today)
		var lines []string
		for _, item := range estimate.Items {
			amount := "?"
			if item.NoPrice == "" {
				amount = item.Monthly.String()
			}
			lines = append(lines, fmt.Sprint(item.Quantity, " ", item.Name, " ", amount))
		}
		if got := strings.Join(lines, "; "); got != c.want || estimate.Complete == strings.Contains(got, "?") {
			t.Errorf("%s: got %q, complete: %v", name, got, estimate.Complete)
		}
	}
}

func TestAChangeWithoutAPriceIsNotShownAsFree(t *testing.T) {
	virginia, disk := provider("aws", "us-east-1"), template(`{"volumeType": "gp3", "volumeSize": 50}`)
	change := Compare(
		Of([]dryrun.Resource{virginia, disk, group(`, "instanceTypes": ["m6i.large"]`)}, today),
		Of([]dryrun.Resource{virginia, disk, group(`, "instanceTypes": ["z9.large"]`)}, today))
	var lines []string
	for _, entry := range change.Section().Entries[:2] {
		lines = append(lines, entry.Line)
	}
	if want := []string{
		"+ z9.large nodes in us-east-1, 0 to 2: no price, since the table has none for us-east-1", "- m6i.large nodes in us-east-1, 2 to 0: -$140.16",
	}; !slices.Equal(lines, want) || len(change.Items) != 2 || change.Complete {
		t.Errorf("got %q of %+v", lines, change)
	}
}

func TestEveryRowHasAPriceOrADashForEachRegion(t *testing.T) {
	for item, row := range rows() {
		cells := strings.Fields(row)
		if item == "#" || item == "item" {
			continue
		}
		if len(cells) != len(strings.Fields(rows()["item"])) {
			t.Errorf("%s has %d cells", item, len(cells))
		}
		for _, cell := range cells {
			if price, _ := strconv.ParseFloat(cell, 64); price <= 0 && cell != "-" {
				t.Errorf("%s costs %q", item, cell)
			}
		}
	}
}
