package names

import (
	"regexp"
	"slices"
	"strings"
)

// Endpoint is a service that a VPC endpoint leads to.
type Endpoint struct {
	// Service is its name in EC2, and Region the region in which an endpoint for it can be made.
	Service, Region string
	// Gateway is true if it is reached by routes, and not by network interfaces.
	Gateway bool
}

const usualPrefix = "com.amazonaws."

var (
	// fullName matches the starts of the names that AWS gives its services.
	fullName     = regexp.MustCompile(`^((cn\.)?com\.amazonaws|eu\.amazonaws|(api\.)?aws)\.`)
	regionInName = regexp.MustCompile(`\.([a-z]+(?:-[a-z]+)+-[0-9]+)\.`)

	// globalServices have no region in their names. In the partition aws, some take endpoints in one region only.
	globalServices = map[string]string{"iam": "us-east-1", "route53": "us-east-1", "s3-global.accesspoint": ""}

	// otherPrefixes lists, by partition, the services whose names start differently, as the AWS CDK and AWS's guide to
	// PrivateLink knew them in December 2026. S3 is left out, since China serves it under the usual name too.
	otherPrefixes = map[string]struct {
		prefix   string
		services []string
	}{
		"aws-eusc": {"eu.amazonaws.", strings.Fields("ecr.api ecr.dkr execute-api securityhub")},
		"aws-cn": {"cn.com.amazonaws.", strings.Fields(`account application-autoscaling appmesh-envoy-management athena autoscaling
			awsconnector backup batch cassandra cloudcontrolapi cloudformation codedeploy-commands-secure databrew dms ebs ec2 ecr.api
			ecr.dkr eks elasticache elasticbeanstalk elasticfilesystem elasticfilesystem-fips emr-containers execute-api fsx
			imagebuilder iot.data iotsitewise.api iotsitewise.data kinesis-streams kinesisanalytics-fips kms-fips lambda
			license-manager monitoring polly rds redshift redshift-data sagemaker.api sagemaker.featurestore-runtime
			sagemaker.runtime securityhub servicecatalog sms sqs states sts sync-states synthetics transcribe transcribestreaming
			transfer workspaces xray`)},
	}
)

// EndpointOf returns the service that a short name such as "ecr.api", or a full name, stands for in a VPC's region.
func EndpointOf(region, name string) Endpoint {
	e := Endpoint{Service: fullService(region, name), Region: region}
	if home := globalServices[strings.TrimPrefix(e.Service, usualPrefix)]; home != "" && Partition(region) == "aws" {
		e.Region = home
	}
	if named := regionInName.FindStringSubmatch(e.Service); named != nil && !strings.Contains(e.Service, region) {
		e.Region = named[1]
	}
	// DynamoDB's interface endpoint has no private DNS, so no client would use it without being told.
	e.Gateway = e.Service == usualPrefix+region+".dynamodb"
	return e
}

func fullService(region, name string) string {
	_, global := globalServices[name]
	other := otherPrefixes[Partition(region)]
	switch {
	case strings.Contains(name, region) || fullName.MatchString(name):
		return name
	case global:
		return usualPrefix + name
	case !slices.Contains(other.services, name):
		return usualPrefix + region + "." + name
	case name == "transcribe": // only China lists it
		return other.prefix + region + ".transcribe.cn"
	}
	return other.prefix + region + "." + name
}
