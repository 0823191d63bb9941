package keelsontest_test

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/argocd"
	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/components/dns"
	"github.com/keelson-platform/keelson/components/helm"
	"github.com/keelson-platform/keelson/components/network"
	"github.com/keelson-platform/keelson/components/podidentity"
	"github.com/keelson-platform/keelson/keelsontest"
)

const admin = "arn:aws:iam::111111111111:role/admin"

func errorOf[T any](_ T, err error) error { return err }

func TestAClusterWorksAloneInAnExistingVPC(t *testing.T) {
	p := keelsontest.Run(t, func(ctx *pulumi.Context) error {
		subnets := []string{"subnet-a", "subnet-b"}
		return errorOf(cluster.New(ctx, "main", cluster.Args{
			Name: "main", Account: keelsontest.Account, Region: keelsontest.Region, Version: "1.35",
			Network: network.Existing("vpc-1", subnets, subnets), Access: cluster.Access{Admins: []string{admin}},
			NodeGroups: map[string]cluster.NodeGroup{"system": {OS: cluster.AL2023, Arch: cluster.AMD64, InstanceTypes: []string{"m6i.large"}, Size: 2, DiskGiB: 50}},
		}))
	}, nil)
	p.WantCount("Vpc", 0)
	p.Find("NodeGroup", "system").Want("clusterName", "main")
	p.WantOrder(p.Find("eks:index:Cluster", "main"), p.Find("NodeGroup", "system"), p.Find("StorageClass", "gp3"))
}

func TestAZoneWorksAlone(t *testing.T) {
	p := keelsontest.Run(t, func(ctx *pulumi.Context) error {
		return errorOf(dns.New(ctx, "main", dns.Args{Domain: "a.example.com", Parent: &dns.Parent{ZoneID: "Z0PARENT"}, Certificate: true}))
	}, nil)
	p.WantOrder(p.Find("aws:route53/zone:Zone", "main"), p.Find("Record", "delegation"), p.Find("CertificateValidation", "main"))
}

func TestAPodIdentityWorksAlone(t *testing.T) {
	p := keelsontest.Run(t, func(ctx *pulumi.Context) error {
		return errorOf(podidentity.New(ctx, "web", podidentity.Args{
			RoleName: "web", ClusterARN: "arn:aws:eks:us-east-1:111111111111:cluster/main", ClusterName: pulumi.String("main"),
			Namespace: "shop", ServiceAccounts: []string{"web"},
		}))
	}, nil)
	p.Find("PodIdentityAssociation", "web").Want("roleArn", "(arn of web)")
}

func TestAReleaseAndAHubWorkOnExistingClusters(t *testing.T) {
	address := argocd.Address{Account: keelsontest.Account, Region: keelsontest.Region, Cluster: "tools"}
	p := keelsontest.Run(t, func(ctx *pulumi.Context) error {
		tools, toolsErr := cluster.Existing(ctx, "tools", "tools", keelsontest.Region)
		web, webErr := cluster.Existing(ctx, "web", "web", keelsontest.Region)
		if err := errors.Join(toolsErr, webErr); err != nil {
			return err
		}
		chart, err := helm.New(ctx, "argo-cd", helm.Args{
			Name: "argo-cd", Namespace: "argocd", Chart: addon.Chart{Repo: "https://charts.example.com", Name: "argo-cd", Version: "1.0.0"},
			Values: pulumi.String("{}"), Provider: tools.Provider, Kubeconfig: tools.Kubeconfig,
		})
		if err != nil {
			return err
		}
		release, err := chart.Install(ctx)
		if err != nil {
			return err
		}
		hub, err := argocd.NewHub(ctx, "hub", argocd.HubArgs{Address: address, Cluster: tools, Release: release})
		if err != nil {
			return err
		}
		return errorOf(argocd.Register(ctx, "web", argocd.RegistrationArgs{Hub: hub, Cluster: web, Stack: "own", Key: "web"}))
	}, nil)
	p.WantOrder(p.Find("Release", "release"), p.Find("Secret", "web"))
	p.Find("aws:iam/role:Role", "web").Want("assumeRolePolicy.Statement.0.Condition.ArnEquals.aws:PrincipalArn.0", "arn:aws:iam::111111111111:role/"+address.RoleName())
}

func TestComponentsRefuseBadArgumentsBeforeTheyDeclareAnything(t *testing.T) {
	p := keelsontest.Run(t, func(ctx *pulumi.Context) error {
		_, _, joinErr := argocd.Join(ctx, "x", argocd.JoinArgs{Address: argocd.Address{Account: "1"}})
		for _, tt := range []struct {
			err  error
			want string
		}{
			{errorOf(network.New(ctx, "x", network.Args{})), "network x has bad arguments|Prefix is required|Region is required|CIDR is required|Zones needs"},
			{errorOf(network.New(ctx, "x", network.Args{
				Prefix: "x", Region: "us-east-1", CIDR: netip.MustParsePrefix("10.0.0.0/24"), Zones: []string{"eu-west-1a", "eu-west-1a"}, FlowLogDays: 8,
			})), "Account is required|FlowLogDays is 8|from /16 to /20|no zone of us-east-1|eu-west-1a twice"},
			{errorOf(cluster.New(ctx, "x", cluster.Args{})), "Name is required|Version is required|Network is required|Access.Admins|NodeGroups needs"},
			{errorOf(cluster.New(ctx, "x", cluster.Args{
				Version: "1.35.2", Network: &network.Network{}, NodeGroups: map[string]cluster.NodeGroup{"a": {}}, AddonVersions: map[string]string{"cni": "1"},
				Access: cluster.Access{Admins: []string{admin, "me"}, Viewers: []string{admin}, PublicCIDRs: []string{"203.0.113.7"}},
			})), `"1.35.2" is not|Network.VPCID is required|two zones|"me" is not|admin twice|is no range|[a].OS|[a].DiskGiB|cni is not one of`},
			{errorOf(cluster.Existing(ctx, "x", "", "")), "eksName is required|region is required"},
			{errorOf(dns.New(ctx, "x", dns.Args{Domain: "Example.com.", Parent: &dns.Parent{}})), "without a final dot|Parent.ZoneID is required"},
			{errorOf(helm.New(ctx, "x", helm.Args{Timeout: time.Millisecond})), "Name is required|Chart needs|Provider is required|Kubeconfig is required|Timeout is 1ms"},
			{errorOf(podidentity.New(ctx, "x", podidentity.Args{ClusterARN: "main", ClusterName: pulumi.StringOutput{}})),
				`RoleName is required|"main" is not the ARN|ClusterName is required|Namespace is required|ServiceAccounts needs`},
			{errorOf(argocd.NewHub(ctx, "x", argocd.HubArgs{Release: (*helm.Installed)(nil), Members: map[string]string{"stage": ""}})),
				"Address.Cluster is required|Cluster is required, from|Release is required|Members[stage] is required"},
			{joinErr, `"1" is not an account id|Stack is required`},
			{errorOf(argocd.Register(ctx, "x", argocd.RegistrationArgs{Hub: &argocd.Hub{}})), "Hub is required|Cluster is required|Key is required"},
		} {
			for want := range strings.SplitSeq(tt.want, "|") {
				if tt.err == nil || !strings.Contains(tt.err.Error(), want) {
					t.Errorf("the error lacks %q: %v", want, tt.err)
				}
			}
		}
		return nil
	}, nil)
	for _, component := range []string{"Network", "Cluster", "Existing", "Zone", "Release", "Identity", "Hub", "Membership", "Registration"} {
		p.WantCount(component, 0)
	}
}
