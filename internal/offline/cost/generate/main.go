// Generate prints the table of prices. From the project's folder:
//
//	go run ./internal/offline/cost/generate DIR MONTH DISKS_MONTH > internal/offline/cost/prices.txt
//
// DIR holds locations.json, eks.json, vpc.json, natgateway.json and ec2-transformed.json from lib/data of
// github.com/lamngockhuong/aws-price, which copies the data of AWS's price pages. It also holds ebs_pricing.json, which
// github.com/cloudkeep-io/ebs-pricing writes from the Price List API. The months are when they did so, as in 2025-11.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const heading = `# AWS's list prices of %s, and for disks of %s
# Written by ./generate from the copies in github.com/lamngockhuong/aws-price and github.com/cloudkeep-io/ebs-pricing (MIT: see prices.license).
# US dollars for an hour, or for a month of a disk's GiB, IOPS or GiB/s. Instances are on demand, with Linux. A dash is no price.
`

// charges holds the table's names for what AWS's files list, by file.
var charges = map[string]map[string]string{
	"eks.json":        {"Compute per Hours": "eks", "Compute ExtendedSupport per Hours": "eks-extended"},
	"natgateway.json": {"Hourly charge for NAT Gateways": "nat"},
	"vpc.json": {
		"Hourly charge for VPC Endpoints per Hrs": "endpoint-Interface", "Hourly charge for In use Public IPv4 Addresses per Hrs": "ipv4",
		"Hourly charge for Transit Gateway VPC Attachments per hour": "transit",
	},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: generate DIR MONTH DISKS_MONTH")
	}
	var locations map[string]struct{ Code string }
	read("locations.json", &locations)
	// The files name a region by its code, by its name, or by that in lower case with hyphens.
	slug, codes := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "-") }, map[string]string{}
	for name, l := range locations {
		if strings.Count(strings.Replace(l.Code, "-gov", "", 1), "-") == 2 { // A zone's code is longer.
			codes[slug(name)], codes[l.Code] = l.Code, l.Code
		}
	}
	prices := map[string]map[string]string{}
	collect(func(item, location, price string) {
		if region := codes[slug(location)]; region != "" && strings.Trim(price, "0.") != "" {
			if prices[item] == nil {
				prices[item] = map[string]string{}
			}
			prices[item][region] = strings.TrimSuffix(strings.Trim(price, "0"), ".")
		}
	})
	regions := slices.Sorted(maps.Keys(prices["eks"]))
	fmt.Printf(heading+"item %s\n", os.Args[2], os.Args[3], strings.Join(regions, " "))
	for _, item := range slices.Sorted(maps.Keys(prices)) {
		row := item
		for _, region := range regions {
			row += " " + cmp.Or(prices[item][region], "-")
		}
		fmt.Println(row)
	}
}

// collect passes on every price, as a decimal with a point.
func collect(add func(item, location, price string)) {
	for file, items := range charges {
		var listed struct {
			Regions map[string]map[string]struct{ Price string }
		}
		read(file, &listed)
		for location, rates := range listed.Regions {
			for charge, item := range items {
				add(item, location, rates[charge].Price)
			}
		}
	}
	var instances []struct {
		Region, PricePerUnit string
		Attributes           struct{ InstanceType string }
	}
	read("ec2-transformed.json", &instances)
	for _, i := range instances {
		add(i.Attributes.InstanceType, i.Region, i.PricePerUnit)
	}
	var disks []struct {
		RzCode string
		Types  map[string]map[string]struct{ USD string } `json:"ebs_prices"`
	}
	read("ebs_pricing.json", &disks)
	for _, d := range disks {
		for kind, rates := range d.Types {
			for rate, price := range rates {
				if unit, monthly := strings.CutSuffix(strings.TrimPrefix(rate, "pricePer"), "Month"); monthly {
					add(kind+"-"+unit, d.RzCode, price.USD)
				}
			}
		}
	}
}

func read(name string, into any) {
	data, err := os.ReadFile(filepath.Join(os.Args[1], name))
	if err := cmp.Or(err, json.Unmarshal(data, into)); err != nil {
		log.Fatalf("read %s: %v", name, err)
	}
}
