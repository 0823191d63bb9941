package stacks

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/components/dns"
	"github.com/keelson-platform/keelson/components/network"
	"github.com/keelson-platform/keelson/components/podidentity"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/certificate"
	"github.com/keelson-platform/keelson/internal/declare/delivery"
	"github.com/keelson-platform/keelson/internal/declare/rings"
)

func (d *deployment) declareNetwork() error {
	spec := d.Spec.Network
	switch {
	case !d.createsClusters():
		return nil
	case spec.VPCID != "":
		d.network = d.existingNetwork()
	default:
		var err error
		if d.network, err = network.New(d.ctx, urns.NetworkName, d.networkArgs(), d.providers); err != nil {
			return err
		}
	}
	d.late[lateVPC] = d.network.VPCID
	for i, id := range d.network.PrivateSubnetIDs {
		d.late[lateSubnet(i)] = id.ToStringOutput()
	}
	for i, id := range d.network.PublicSubnetIDs {
		d.late[latePublicSubnet(i)] = id.ToStringOutput()
	}
	return nil
}

func (d *deployment) declareZone() error {
	spec := d.Spec.DNS
	if spec == nil {
		return nil
	}
	args := dns.Args{Domain: spec.Zone, ExistingID: spec.ZoneID, Delegated: spec.Delegated, Certificate: spec.wantsCertificate(), Protect: d.Spec.Protect}
	if spec.Private && spec.ZoneID == "" {
		args.VPCID = d.network.VPCID
	}
	if spec.Parent != nil {
		args.Parent = &dns.Parent{ZoneID: spec.Parent.ZoneID}
	}
	if spec.Parent != nil && spec.Parent.RoleARN != "" {
		providerArgs := d.awsProviderArgs()
		if !d.readOnly { // that role can write, and a preview reads nothing through it
			providerArgs.AssumeRole = aws.ProviderAssumeRoleArgs{RoleArn: pulumi.String(spec.Parent.RoleARN), SessionName: pulumi.String("keelson")}
		}
		var err error
		if args.Parent.Provider, err = aws.NewProvider(d.ctx, "parent-zone", providerArgs); err != nil {
			return err
		}
	}
	zone, err := dns.New(certificate.With(d.ctx, d.certificateRequest()), urns.ZoneName, args, d.providers)
	if err != nil {
		return err
	}
	d.zone, d.late[lateZone], d.late[lateCertificate] = zone, zone.ZoneID, zone.CertificateARN
	d.ctx.Export("nameServers", zone.NameServers)
	return nil
}

// certificateRequest returns the number of the zone's request to ACM. If ACM cannot be asked, the deployed one stays.
func (d *deployment) certificateRequest() int {
	if d.offline || !d.Spec.DNS.wantsCertificate() {
		return 1
	}
	number, err := certificate.Request(d.ctx.Context(), d.ledger.Before.Certificates, d.Spec.DNS.isDelegated())
	if err != nil {
		_ = d.ctx.Log.Warn(err.Error(), nil) // without an engine to log to, the next resource fails
	}
	return number
}

func (d *deployment) declareClusters() error {
	d.targets = map[string]delivery.Target{}
	for _, c := range d.Clusters {
		declared, err := d.declareCluster(c)
		if err != nil {
			return err
		}
		late := maps.Clone(d.late)
		late[lateSecurityGroup], late[lateOwnVPC] = declared.SecurityGroupID, declared.VPCID
		late[lateServiceCIDR] = declared.ServiceCIDR
		inAWS := d.providers
		if c.Manage {
			inAWS = pulumi.Composite(d.providers, keptWith(declared))
		}
		d.targets[c.Key] = delivery.Target{
			Name: c.Key, Cluster: declared, Late: late, Logins: d.logins, AWS: inAWS, Account: d.ledger, Roles: map[string]*podidentity.Identity{},
			TurnOf: func(step *addon.Step) rings.Turn { return d.turnOfAddons(c, d.ringOfStep(c, step)) },
		}
	}
	return nil
}

func (d *deployment) declareCluster(c *Cluster) (*cluster.Cluster, error) {
	if err := d.refuseAdoptions(c); err != nil {
		return nil, err
	}
	inTurn := d.turnOfNodes(c).Whole(c.Key)
	if c.Existing != "" {
		existing, err := cluster.Existing(d.ctx, c.Key, c.Name, d.Spec.Region, d.providers, inTurn)
		if err != nil || !c.Manage || !d.ledger.Limit.Has(c.Key) { // Nothing has read what runs outside a limit.
			return existing, err
		}
		return existing, d.manage(c, existing)
	}
	return cluster.New(d.ctx, c.Key, cluster.Args{
		Name: c.Name, Account: d.Spec.Account, Region: d.Spec.Region, Version: c.Version,
		Network: d.network, NodeRole: c.NodeRole, Access: d.access(c), NodeGroups: c.NodeGroups,
		Addons: d.eksAddons(c), PrefixDelegation: c.PrefixDelegation, NetworkPolicy: c.NetworkPolicy, Proxy: d.proxyOf(c),
		IPv6: c.IPFamily == ipv6, ServiceCIDR: c.ServiceCIDR,
		IRSA: c.IRSA, IdentityProvider: c.IdentityProvider.args(), Keys: c.Keys.args(),
		Prefix: names.Cluster(d.Name, c.Key), ControlPlane: d.controlPlane(c), AutoMode: c.AutoMode.args(), Fargate: c.Fargate,
		LogDays: d.Spec.LogDays, Tags: d.Tags(), ClusterTags: d.clusterTags(c), Protect: d.Spec.Protect,
	}, d.providers, inTurn)
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func (d *deployment) clusterTags(c *Cluster) pulumi.StringMap {
	tags := pulumi.StringMap{}
	if zones := cmp.Or(d.controlPlaneZones[c.Key], strings.Join(sortedSet(d.Spec.Network.Zones), " ")); zones != "" && c.Existing == "" {
		tags[zonesTag] = pulumi.String(zones)
	}
	if c.Hub {
		tags[productionTag] = pulumi.String(strconv.FormatBool(d.Profile.Production))
	}
	if c.Hub && c.Existing == "" && len(d.network.EgressIPs) > 0 {
		tags[egressTag] = d.network.EgressIPs.ToStringArrayOutput().ApplyT(func(addresses []string) string {
			return strings.Join(addresses, " ")
		}).(pulumi.StringOutput)
	}
	return tags
}
