package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/stacks"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") { // A command for several stacks runs this binary for each.
		os.Exit(Main(stacks.New()))
	}
	fixture.Isolate()
	m.Run()
}

const devFile = `config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://example
  keelson:network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}
  keelson:access: {admins: ["arn:aws:iam::111111111111:role/admin"], publicCidrs: [203.0.113.0/24]}
  keelson:hub: {cluster: hub}
  keelson:clusters: {hub: {version: "1.35"}}
`

// newProject returns the folder of a project with these stack files, by their stack.
func newProject(t *testing.T, stackFiles map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	files := map[string]string{"Pulumi.yaml": "name: keelson\nruntime: go\n"}
	for stack, content := range stackFiles {
		files["Pulumi."+stack+".yaml"] = content
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// runIn runs a command line on a project, and returns the exit code and the standard error.
func runIn(t *testing.T, dir, line string, out io.Writer) (int, string) {
	var stderr strings.Builder
	a := &app{program: stacks.New(), out: out, stderr: &stderr}
	code := a.run(t.Context(), append([]string{"--dir=" + dir}, strings.Fields(line)...))
	return code, stderr.String()
}
