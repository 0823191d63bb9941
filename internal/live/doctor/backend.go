package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/keelson-platform/keelson/internal/live/bootstrap"
	"github.com/keelson-platform/keelson/internal/live/session"
	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/stacks"
)

// backendChecks also returns the state's resources, and whether they are known.
func backendChecks(ctx context.Context, stack *stacks.Stack, b *session.Backend) (checks []Check, state []statestore.Resource, known bool) {
	runBootstrap, runState := "run `keelson bootstrap "+stack.Name+"`", "see `keelson state "+stack.Name+"`"
	unknown := func(name string, err error) {
		checks = append(checks, Check{Name: name, Status: Unknown, Detail: err.Error(), Fix: "use an administrator's credentials"})
	}
	findings, err := bootstrap.Inspect(ctx, b.AWS, session.BootstrapRequest(stack))
	if err != nil {
		unknown("bucket and key", err)
	}
	for _, f := range findings {
		switch {
		case f.Err == nil:
			checks = append(checks, Judge(f.Kind, f.Name, nil, ""))
		case errors.Is(f.Err, bootstrap.ErrDiffers):
			checks = append(checks, Judge(f.Kind, "", fmt.Errorf("%s: %w", f.Name, bootstrap.ErrDiffers), runBootstrap))
		default:
			unknown(f.Kind, f.Err)
		}
	}
	if slices.ContainsFunc(findings, func(f bootstrap.Finding) bool { return f.Kind == "bucket" && errors.Is(f.Err, bootstrap.ErrDiffers) }) {
		return append(checks, Skip("lock and checkpoint", "there is no bucket yet")), nil, true
	}

	locks, err := b.Locks(ctx)
	if err != nil {
		unknown("lock", err)
	} else {
		checks = append(checks, Judge("lock", "not held", b.Locked(locks), runState))
	}
	present, err := b.Current(ctx)
	switch {
	case err != nil:
		unknown("checkpoint", err)
		return checks, nil, false
	case present == nil:
		return append(checks, Judge("checkpoint", "", b.Missing(ctx), runState)), nil, true
	case present.Damage != "":
		return append(checks, Judge("checkpoint", "", b.Damaged(present), runState)), nil, false
	}
	checkpoint := Judge("checkpoint", present.Summary().Content(), nil, "")
	if len(present.Pending) > 0 && len(locks) == 0 {
		checkpoint.Status, checkpoint.Fix = Warning, runState
		if b.Guard(present).Unsettled() != nil {
			checkpoint.Status = Failed
		}
	}
	secrets := Judge("secrets provider", cmp.Or(present.SecretsProvider, "the state has none yet"),
		b.CheckSecretsProvider(present), "correct the stack file")
	return append(checks, checkpoint, secrets), present.Resources, true
}
