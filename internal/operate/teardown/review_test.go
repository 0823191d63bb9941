package teardown

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/urns"
)

func TestAProtectedResourceBlocksEvenIfItIsRetained(t *testing.T) {
	bucket := inState("", "aws:s3/bucket:Bucket", "archive", nil)
	bucket.Protect, bucket.RetainOnDelete = true, true
	losses, err := Read("dev", "us-east-1", "hub", "", []apitype.ResourceV3{bucket}).Review(t.Context())
	if len(losses) > 0 || err == nil || !strings.Contains(err.Error(), "protected: Bucket archive") {
		t.Errorf("got %q, %v", losses, err)
	}
}

func TestWhatWouldFailAfterTheClearingBlocksBeforeIt(t *testing.T) {
	database := func(protected bool, deleteHook string) apitype.ResourceV3 {
		r := inState("", "aws:rds/instance:Instance", "orders", map[string]any{"deletionProtection": protected})
		r.ResourceHooks = map[resource.HookType][]string{resource.BeforeDelete: {deleteHook}, resource.BeforeUpdate: {"another"}}
		return r
	}
	for want, r := range map[string]apitype.ResourceV3{
		"":                                     database(false, urns.ClearHook),
		"deletion protection: Instance orders": database(true, urns.ClearHook),
		"program can run: Instance orders":     database(false, "take a snapshot"),
	} {
		_, err := Read("dev", "us-east-1", "hub", "", []apitype.ResourceV3{r}).Review(t.Context())
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
