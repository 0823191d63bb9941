package scaffold

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o700)))
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

var released = Module{Path: "example.com/platform", Version: "v0.3.0"}

func newProject(t *testing.T, m Module) string {
	t.Helper()
	files, err := New(m)
	must(t, err)
	dir := t.TempDir()
	must(t, files.Write(dir))
	return dir
}

func TestAProjectGetsThisRepositorysPipelines(t *testing.T) {
	own := []string{".gitlab-ci.yml", ".ci/pipeline", ".ci/forge.sh", ".github/actions/tools/action.yml",
		".github/workflows/deploy.yml", ".github/workflows/drift.yml", ".github/workflows/review.yml"}
	dir := newProject(t, released)
	for _, name := range append(own, "Pulumi.yaml") {
		content, err := os.ReadFile(filepath.Join("../../..", name))
		must(t, err)
		if same, _ := holds(filepath.Join(dir, name), content); !same {
			t.Errorf("the copy of %s differs: run go generate ./internal/offline/scaffold", name)
		}
	}
}

func TestGoModNamesTheSourceOfKeelson(t *testing.T) {
	own, err := os.ReadFile("../../../go.mod")
	must(t, err)
	if !strings.Contains(string(own), "\ngo "+goVersion+"\n") {
		t.Errorf("go.mod does not ask for Go %s", goVersion)
	}
	checkout := filepath.Join(t.TempDir(), "my checkout")
	write(t, checkout, "go.mod", "module "+keelson)
	for source, want := range map[string]string{checkout: checkout, "git.example.com/keelson@v0.3.1": "git.example.com/keelson@v0.3.1"} {
		text, err := Module{Path: "example.com/p", Replace: source}.goMod()
		must(t, err)
		mod, err := modfile.Parse("go.mod", text, nil)
		must(t, err)
		if got := mod.Replace[0].New.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for want, m := range map[string]Module{
		"pass --replace":   {Path: "example.com/p"},
		"pass --module":    {Path: "example.com/my platform", Version: "v0.3.0"},
		"write it in full": {Path: "example.com/p", Version: "v0.3"},
		"is neither":       {Path: "example.com/p", Replace: t.TempDir()},
	} {
		_, err := New(m)
		wantError(t, err, want)
	}
}

func TestWriteIsAllOrNothing(t *testing.T) {
	for want, files := range map[string]Files{
		"already has README.md": {"a/b": nil, "README.md": nil},
		"not a directory":       {"A/b/c": nil, "README.md/d": nil},
	} {
		dir := t.TempDir()
		write(t, dir, "README.md", "mine")
		wantError(t, files.Write(dir), want)
		entries, err := os.ReadDir(dir)
		must(t, err)
		if kept, _ := holds(filepath.Join(dir, "README.md"), []byte("mine")); !kept || len(entries) != 1 {
			t.Errorf("left %v", entries)
		}
	}
}

func TestRefreshUndoesEveryDifferenceInTheChart(t *testing.T) {
	dir := newProject(t, released)
	write(t, dir, "charts/keelson/Chart.yaml", strings.ReplaceAll(string(chart()["charts/keelson/Chart.yaml"]), "\n", "\r\n"))
	write(t, dir, "charts/keelson/.DS_Store", "")
	write(t, dir, "charts/keelson/values.yaml", "edited")
	write(t, dir, "charts/keelson/templates/old.yaml", "")
	must(t, os.Remove(filepath.Join(dir, "charts/keelson/templates/objects.yaml")))
	written, deleted, err := RefreshChart(dir)
	must(t, err)
	if !slices.Equal(written, []string{"charts/keelson/templates/objects.yaml", "charts/keelson/values.yaml"}) ||
		!slices.Equal(deleted, []string{"charts/keelson/templates/old.yaml"}) {
		t.Errorf("wrote %v and deleted %v", written, deleted)
	}
	if stale, err := StaleChart(dir); err != nil || len(stale) > 0 {
		t.Errorf("still stale: %v, %v", stale, err)
	}
}

func binary(module, version string) *debug.BuildInfo {
	return &debug.BuildInfo{Path: module + "/cmd/keelson", Main: debug.Module{Path: module, Version: version}}
}

func TestOnlyABinaryWithTheProjectsProgramMayRun(t *testing.T) {
	stock, addition := binary(keelson, "v0.3.0"), map[string]string{"platform/widgets.go": "package platform"}
	for name, c := range map[string]struct {
		build        *debug.BuildInfo
		replace      string
		files        map[string]string
		folder, want string
	}{
		"stock, as written":        {build: stock},
		"stock, with a test":       {build: stock, files: map[string]string{"platform/a_test.go": ""}},
		"stock, with a new file":   {build: stock, files: addition, want: "go run ./cmd/keelson"},
		"stock, with an edit":      {build: stock, files: map[string]string{"platform/platform.go": ""}, want: "program of its own"},
		"stock, in a subfolder":    {build: stock, files: map[string]string{"infra/main.go": ""}, folder: "infra", want: keelson + "/command"},
		"only stack files":         {build: stock, files: addition, folder: "charts"},
		"another version":          {build: binary(keelson, "v0.2.0"), want: "imports Keelson v0.3.0, and this keelson is v0.2.0"},
		"an edited checkout":       {build: binary(keelson, "v0.3.0+dirty"), want: "of no known version"},
		"replaced by a checkout":   {build: binary(keelson, "(devel)"), replace: "../../.."},
		"replaced by a fork":       {build: stock, replace: "example.com/fork@v0.3.0", want: "takes Keelson from example.com/fork"},
		"the project's own":        {build: binary(released.Path, "(devel)"), files: addition},
		"built from a file":        {build: &debug.BuildInfo{Deps: []*debug.Module{{Path: released.Path}}}, files: addition},
		"another project's":        {build: binary("example.com/other", "(devel)"), want: "program of its own"},
		"an unrelated module":      {build: stock, files: map[string]string{"go.mod": "module example.com/shop"}},
		"Keelson's own repository": {build: stock, files: map[string]string{"go.mod": "module " + keelson}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newProject(t, Module{released.Path, released.Version, c.replace})
			for name, content := range c.files {
				write(t, dir, name, content)
			}
			project, err := Open(filepath.Join(dir, c.folder))
			must(t, err)
			wantError(t, project.CheckBinary(c.build), c.want)
		})
	}
}
