package cli

import (
	"path/filepath"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
)

func TestTheRenderCacheIsWhereItsVariablesSay(t *testing.T) {
	cache, own := t.TempDir(), t.TempDir()
	t.Setenv("KEELSON_CACHE_DIR", cache)
	for value, dir := range map[string]string{"": filepath.Join(cache, "renderings"), own: own} {
		t.Setenv(options.RenderCacheVariable, value)
		openRenderCache().Store([]string{"question"}, "answer")
		if files, err := filepath.Glob(filepath.Join(dir, "*")); err != nil || len(files) != 1 {
			t.Errorf("with %q, %s holds %q: %v", value, dir, files, err)
		}
	}
	t.Setenv(options.RenderCacheVariable, "off")
	if openRenderCache() != nil {
		t.Error("off leaves the cache on")
	}
}
