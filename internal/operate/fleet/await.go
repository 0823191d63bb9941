package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/poll"
)

// PollInterval is the pause between two looks at a fleet. Each look lists all of its Applications, on a hub that is busy just then.
func PollInterval(clusters int) time.Duration {
	return max(2*time.Second, time.Duration(clusters)*100*time.Millisecond)
}

// AwaitAddons helps the fleet's add-ons along until all are settled. If ctx ends first, the error names the others.
func (f Fleet) AwaitAddons(ctx context.Context) error {
	nudger := f.NewNudger()
	var reasons []string
	err := poll.Until(ctx, PollInterval(len(f.Clusters)), func() (bool, error) {
		_ = nudger.Nudge(ctx) // what it cannot help with shows in the rows
		pending := slices.DeleteFunc(f.Status(ctx), Row.Settled)
		if ctx.Err() == nil {
			reasons = nil
			for _, r := range pending {
				reasons = append(reasons, r.String())
			}
		}
		return len(pending) == 0, nil
	})
	if err != nil && len(reasons) > 0 {
		return errors.New(strings.Join(reasons, "; "))
	}
	return err
}
