package bootstrap

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/base/policy"
)

// S3 calls KMS in the caller's name: GenerateDataKey for a write, and Decrypt for a read. It gives the object's ARN as
// the encryption context, or with a Bucket Key the bucket's.
func TestTheRolesUseATeamsKeyOnlyThroughS3AndForTheStatesBucket(t *testing.T) {
	req := validRequest()
	req.Backend = "s3://example-state/team?region=eu-north-1"
	s := scopeOf(t, req)
	const (
		bucket, viaS3 = "arn:aws:s3:::example-state", "s3.eu-north-1.amazonaws.com"
		checkpoint    = bucket + "/team/.pulumi/stacks/keelson/dev.json"
		key, foreign  = "arn:aws:kms:eu-north-1:" + testAccount + ":key/state", "arn:aws:kms:eu-north-1:999999999999:key/state"
	)
	for _, c := range []struct {
		action, key, via, context string
		preview, deploy           bool
	}{
		{"kms:Decrypt", key, viaS3, checkpoint, true, true},
		{"kms:Decrypt", key, viaS3, bucket, true, true},
		{"kms:Decrypt", foreign, viaS3, checkpoint, true, true},
		{"kms:GenerateDataKey", key, viaS3, checkpoint, false, true},
		{"kms:GenerateDataKey", key, viaS3, bucket, false, true},
		{"kms:Decrypt", key, "", checkpoint, false, false},
		{"kms:Decrypt", key, "secretsmanager.eu-north-1.amazonaws.com", checkpoint, false, false},
		{"kms:Decrypt", key, viaS3, "arn:aws:s3:::invoices/2026.csv", false, false},
		{"kms:Decrypt", key, viaS3, bucket + "-of-prod", false, false},
		{"kms:Encrypt", key, viaS3, checkpoint, false, false},
	} {
		request := policy.Request{Action: c.action, Resource: c.key, Context: map[string]string{"kms:EncryptionContext:aws:s3:arn": c.context}}
		if c.via != "" {
			request.Context["kms:ViaService"] = c.via
		}
		if preview, deploy := allows(t, s.previewPolicy(), request), allows(t, s.deployPolicy(), request); preview != c.preview || deploy != c.deploy {
			t.Errorf("%+v: preview %t and deploy %t", c, preview, deploy)
		}
	}
}
