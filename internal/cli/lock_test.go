package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/imageref"
	"github.com/keelson-platform/keelson/internal/client/images"
)

func TestLockPrintsWhatChanged(t *testing.T) {
	before, after := "sha256:"+strings.Repeat("a", 64), "sha256:"+strings.Repeat("b", 64)
	var out strings.Builder
	a := &app{dir: t.TempDir(), out: &out, stderr: io.Discard}
	lock := func(digest string) string {
		t.Helper()
		out.Reset()
		if err := a.lockImages("stage", map[string]string{"shop:main": digest}); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	for _, step := range []struct{ digest, want string }{
		{before, "shop:main\n  + " + before + "\nUpdated"},
		{before, "images.lock.yaml already holds"},
		{after, "shop:main\n  - " + before + "\n  + " + after + "\nUpdated"},
	} {
		if got := lock(step.digest); !strings.HasPrefix(got, step.want) {
			t.Errorf("got %q, want it to start with %q", got, step.want)
		}
	}

	a.json = true
	var result struct{ Changes []images.Change }
	if err := json.Unmarshal([]byte(lock(before)), &result); err != nil {
		t.Fatal(err)
	}
	if want := (images.Change{Image: "shop:main", From: after, To: before}); len(result.Changes) != 1 || result.Changes[0] != want {
		t.Errorf("got %v, want %v", result.Changes, want)
	}
	if got := lock(before); !strings.Contains(got, `"changes": []`) {
		t.Errorf("no change is not an empty list: %s", got)
	}
}

func TestLockRefusesStandInsAndAStackWithoutImages(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // Whatever happens, no request is made.
	standIns, _, err := images.Resolve(ctx, []imageref.Ref{{Repository: "registry.test/shop", Tag: "main"}}, true)
	if err != nil {
		t.Fatal(err)
	}
	a := &app{dir: t.TempDir(), out: io.Discard, stderr: io.Discard}
	for want, running := range map[string]map[string]string{"registry.test/shop:main has a stand-in digest": standIns, "keelson up stage": nil} {
		if err := a.lockImages("stage", running); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if files, _ := os.ReadDir(a.dir); len(files) > 0 {
		t.Errorf("wrote %v", files)
	}
}
