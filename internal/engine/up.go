package engine

import (
	"context"
	"io"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
)

// Options apply to previews and updates.
type Options struct {
	// Diff shows a preview field by field.
	Diff bool
	// Refresh reads every resource first, so that what was changed or deleted by hand is put back.
	Refresh bool
}

// Up updates the stack.
func (s *Stack) Up(ctx context.Context, progress io.Writer, o Options) error {
	var problems strings.Builder
	opts := []optup.Option{optup.ProgressStreams(progress), optup.ErrorProgressStreams(&problems), optup.SuppressProgress(), optup.SuppressOutputs()}
	if o.Refresh {
		opts = append(opts, optup.Refresh())
	}
	if _, err := s.inline.Up(ctx, opts...); err != nil {
		return failure("update", problems.String())
	}
	return nil
}
