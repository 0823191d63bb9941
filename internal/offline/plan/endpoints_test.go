package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/names"
)

func planEndpoints(t *testing.T, region, endpoints string) awsPlan {
	return awsPlanOf(t, "dev", awsKeys{
		"region":  region,
		"network": fmt.Sprintf("{cidr: 10.10.0.0/16, zones: [%[1]sa, %[1]sb], endpoints: [%s]}", region, endpoints),
		"access":  `{admins: ["arn:` + names.Partition(region) + `:iam::111111111111:role/admin"], privateFrom: [10.99.0.0/24]}`,
	})
}

func TestEndpointsAreNamedAsWrittenAndReachTheirPartitionsService(t *testing.T) {
	p := planEndpoints(t, "cn-north-1", "sts, logs, s3, dynamodb")
	for name, want := range map[string]string{
		"s3":                "Gateway com.amazonaws.cn-north-1.s3",
		"endpoint/s3":       "Interface com.amazonaws.cn-north-1.s3",
		"endpoint/sts":      "Interface cn.com.amazonaws.cn-north-1.sts",
		"endpoint/logs":     "Interface com.amazonaws.cn-north-1.logs",
		"endpoint/dynamodb": "Gateway com.amazonaws.cn-north-1.dynamodb",
	} {
		inputs := p.one("VpcEndpoint", "network/"+name).Inputs
		if got := fmt.Sprint(inputs["vpcEndpointType"], " ", inputs["serviceName"]); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAGatewayEndpointHasRoutesAndNoSecurityGroup(t *testing.T) {
	p := planEndpoints(t, "eu-west-1", "dynamodb")
	inputs := p.one("VpcEndpoint", "network/endpoint/dynamodb").Inputs
	if tables, _ := inputs["routeTableIds"].([]any); len(tables) != 2 || inputs["subnetIds"] != nil || inputs["privateDnsEnabled"] != nil {
		t.Errorf("got %v", inputs)
	}
	for _, group := range slices.Concat(p.all("SecurityGroup"), p.all("SecurityGroupRule")) {
		if group.Name == "network/endpoints" {
			t.Errorf("nothing uses the %s", group.Type)
		}
	}
}
