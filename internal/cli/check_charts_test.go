package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

func TestAChartThatDoesNotRenderStopsEveryCommandThatWouldDeployIt(t *testing.T) {
	if testing.Short() {
		t.Skip("runs helm")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	withoutPlaceholders := strings.Replace(devFile, "203.0.113.0/24", "52.94.0.0/22", 1)
	dir := newProject(t, map[string]string{"dev": withoutPlaceholders + `  keelson:addons: {a: {repo: "https://charts.acme.io", version: 1.0.0}}`})
	charts, bin := t.TempDir(), t.TempDir()
	if err := errors.Join(os.Symlink(tools.Path("helm"), filepath.Join(bin, "helm")), os.CopyFS(charts, fstest.MapFS{
		"a/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")},
		"a/templates/a.yaml": {Data: []byte(`{{ fail "needs a host" }}`)},
	})); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv(options.ChartsVariable, charts)
	// Without --sandbox, --as is refused when the stack is opened. So even a command that goes on never signs in.
	for line, want := range map[string]string{
		"check dev":                     "The charts of argo-cd are not rendered",
		"check dev --json":              `"notRendered"`,
		"up dev --as a":                 "keelson:addons.a.values",
		"preview dev --markdown --as a": "**It failed**",
	} {
		var out strings.Builder
		code, stderr := runIn(t, dir, line, &out)
		if said := out.String() + stderr; code != 1 || !strings.Contains(said, "needs a host") || !strings.Contains(said, want) {
			t.Errorf("%s exits with %d, and says\n%s", line, code, said)
		}
	}
}
