package examples

import (
	"os"
	"testing"
)

// TestMain fixes the date, so that these tests do not begin to fail when the support of Kubernetes 1.35 ends.
func TestMain(m *testing.M) {
	_ = os.Setenv("KEELSON_TODAY", "2026-12-25") //nolint:forbidigo // an example may not import the internal fixture
	m.Run()
}
