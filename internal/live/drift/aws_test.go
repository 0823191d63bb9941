package drift

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/live/engine"
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestOnlyWhatChangedAndWouldBeUpdatedIsDrift(t *testing.T) {
	secret := `{"` + resource.SigKey + `": "` + resource.SecretSig + `", "ciphertext": "[secret]"}`
	reading := engine.Reading{
		Differs: []string{"always", "empty", "password.inner", "tags.team", "tagsAll.team", "vpcConfig.cidrs[0]", "vpcConfig.cidrs[1]"},
		Before:  decode[object](t, `{"always": 1, "platformVersion": "eks.1", "vpcConfig": {"cidrs": ["a"]}, "password": `+secret+`}`),
		Now: decode[object](t, `{"always": 1, "empty": [], "platformVersion": "eks.2", "vpcConfig": {"cidrs": ["b", "a"]},
			"tags": {"team": "x"}, "tagsAll": {"team": "x"}, "password": `+secret+`}`),
	}
	want := []string{"password.inner (hidden) (hidden)", `tags.team nothing "x"`, `vpcConfig.cidrs ["a"] ["b","a"]`}
	if got := lines(changedOutputs(reading)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The state of the first release does not say that these are to be ignored, and EKS has not always described them.
func TestAutoModeThatIsNewlyDescribedAsOffIsNoDrift(t *testing.T) {
	reading := engine.Reading{
		Differs: []string{"computeConfig", "storageConfig.blockStorage.enabled"},
		Now:     decode[object](t, `{"computeConfig": {"enabled": false, "nodePools": [], "nodeRoleArn": ""}, "storageConfig": {"blockStorage": {"enabled": false}}}`),
	}
	if got := changedOutputs(reading); len(got) > 0 {
		t.Errorf("got %q", lines(got))
	}
}

func TestDeclaredRulesAreSpeltAsEC2SpellsThem(t *testing.T) {
	for state, want := range map[string][]rule{
		`{"type": "aws:ec2/securityGroupRule:SecurityGroupRule", "outputs": {"securityGroupId": "sg-1", "type": "egress", "protocol": "-1",
			"fromPort": 0, "toPort": 0, "cidrBlocks": ["10.0.0.1/8"], "self": true}}`: {
			newRule("sg-1", true, "-1", -1, -1, "10.0.0.0/8"), newRule("sg-1", true, "-1", -1, -1, "sg-1"),
		},
		`{"type": "aws:ec2/securityGroup:SecurityGroup", "id": "sg-1", "inputs": {"ingress": [{"protocol": "6", "fromPort": 1, "toPort": 2,
			"securityGroups": ["222222222222/sg-2"]}]}, "outputs": {"egress": [{"protocol": "-1", "cidrBlocks": ["0.0.0.0/0"]}]}}`: {
			newRule("sg-1", false, "tcp", 1, 2, "sg-2"),
		},
		`{"type": "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule", "outputs": {"securityGroupId": "sg-1", "ipProtocol": "udp",
			"fromPort": 53, "toPort": 53, "prefixListId": "pl-1"}}`: {newRule("sg-1", false, "udp", 53, 53, "pl-1")},
	} {
		if got := declaredRules(decode[engine.Resource](t, state)); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
