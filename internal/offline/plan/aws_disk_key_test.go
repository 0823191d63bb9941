package plan_test

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

func TestAWSRolesThatCreateDisksUseACustomersKeyOnlyThroughEC2(t *testing.T) {
	p := awsPlanOf(t, "dev", awsKeys{"addons": "{karpenter: {}}"})
	for _, role := range []string{"shop/karpenter/karpenter", "shop/aws-ebs-csi-driver"} {
		t.Run(role, func(t *testing.T) {
			p.t = t
			document, err := policy.Parse(tree.Get[string](p.one("RolePolicy", role).Inputs, "policy"))
			if err != nil {
				t.Fatal(err)
			}
			want := func(allowed bool, actions, via string) {
				for action := range strings.FieldsSeq(actions) {
					request := policy.Request{
						Action: "kms:" + action, Resource: "arn:aws:kms:us-east-1:999999999999:key/disks", Context: map[string]string{"kms:ViaService": via},
					}
					if got := document.Evaluate(request) == policy.Allowed; got != allowed {
						t.Errorf("%s through %q: allowed is %t", action, via, got)
					}
				}
			}
			const forDisks = "CreateGrant Decrypt DescribeKey GenerateDataKeyWithoutPlaintext ReEncryptFrom ReEncryptTo"
			want(true, forDisks, "ec2.us-east-1.amazonaws.com")
			want(false, forDisks, "")
			want(false, forDisks, "secretsmanager.us-east-1.amazonaws.com")
			want(false, "PutKeyPolicy RevokeGrant ScheduleKeyDeletion", "ec2.us-east-1.amazonaws.com")
		})
	}
}
