package engine

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

func TestAStopHidesNoOtherFailure(t *testing.T) {
	stop := "an unhandled error occurred: " + rollout.ErrStopped.Error()
	for want, all := range map[bool][][]string{
		true:  {{stop}, {stop, "update failed"}},
		false: {nil, {"update failed"}, {stop, "new/system: no capacity"}, {stop, "new/web/release: update failed"}},
	} {
		for _, errors := range all {
			if got := (Findings{Errors: errors}).onlyStopped(); got != want {
				t.Errorf("%q: got %t", errors, got)
			}
		}
	}
}
