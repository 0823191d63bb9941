package names

import "testing"

func TestEndpointsGetTheNamesOfTheirPartition(t *testing.T) {
	for _, tt := range []struct{ region, name, want string }{
		{"eu-west-1", "ecr.api", "com.amazonaws.eu-west-1.ecr.api"},
		{"us-gov-west-1", "ecr.api", "com.amazonaws.us-gov-west-1.ecr.api"},
		{"cn-north-1", "ecr.api", "cn.com.amazonaws.cn-north-1.ecr.api"},
		{"cn-north-1", "secretsmanager", "com.amazonaws.cn-north-1.secretsmanager"},
		{"cn-north-1", "transcribe", "cn.com.amazonaws.cn-north-1.transcribe.cn"},
		{"eusc-de-east-1", "ecr.dkr", "eu.amazonaws.eusc-de-east-1.ecr.dkr"},
		{"eusc-de-east-1", "sts", "com.amazonaws.eusc-de-east-1.sts"},
		{"us-east-1", "iam", "com.amazonaws.iam"},
		{"cn-north-1", "iam", "com.amazonaws.iam"},
		{"eu-west-1", "s3-global.accesspoint", "com.amazonaws.s3-global.accesspoint"},
	} {
		want := Endpoint{Service: tt.want, Region: tt.region}
		if short, full := EndpointOf(tt.region, tt.name), EndpointOf(tt.region, tt.want); short != want || full != want {
			t.Errorf("%s in %s: got %+v, and by its full name %+v", tt.name, tt.region, short, full)
		}
	}
}

func TestAFullNameIsKept(t *testing.T) {
	for _, name := range []string{"aws.api.global.codecatalyst", "com.amazonaws.vpce.eu-west-1.vpce-svc-0123", "io.example.eu-west-1.api"} {
		if got := EndpointOf("eu-west-1", name); got != (Endpoint{Service: name, Region: "eu-west-1"}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
