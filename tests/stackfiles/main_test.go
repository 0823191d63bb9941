package stackfiles

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
)

func TestMain(m *testing.M) {
	fixture.Isolate()
	m.Run()
}
