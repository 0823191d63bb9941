package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/stacks"
)

// fakeAWS is an account that is short of addresses and vCPUs, and whose caller may not read IAM.
const fakeAWS = `#!/bin/sh
node='"InstanceType": "m6i.large", "CpuOptions": {"CoreCount": 1, "ThreadsPerCore": 2}'
case "$*" in
*get-service-quota*L-1194D53C*) echo 'An error occurred (NoSuchResourceException)' >&2; exit 254;;
*get-aws-default-service-quota*) echo '{"Quota": {"Value": 100.0}}';;
*get-service-quota*L-DB2E81BA*) echo '{"Quota": {"Value": 19.0}}';;
*get-service-quota*L-417A185B*) echo '{"Quota": {"Value": 90.0}}';;
*get-service-quota*L-1945791B*) echo '{"Quota": {"Value": 100.0}}';;
*get-service-quota*) echo '{"Quota": {"Value": 5.0}}';;
*describe-addresses*) echo '{"Addresses": [{}, {}, {}, {}, {"ServiceManaged": "nlb"}, {"ServiceManaged": "alb"}, {"ServiceManaged": "alb"}]}';;
*length*) echo 4;;
*describe-nat-gateways*) echo '{"NatGateways": [{"SubnetId": "a", "State": "available"}, {"SubnetId": "a", "State": "deleted"}, {"SubnetId": "b"}, {"SubnetId": "b"}]}';;
*describe-subnets*) echo '{"Subnets": [{"SubnetId": "a", "AvailabilityZone": "us-east-1a"}, {"SubnetId": "b", "AvailabilityZone": "us-east-1b"}]}';;
*describe-instance-types*'["p99.large"]'*) echo '{"InstanceTypes": [{"InstanceType": "p99.large", "VCpuInfo": {"DefaultVCpus": 18}}]}';;
*describe-instances*) echo '{"Reservations": [{"Instances": [{'"$node"'}, {'"$node"', "InstanceLifecycle": "spot"},
	{"InstanceType": "g5.xlarge", "CpuOptions": {"CoreCount": 2, "ThreadsPerCore": 2},
		"Tags": [{"Key": "eks:cluster-name", "Value": "dev-hub"}, {"Key": "eks:nodegroup-name", "Value": "running"}]},
	{'"$node"', "Tags": [{"Key": "eks:cluster-name", "Value": "dev-hub"}, {"Key": "eks:nodegroup-name", "Value": "system"}]}]}]}';;
*) echo 'An error occurred (AccessDenied)' >&2; exit 254;;
esac
`

const stackFile = `config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://example
  keelson:network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}
  keelson:access: {admins: ["arn:aws:iam::111111111111:role/admin"], publicCidrs: [203.0.113.0/24]}
  keelson:gitops: {repo: "https://git.example.com/platform.git"}
  keelson:hub: {cluster: hub}
  keelson:clusters: {hub: {version: "1.35"}}
  keelson:nodeGroups:
    system: {size: 3, spot: false, instanceTypes: [m6i.large, c6i.xlarge]}
    learning: {size: 1, spot: false, instanceTypes: [trn1.2xlarge]}
    running: {size: 1, instanceTypes: [g5.xlarge]}
    idle: {size: 0, instanceTypes: [g5.48xlarge]}
    unheard-of: {size: 1, instanceTypes: [p99.large]}
    many: {size: 20, instanceTypes: [inf2.xlarge]}
`

func TestQuotasCompareWhatIsLackingWithTheRoomLeft(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for name, content := range map[string]string{"aws": fakeAWS, "Pulumi.dev.yaml": stackFile, "Pulumi.yaml": "name: keelson\nruntime: go\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	stack, err := stacks.New().Load(dir, "dev")
	if err != nil || stack.Err() != nil {
		t.Fatal(err, stack.Err())
	}
	probes, err := Quotas(stack, []statestore.Resource{{Type: "aws:ec2/vpc:Vpc", URN: "urn:pulumi:dev::keelson::aws:ec2/vpc:Vpc::network"}})
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for _, c := range Run(t.Context(), probes) {
		found[strings.TrimPrefix(c.Name, "quota of ")] = string(c.Status) + ": " + c.Detail + "; " + c.Fix
	}
	for name, want := range map[string]string{
		"VPCs":                     "ok: the stack needs no more",
		"internet gateways":        "ok: the stack needs 1 more, and 4 of 5",
		"Elastic IPs":              "failed: the stack needs 1 more, and 5 of 5 are in use; free some, or run `aws service-quotas request-service-quota-increase --region us-east-1 --service-code ec2 --quota-code L-0263D0A3 --desired-value 6`",
		"EKS clusters":             "ok: the stack needs 1 more, and 4 of 100",
		"NAT gateways in a zone":   "ok: the stack needs 1 more, and 1 of 5",
		"IAM roles":                "unknown: ",
		"standard on-demand vCPUs": "failed: the stack needs 10 more, and 4 of 5",
		"G and VT on-demand vCPUs": "warning: the stack needs 0 more, and 4 of 19 are in use, but an upgrade starts up to 16 more; before an upgrade, free some, or run `aws service-quotas request-service-quota-increase --region us-east-1 --service-code ec2 --quota-code L-DB2E81BA --desired-value 20`",
		"P on-demand vCPUs":        "ok: the stack needs 18 more, and 0 of 90",
		"Inf on-demand vCPUs":      "warning: the stack needs 80 more, and 0 of 100 are in use, but an upgrade starts up to 28 more",
		"trn on-demand vCPUs":      "unknown: ",
	} {
		if !strings.HasPrefix(found[name], want) {
			t.Errorf("%s: %q, want %q", name, found[name], want)
		}
	}
}
