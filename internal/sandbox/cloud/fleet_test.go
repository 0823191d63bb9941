package cloud

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// tryKarpentersCalls runs on the moto of TestWithRealMoto.
func tryKarpentersCalls(t *testing.T, admin client) {
	admin.w.t = t
	call := func(service, action string, args ...string) response {
		return admin.send(service, "POST /", "Action="+action+"&"+strings.Join(args, "&"))
	}
	callJSON := func(service, target, body string) response {
		return admin.send(service, "POST /", body, func(r *http.Request) {
			r.Header.Set("X-Amz-Target", target)
			r.Header.Set("Content-Type", "application/x-amz-json-1.0")
		})
	}
	parameter := func(name string) response { return callJSON("ssm", "AmazonSSM.GetParameter", `{"Name":"`+name+`"}`) }
	image := parameter("/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/recommended/image_id").text("Parameter.Value")
	arm := parameter("/aws/service/bottlerocket/aws-k8s-1.35/arm64/latest/image_id").text("Parameter.Value")
	parameter("/team/image_id").refused("ParameterNotFound")
	call("ec2", "DescribeImages", "Filter.1.Name=image-id", "Filter.1.Value.1="+image).ok(image, ">x86_64<").lacks(arm)
	call("ec2", "DescribeImages", "Filter.1.Name=state", "Filter.1.Value.1=available", "Filter.2.Name=image-id", "Filter.2.Value.1="+arm).ok(">arm64<")

	spot := func(size string) string {
		return call("ec2", "DescribeSpotPriceHistory", "InstanceType.1=m5."+size).element("spotPrice")
	}
	if small, large := spot("large"), spot("2xlarge"); small >= large {
		t.Errorf("a small instance costs %s, and a large one %s", small, large)
	}
	callJSON("pricing", "AWSPriceListService.GetProducts", "{}").ok("m5.large")

	call("ec2", "DescribeInstanceTypes", "DryRun=true").refused("DryRunOperation")
	call("ec2", "CreatePlacementGroup", "GroupName=close", "Strategy=cluster", "DryRun=true").refused("DryRunOperation")
	placement := call("ec2", "CreatePlacementGroup", "GroupName=close", "Strategy=cluster").element("groupId")
	call("ec2", "DescribePlacementGroups", "GroupId.1="+placement).ok(">close<")

	call("iam", "CreateInstanceProfile", "InstanceProfileName=ours").ok()
	call("iam", "CreateInstanceProfile", "InstanceProfileName=theirs", "Path=/karpenter/a/").ok()
	call("iam", "ListInstanceProfiles", "PathPrefix=/karpenter/").ok("theirs").lacks("ours")
	call("iam", "ListInstanceProfiles").ok("theirs", "ours")

	vpc := "VpcId=" + call("ec2", "CreateVpc", "CidrBlock=10.0.0.0/16").element("vpcId")
	subnet := call("ec2", "CreateSubnet", vpc, "CidrBlock=10.0.0.0/24").element("subnetId")
	group := call("ec2", "CreateSecurityGroup", vpc, "GroupName=nodes", "GroupDescription=a").element("groupId")
	call("ec2", "CreateLaunchTemplate", "LaunchTemplateName=fleet", "LaunchTemplateData.IamInstanceProfile.Name=ours", "LaunchTemplateData.ImageId="+image,
		"LaunchTemplateData.NetworkInterface.1.DeviceIndex=0", "LaunchTemplateData.NetworkInterface.1.SecurityGroupId.1="+group).ok()
	fleet := func(template, more string) response {
		const config = "LaunchTemplateConfigs.1."
		return call("ec2", "CreateFleet", "Type=instant", more,
			"TargetCapacitySpecification.TotalTargetCapacity=2", "TargetCapacitySpecification.DefaultTargetCapacityType=spot",
			config+"LaunchTemplateSpecification.LaunchTemplateName="+template, config+"LaunchTemplateSpecification.Version=$Latest",
			config+"Overrides.1.InstanceType=m5.4xlarge", config+"Overrides.1.SubnetId="+subnet,
			config+"Overrides.2.InstanceType=m5.large", config+"Overrides.2.SubnetId="+subnet,
			"TagSpecification.1.ResourceType=instance", "TagSpecification.1.Tag.1.Key=pool", "TagSpecification.1.Tag.1.Value=batch")
	}
	fleet("fleet", "DryRun=true").refused("DryRunOperation")
	fleet("missing", "").refused("InvalidLaunchTemplateName.NotFoundException")
	ids := regexp.MustCompile(`\bi-[0-9a-f]+`).FindAllString(fleet("fleet", "").ok("<instanceType>m5.large<").body, -1)
	if len(ids) != 2 {
		t.Errorf("a fleet of two has the instances %q", ids)
	}
	for _, id := range ids {
		call("ec2", "DescribeInstances", "InstanceId.1="+id).ok(">running<", "instance-profile/ours", subnet, group, image, ">batch<", ">spot<")
		call("ec2", "TerminateInstances", "InstanceId.1="+id).ok()
	}
	call("ec2", "DescribeNetworkInterfaces").lacks(subnet)

	queue := `{"QueueUrl":"` + callJSON("sqs", "AmazonSQS.CreateQueue", `{"QueueName":"events"}`).text("QueueUrl") + `",`
	var waiting sync.WaitGroup
	defer waiting.Wait()
	waiting.Go(func() {
		callJSON("sqs", "AmazonSQS.ReceiveMessage", queue+`"WaitTimeSeconds":20}`).ok("sent meanwhile")
	})
	time.Sleep(200 * time.Millisecond) // If the wait has not begun by then, the test passes without showing anything.
	callJSON("sqs", "AmazonSQS.SendMessage", queue+`"MessageBody":"sent meanwhile"}`).ok()
}
