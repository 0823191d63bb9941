package cloud

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// withRealMoto starts the sandbox's moto, and returns an admin of a Cloud in front of it.
func withRealMoto(t *testing.T) client {
	if testing.Short() {
		t.Skip("needs moto")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	check(t, err)
	cmd := exec.CommandContext(t.Context(), tools.Path("moto_server"), "--host", "127.0.0.1", "--port", "0")
	cmd.Env = append(MotoEnv(), "AWS_EC2_METADATA_DISABLED=true", "HOME="+t.TempDir())
	log, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	var address string
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()

	w := &world{t: t}
	w.Cloud, err = New(address, &fakePlanes{})
	check(t, err)
	front := httptest.NewServer(w.Cloud)
	t.Cleanup(front.Close)
	w.url = front.URL
	return w.login(roleARN(home, "admin"))
}

func (r response) element(name string) string {
	_, rest, _ := strings.Cut(r.ok("<"+name+">").body, "<"+name+">")
	text, _, _ := strings.Cut(rest, "<")
	return text
}

func (r response) lacks(text string) {
	r.t.Helper()
	if strings.Contains(r.ok().body, text) {
		r.t.Errorf("%q is in %s", text, r.body)
	}
}

func TestWithRealMoto(t *testing.T) {
	admin := withRealMoto(t)
	type caller = func(service, action string, args ...string) response
	run := func(name string, test func(caller)) {
		t.Run(name, func(t *testing.T) {
			admin.w.t = t
			test(func(service, action string, args ...string) response {
				return admin.send(service, "POST /", "Action="+action+"&"+strings.Join(args, "&"))
			})
		})
	}

	run("a role's managed policies are enforced", func(call caller) {
		trust := url.QueryEscape(`{"Version":"2012-10-17","Statement":[` + trustAWS("arn:aws:iam::"+home+":root", "sts:AssumeRole") + `]}`)
		role := call("iam", "CreateRole", "RoleName=node", "AssumeRolePolicyDocument="+trust).element("Arn")
		for _, name := range []string{
			"AmazonEKSClusterPolicy", "AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy",
			"service-role/AmazonEBSCSIDriverPolicy", "AmazonSSMManagedInstanceCore",
		} {
			call("iam", "AttachRolePolicy", "RoleName=node", "PolicyArn=arn:aws:iam::aws:policy/"+name).ok()
		}
		node := admin.as(role)
		node.eks("GET /clusters/hub", "").refused("ResourceNotFoundException")
		node.eks("DELETE /clusters/hub", "").refused("AccessDeniedException")
	})

	run("a launch template's own tags are current, and not in its data", func(call caller) {
		id := call("ec2", "CreateLaunchTemplate", "LaunchTemplateName=nodes", "LaunchTemplateData.InstanceType=m5.large",
			"TagSpecification.1.ResourceType=launch-template", "TagSpecification.1.Tag.1.Key=k", "TagSpecification.1.Tag.1.Value=old",
		).element("launchTemplateId")
		call("ec2", "DescribeLaunchTemplateVersions", "LaunchTemplateId="+id).ok("m5.large").lacks("launch-template")
		call("ec2", "CreateTags", "ResourceId.1="+id, "Tag.1.Key=k", "Tag.1.Value=new").ok()
		call("ec2", "DescribeLaunchTemplates").ok("<value>new<").lacks("<value>old<")
	})

	run("a rule that refers to a group keeps its description", func(call caller) {
		group := call("ec2", "CreateSecurityGroup", "GroupName=a", "GroupDescription=a").element("groupId")
		rule := call("ec2", "AuthorizeSecurityGroupIngress", "GroupId="+group, "IpPermissions.1.IpProtocol=-1",
			"IpPermissions.1.Groups.1.GroupId="+group, "IpPermissions.1.Groups.1.Description=from-hub").element("securityGroupRuleId")
		call("ec2", "DescribeSecurityGroupRules", "SecurityGroupRuleId.1="+rule).ok("<description>from-hub<")
	})

	run("a gateway endpoint's routes follow its route tables", func(call caller) {
		vpc := "VpcId=" + call("ec2", "CreateVpc", "CidrBlock=10.0.0.0/16").element("vpcId")
		first, second := call("ec2", "CreateRouteTable", vpc).element("routeTableId"), call("ec2", "CreateRouteTable", vpc).element("routeTableId")
		id := call("ec2", "CreateVpcEndpoint", vpc, "VpcEndpointType=Gateway", "ServiceName=com.amazonaws.us-east-1.s3",
			"RouteTableId.1="+first).element("vpcEndpointId")
		call("ec2", "ModifyVpcEndpoint", "VpcEndpointId="+id, "AddRouteTableId.1="+second, "RemoveRouteTableId.1="+first).ok()
		call("ec2", "DescribeRouteTables", "RouteTableId.1="+first).lacks(id)
		call("ec2", "DescribeRouteTables", "RouteTableId.1="+second).ok(id)
		call("ec2", "DeleteVpcEndpoints", "VpcEndpointId.1="+id).ok()
	})

	run("a transit gateway's attachment is described as deleted once it is", func(call caller) {
		vpc := "VpcId=" + call("ec2", "CreateVpc", "CidrBlock=10.0.0.0/16").element("vpcId")
		subnet := call("ec2", "CreateSubnet", vpc, "CidrBlock=10.0.0.0/24").element("subnetId")
		id := call("ec2", "CreateTransitGatewayVpcAttachment", vpc, "TransitGatewayId=tgw-0123456789abcdef0", "SubnetIds.1="+subnet).
			element("transitGatewayAttachmentId")
		call("ec2", "DescribeTransitGatewayVpcAttachments", "TransitGatewayAttachmentIds.1="+id).ok("<state>available<", "tgw-0123456789abcdef0")
		call("ec2", "DeleteTransitGatewayVpcAttachment", "TransitGatewayAttachmentId="+id).ok()
		call("ec2", "DescribeTransitGatewayVpcAttachments", "TransitGatewayAttachmentIds.1="+id).ok("<state>deleted<", "<options")
	})

	t.Run("what Karpenter calls is there", func(t *testing.T) { tryKarpentersCalls(t, admin) })
	t.Run("policies, boundaries and resources decide a call", func(t *testing.T) { tryPoliciesAndBoundaries(t, admin) })

	zone := func(owner client, name, config string, edits ...func(*http.Request)) response {
		return owner.send("route53", "POST /2013-04-01/hostedzone", `<CreateHostedZoneRequest xmlns="https://route53.amazonaws.com/doc/2013-04-01/">`+
			`<Name>`+name+`</Name><CallerReference>`+name+`</CallerReference>`+config+`</CreateHostedZoneRequest>`, edits...)
	}
	run("Route53 leaves only the provider no change to wait for", func(caller) {
		asProvider := func(r *http.Request) { r.Header.Set("User-Agent", "APN/1.0 HashiCorp/1.0") }
		zone(admin, "example.com", "", asProvider).ok("<HostedZone>").lacks("ChangeInfo")
		zone(admin, "example.org", "").ok("<ChangeInfo>")
	})

	run("DNS sees the public zones of every account", func(caller) {
		zone(admin, "example.net", "").ok()
		zone(admin.w.login(roleARN(abroad, "admin")), "dev.example.net", "").ok()
		zone(admin, "a.dev.example.net", "<HostedZoneConfig><Comment>c</Comment><PrivateZone>true</PrivateZone></HostedZoneConfig>"+
			"<VPC><VPCRegion>us-east-1</VPCRegion><VPCId>vpc-1</VPCId></VPC>").ok()
		zones, err := admin.w.DNS()(admin.w.t.Context(), "www.a.dev.example.net.")
		if len(zones) != 2 || len(zones["example.net."]) != 2 || len(zones["dev.example.net."][0].Values) != 4 {
			admin.w.t.Errorf("got %v, %v, want the two public zones with their name servers", zones, err)
		}
	})
}
