package chartcheck

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/base/memo"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
	"github.com/keelson-platform/keelson/stacks"
)

func TestMain(m *testing.M) {
	fixture.Isolate()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tools(t *testing.T) toolchain.Tools {
	t.Helper()
	if testing.Short() {
		t.Skip("runs real Kubernetes tools")
	}
	installed, err := toolchain.EnsureServers(t.Context(), t.Output())
	must(t, err)
	return installed
}

// project is a folder with a stack file, charts, and a helm that notes each of its runs.
type project struct {
	t   *testing.T
	dir string
	// clusters are those besides the hub.
	clusters string
	// sections are further lines of the stack file.
	sections string
	cache    *memo.Cache
}

func newProject(t *testing.T) *project {
	p := &project{t: t, dir: t.TempDir()}
	p.write("bin/helm", fmt.Sprintf("#!/bin/sh\n[ $1 = version ] || echo >>'%s/runs'\nexec '%s' \"$@\"\n", p.dir, tools(t).Path("helm")))
	t.Setenv("PATH", filepath.Join(p.dir, "bin"))
	return p
}

func (p *project) write(name, content string) {
	path := filepath.Join(p.dir, name)
	must(p.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)))
}

// chart writes version 1.0.0 of a chart with one template.
func (p *project) chart(name, defaults, template string) {
	p.write(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
	p.write(name+"/values.yaml", defaults)
	p.write(name+"/templates/all.yaml", template)
}

// own returns the entry of a chart that the stack file brings.
func own(name, keys string) string {
	return name + `: {repo: "https://charts.acme.io", version: 1.0.0, ` + keys + "}"
}

func (p *project) load(addons string) *stacks.Stack {
	p.t.Helper()
	p.write("Pulumi.dev.yaml", `config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://acme-dev
  keelson:network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}
  keelson:access: {admins: ["arn:aws:iam::111111111111:role/admin"], privateFrom: [10.99.0.0/24]}
  keelson:gitops: {repo: "https://github.com/acme/platform.git"}
  keelson:hub: {cluster: hub}
  keelson:clusters: {hub: {version: "1.35"}, `+p.clusters+`}
  keelson:addons: {`+addons+"}\n"+p.sections)
	stack, err := stacks.New().Load(p.dir, "dev")
	must(p.t, err)
	must(p.t, stack.Err())
	return stack
}

func (p *project) check(addons string) Result {
	p.t.Helper()
	result, err := Check(p.t.Context(), p.load(addons), stacks.New().Addons, p.dir, p.cache)
	must(p.t, err)
	return result
}

// wants exactly these problems. Each is how one starts after its line, and then after each "…" something further on.
func (p *project) wants(addons string, want ...string) {
	p.t.Helper()
	got := p.check(addons).Problems
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		parts := strings.Split(want[i], "…")
		var rest string
		rest, ok = strings.CutPrefix(strings.Replace(got[i].String(), "keelson:", "", 1), fmt.Sprintf("Pulumi.dev.yaml:%d: %s", got[i].Line, parts[0]))
		for _, part := range parts[1:] {
			var found bool
			_, rest, found = strings.Cut(rest, part)
			ok = ok && found
		}
	}
	if !ok {
		p.t.Errorf("%s\ngot  %q\nwant %q", addons, got, want)
	}
}
