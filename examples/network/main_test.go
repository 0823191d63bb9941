package main

import (
	"testing"

	"github.com/keelson-platform/keelson/keelsontest"
)

func TestThePrivateSubnetsShareOneNATGateway(t *testing.T) {
	plan := keelsontest.Run(t, run, map[string]string{"keelson:cidr": "10.40.0.0/16", "aws:region": "eu-west-1"})

	plan.WantCount("Subnet", 6)
	plan.Find("Subnet", "private-b").Want("cidrBlock", "10.40.32.0/19")
	plan.Find("Subnet", "private-b").Want("availabilityZone", "eu-west-1b")
	plan.WantOrder(plan.Find("Vpc", "main"), plan.Find("InternetGateway", "main"), plan.Find("NatGateway", "nat"), plan.Find("Route", "private-b"))
	plan.WantCount("NatGateway", 1)
}
