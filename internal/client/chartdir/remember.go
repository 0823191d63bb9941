package chartdir

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/memo"
)

// UseCache makes the chart keep what it works out in a cache, unless that is nil. Call it before the chart is shared.
func (c *Chart) UseCache(cache *memo.Cache) { c.cache = cache }

// UseCache is the same for Summarize, and for the charts that the renderer finds.
func (r *Renderer) UseCache(ctx context.Context, cache *memo.Cache) {
	r.cache, r.helmIdentity = cache, sync.OnceValues(func() (string, error) { return r.helm.Identity(ctx) })
}

// Summarize renders a chart and returns a summary of its objects, which must survive being encoded as JSON. It runs no
// rendering if the cache has a summary of that name, for the same chart, input and helm.
func Summarize[T any](ctx context.Context, r *Renderer, in Rendering, name string, summarize func([]manifest.Document) T) (T, error) {
	work := func() (T, error) {
		documents, err := r.Render(ctx, in)
		return summarize(documents), err
	}
	chart, err := r.Find(in)
	if err != nil || r.cache == nil {
		return work()
	}
	helm, err := r.helmIdentity()
	if err != nil {
		return work()
	}
	return remember(chart, work, name, helm, fmt.Sprintf("%#v", in))
}

// remember answers a question about a chart from the cache, or else does the work. It keeps no failure, which may pass.
func remember[T any](c *Chart, work func() (T, error), question ...string) (answer T, err error) {
	if c.cache == nil || c.content() == "" {
		return work()
	}
	question = append(question, c.content())
	if c.cache.Load(question, &answer) {
		return answer, nil
	}
	// A chart that was edited meanwhile may have given the answer to another question.
	if answer, err = work(); err == nil && c.hashContent() == c.content() {
		c.cache.Store(question, answer)
	}
	return answer, err
}

// hashContent returns "" if the chart cannot be read. It also covers what .helmignore lists, so that nothing depends
// on reading those rules exactly as Helm does.
func (c *Chart) hashContent() string {
	if c.Archived {
		archive, err := os.ReadFile(c.Path)
		if err != nil {
			return ""
		}
		return fmt.Sprintf("%x", sha256.Sum256(archive))
	}
	files, err := readFolderWithout(nil, c.Path, newBudget())
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", files.hash())
}
