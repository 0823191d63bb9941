// This is an ordinary Pulumi program that takes one component from Keelson: its VPC.
package main

import (
	"fmt"
	"net/netip"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/keelson-platform/keelson/components/network"
)

func main() { pulumi.Run(run) }

func run(ctx *pulumi.Context) error {
	cidr, err := netip.ParsePrefix(config.Require(ctx, "cidr"))
	if err != nil {
		return fmt.Errorf("cidr: %w", err)
	}
	region := config.Require(ctx, "aws:region")
	vpc, err := network.New(ctx, "main", network.Args{
		Prefix: ctx.Stack(),
		Region: region,
		CIDR:   cidr,
		Zones:  []string{region + "a", region + "b"},
	})
	if err != nil {
		return err
	}
	ctx.Export("vpcId", vpc.VPCID)
	ctx.Export("privateSubnetIds", vpc.PrivateSubnetIDs)
	return nil
}
