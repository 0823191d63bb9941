package engine

import (
	"context"
	"io"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// Change is what an update would do to one resource.
type Change struct {
	// Op is create, update, replace or delete.
	Op  string `json:"op"`
	URN string `json:"urn"`
}

// Preview prints what an update would do, and returns it.
func (s *Stack) Preview(ctx context.Context, out io.Writer, o Options) ([]Change, error) {
	stream, collected := make(chan events.EngineEvent), make(chan []Change, 1)
	go func() {
		changes := []Change{}
		for event := range stream {
			// A provider's settings change nothing by themselves, and differ for a caller who may only preview.
			if event.ResourcePreEvent == nil || strings.HasPrefix(event.ResourcePreEvent.Metadata.Type, "pulumi:providers:") {
				continue
			}
			switch step := event.ResourcePreEvent.Metadata; step.Op { //nolint:exhaustive // the rest change nothing, or are halves of a replacement
			case apitype.OpCreate, apitype.OpUpdate, apitype.OpReplace, apitype.OpDelete:
				changes = append(changes, Change{string(step.Op), step.URN})
			}
		}
		collected <- changes
	}()
	opts := []optpreview.Option{optpreview.ProgressStreams(out), optpreview.EventStreams(stream), optpreview.SuppressProgress(), optpreview.SuppressOutputs()}
	if o.Diff {
		opts = append(opts, optpreview.Diff())
	}
	if o.Refresh {
		opts = append(opts, optpreview.Refresh())
	}
	var problems strings.Builder
	if _, err := s.inline.Preview(ctx, append(opts, optpreview.ErrorProgressStreams(&problems))...); err != nil {
		return nil, failure("preview", problems.String())
	}
	return <-collected, nil
}
