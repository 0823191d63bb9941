package stacks

import "testing"

func TestEndpointsThatEC2WouldRefuseAreRefused(t *testing.T) {
	endpoints := func(list string) string {
		return "network: {cidr: 10.10.0.0/16, zones: [eu-west-1a, eu-west-1b], endpoints: [" + list + "]}"
	}
	checkEach(t, inRegion("eu-west-1"), [][2]string{
		{endpoints("s3, dynamodb, s3-global.accesspoint, aws.sagemaker.eu-west-1.studio"), ""},
		{endpoints("sts, sts"), "network.endpoints[1]: …twice"},
		{endpoints("sts, com.amazonaws.eu-west-1.sts"), "network.endpoints[1]: …same service as sts"},
		{endpoints("com.amazonaws.us-west-2.sts"), "network.endpoints[0]: …in us-west-2"},
		{endpoints("iam"), "network.endpoints[0]: …in us-east-1"},
	})
}
