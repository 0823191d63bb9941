// Package cost estimates the fixed monthly costs of planned resources, from a dated table of AWS's list prices.
package cost

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/dryrun"
)

// Estimate is what a stack costs in a month.
type Estimate struct {
	// Monthly is the sum of the items that have a price. Complete is false if any has none.
	Monthly  USD     `json:"monthly"`
	Complete bool    `json:"complete"`
	Items    []*Item `json:"items"`
	// Prices says whose they are, and of when.
	Prices  string   `json:"prices"`
	LeftOut []string `json:"leftOut"`
}

// Item is all that a stack has of one thing in one region.
type Item struct {
	Name     string `json:"name"`
	Region   string `json:"region"`
	Quantity int    `json:"quantity"`
	// Monthly is nil for an item without a price, and NoPrice then says why.
	Monthly *USD   `json:"monthly"`
	NoPrice string `json:"noPrice,omitempty"`
	// Resources divides the quantity by the names of the resources that it comes from.
	Resources map[string]int `json:"resources"`
}

var leftOut = []string{
	"nodes of Karpenter and Auto Mode, Fargate pods, and what an autoscaler adds to a node group",
	"traffic, including the data that NAT gateways and endpoints process, and public nodes' addresses",
	"load balancers, pods' volumes, EFS and backups",
	"logs, metrics, KMS keys, DNS, queues and the state's bucket",
	"existing clusters and networks that the stack does not manage",
	"discounts, licences, support plans and taxes",
}

// charge is a kind of item. Its price is a row of the table times a factor, unless noPrice says why it has none.
type charge struct {
	name, row string
	factor    float64
	noPrice   string
}

func hourly(name, row string) charge { return charge{name: name, row: row, factor: hours} }

type estimator struct {
	today time.Time
	items map[[2]string]*Item
	// regions holds the AWS providers' regions by their URNs, and the stack's own for "".
	regions map[string]string
	// templates holds the launch templates' inputs, by id and by name.
	templates map[string]map[string]any
	// opened holds the URNs of the resources whose control plane is listed by itself.
	opened map[string]bool
}

// Of prices resources, which may be those of an earlier release's plan. The day decides which versions are in extended support.
func Of(resources []dryrun.Resource, today time.Time) Estimate {
	e := estimator{today: today, items: map[[2]string]*Item{}, regions: map[string]string{}, templates: map[string]map[string]any{}, opened: map[string]bool{}}
	for _, r := range resources {
		e.index(r)
	}
	for _, r := range resources {
		if !r.Read {
			e.count(r)
		}
	}
	estimate := Estimate{Complete: true, Items: []*Item{}, Prices: source(), LeftOut: leftOut}
	for _, item := range e.items {
		estimate.Items = append(estimate.Items, item)
		estimate.Monthly = (estimate.Monthly + item.amount()).round()
		estimate.Complete = estimate.Complete && item.Monthly != nil
	}
	slices.SortFunc(estimate.Items, func(a, b *Item) int {
		return cmp.Or(cmp.Compare(b.amount(), a.amount()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Region, b.Region))
	})
	return estimate
}

// amount is what an item adds to a sum.
func (i *Item) amount() USD { return *cmp.Or(i.Monthly, new(USD)) }

func (e estimator) index(r dryrun.Resource) {
	switch r.Type {
	case urns.ProviderPrefix + "aws":
		if e.regions[r.URN] = tree.Get[string](r.Inputs, "region"); strings.HasSuffix(r.URN, "::"+r.Type+"::aws") {
			e.regions[""] = e.regions[r.URN]
		}
	case urns.LaunchTemplate:
		e.templates[late.Placeholder("id", r.Name)] = r.Inputs
		e.templates[cmp.Or(tree.Get[string](r.Inputs, "name"), late.Placeholder("name", r.Name))] = r.Inputs
	case urns.EKSCluster:
		e.opened[r.Parent] = true
	}
}

func (e estimator) count(r dryrun.Resource) {
	switch r.Type {
	case urns.EKSCluster, urns.EKSComponent:
		if !e.opened[r.URN] {
			e.countControlPlane(r)
		}
	case urns.NodeGroup:
		e.countNodes(r)
	case urns.NATGateway:
		e.add(r, 1, hourly("NAT gateways", "nat"))
	case urns.ElasticIP:
		e.add(r, 1, hourly("public IPv4 addresses", "ipv4"))
	case "aws:ec2transitgateway/vpcAttachment:VpcAttachment":
		e.add(r, 1, hourly("transit gateway attachments", "transit"))
	case "aws:ec2/vpcEndpoint:VpcEndpoint":
		if kind := cmp.Or(tree.Get[string](r.Inputs, "vpcEndpointType"), "Gateway"); kind != "Gateway" { // That kind is free.
			e.add(r, max(1, len(tree.Get[[]any](r.Inputs, "subnetIds"))), hourly(kind+" endpoints, in each zone", "endpoint-"+kind))
		}
	case urns.LaunchTemplate: // It counts with its node group.
	default:
		if strings.Contains(r.URN, "::"+urns.ExtensionPrefix) && strings.HasPrefix(r.Type, "aws:") && !strings.HasPrefix(r.Type, "aws:iam/") {
			e.add(r, 1, charge{name: r.Type, noPrice: "Keelson does not price this type"})
		}
	}
}

func (e estimator) countControlPlane(r dryrun.Resource) {
	if r.Name = urns.KeyOfControlPlane(r.Name); r.Type == urns.EKSComponent {
		r.Provider = "" // Its own is that of pulumi-eks, which has no region.
	}
	e.add(r, 1, hourly("control planes", "eks"))
	version, known := eksversion.Parse(tree.Get[string](r.Inputs, "version"))
	if support, _ := version.SupportOn(e.today); known && (support == eksversion.Extended || support == eksversion.Ended) {
		e.add(r, 1, hourly("extended support for "+version.String(), "eks-extended"))
	}
}

func (e estimator) add(r dryrun.Resource, quantity int, c charge) {
	if quantity <= 0 {
		return
	}
	region := cmp.Or(e.regions[r.Provider], "an unknown region")
	id := [2]string{c.name, region}
	if e.items[id] == nil {
		e.items[id] = &Item{Name: c.name, Region: region, Resources: map[string]int{}}
	}
	item := e.items[id]
	item.Quantity += quantity
	item.Resources[r.Name] += quantity
	if price, found := listPrice(c.row, region); found {
		item.Monthly = new(USD(price * c.factor * float64(item.Quantity)).round())
	} else {
		item.NoPrice = cmp.Or(c.noPrice, fmt.Sprintf("the table has none for %s", region))
	}
}
