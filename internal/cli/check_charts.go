package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/keelson-platform/keelson/internal/base/memo"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/offline/chartcheck"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
	"github.com/keelson-platform/keelson/stacks"
)

// openRenderCache returns nil if the cache is switched off, or has no folder.
func openRenderCache() *memo.Cache {
	switch dir := os.Getenv(options.RenderCacheVariable); dir {
	case "off":
		return nil
	case "":
		cache, err := toolchain.CacheDir()
		if err != nil {
			return nil
		}
		return memo.Open(filepath.Join(cache, "renderings"))
	default:
		return memo.Open(dir)
	}
}

func (a *app) renderCharts(ctx context.Context, stack *stacks.Stack) (chartcheck.Result, error) {
	return chartcheck.Check(ctx, stack, a.program.Addons, a.options.Charts, a.options.RenderCache)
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
