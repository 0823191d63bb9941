//go:build full

package sizes_test

import (
	"context"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

func TestARealAPIServerHasTheSameLimits(t *testing.T) {
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	plane, err := controlplane.Start(context.WithoutCancel(t.Context()), controlplane.Options{Dir: t.TempDir(), Tools: tools, Bare: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = plane.Stop() })
	for over := range 2 {
		for limit, objects := range atLimit(over) {
			for _, object := range objects {
				at, err := plane.Client.Locate(t.Context(), tree.Get[string](object, "apiVersion"), tree.Get[string](object, "kind"), "default", "")
				if err == nil {
					err = plane.Client.Create(t.Context(), at, object, nil)
				}
				if (err != nil) != (over > 0) || err != nil && !strings.Contains(strings.ToLower(err.Error()), "too l") {
					t.Errorf("a %s with %d too many %s: %.200v", object["kind"], over, limit, err)
				}
			}
		}
	}
}
