package cli

import (
	"context"
	"errors"

	"github.com/keelson-platform/keelson/internal/offline/chartcheck"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) renderCharts(ctx context.Context, stack *stacks.Stack) (chartcheck.Result, error) {
	return chartcheck.Check(ctx, stack, a.program.Addons, a.options.Charts)
}

// refuseBrokenCharts prints the warnings of the charts that are at hand, and returns their errors.
func (a *app) refuseBrokenCharts(ctx context.Context, stack *stacks.Stack) error {
	rendered, err := a.renderCharts(ctx, stack)
	for _, problem := range rendered.Problems {
		if problem.Warning {
			a.say("%s", problem)
		} else {
			err = errors.Join(err, errors.New(problem.String()))
		}
	}
	return err
}
