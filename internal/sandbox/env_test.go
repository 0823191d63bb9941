package sandbox

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/client/images"
)

func TestEnvKeepsImageLookupsOnLoopback(t *testing.T) {
	if env := state("/state").env(session{}, region, nil, []string{images.LoopbackOnly + "="}); env.Set[images.LoopbackOnly] == "" {
		t.Errorf("%s is not set in %v", images.LoopbackOnly, env.Set)
	}
}
