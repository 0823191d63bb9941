package scaffold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Project is a folder with a Go program that imports Keelson, or is Keelson.
type Project struct {
	dir string
	mod *modfile.File
	// atRoot says that go.mod is in the folder itself.
	atRoot bool
}

// Open returns nil for a folder without such a program.
func Open(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for root := dir; ; root = filepath.Dir(root) {
		path := filepath.Join(root, "go.mod")
		content, err := os.ReadFile(path)
		if err != nil {
			if root == filepath.Dir(root) || len(goFiles(dir, ".")) == 0 {
				return nil, nil
			}
			continue
		}
		if !bytes.Contains(content, []byte(keelson)) {
			return nil, nil
		}
		mod, err := modfile.Parse(path, content, nil)
		if err != nil {
			return nil, fmt.Errorf("cannot tell whether the project has a program of its own: %w", err)
		}
		p := &Project{dir: dir, mod: mod, atRoot: root == dir}
		if mod.Module == nil || mod.Module.Mod.Path != keelson && p.required() == "" {
			return nil, nil
		}
		return p, nil
	}
}

// HasCommand says that the project imports Keelson, and has a command as init writes one.
func (p *Project) HasCommand() bool {
	return p != nil && p.required() != "" && len(goFiles(p.dir, "cmd/keelson")) > 0
}

// MayDiffer says that the project is Keelson's own source, which may have been edited, and that the binary is a download.
func (p *Project) MayDiffer(build *debug.BuildInfo) bool {
	return p != nil && p.required() == "" && build.Main.Sum != ""
}

// CheckBinary refuses a binary that does not hold the project's program, since it would plan to delete what that adds.
// Keelson's own binary does hold it while the Go files are as init wrote them, and the versions agree.
func (p *Project) CheckBinary(build *debug.BuildInfo) error {
	if p == nil {
		return nil
	}
	stock := build.Path == keelson+"/cmd/keelson"
	var reason string
	switch version, replaced := Version(build), p.replaced(); {
	case build.Main.Path == p.mod.Module.Mod.Path && (p.atRoot || !stock):
		return nil
	case build.Main.Path == "" && slices.ContainsFunc(build.Deps, func(m *debug.Module) bool { return m.Path == p.mod.Module.Mod.Path }):
		return nil // built from a file's name
	case !stock || !p.asWritten():
		reason = "has a Go program of its own that this keelson was not built from, so it would plan to delete what that adds"
	case replaced != nil && replaced.New.Version == "": // a folder has no version to compare
		return nil
	case replaced != nil:
		reason = "takes Keelson from " + replaced.New.String() + ", which this keelson was not built from"
	case version == p.required():
		return nil
	default:
		reason = fmt.Sprintf("imports Keelson %s, and this keelson is %s", p.required(), cmp.Or(version, "of no known version"))
	}
	fix := "run `go run ./cmd/keelson` there in its place"
	if len(goFiles(p.dir, "cmd/keelson")) == 0 {
		fix = "run the project's own command: a main package that passes the program to Main of " + keelson + "/command"
	}
	return fmt.Errorf("%s %s\n    fix: %s", p.dir, reason, fix)
}

func (p *Project) required() string {
	for _, r := range p.mod.Require {
		if r.Mod.Path == keelson {
			return r.Mod.Version
		}
	}
	return ""
}

func (p *Project) replaced() *modfile.Replace {
	for _, r := range p.mod.Replace {
		if r.Old.Path == keelson {
			return r
		}
	}
	return nil
}

func (p *Project) asWritten() bool {
	written := fromTemplates(p.mod.Module.Mod.Path)
	maps.DeleteFunc(written, func(name string, _ []byte) bool { return !strings.HasSuffix(name, ".go") })
	found := slices.Concat(goFiles(p.dir, "."), goFiles(p.dir, "cmd/keelson"), goFiles(p.dir, "platform"))
	return len(found) == len(written) && !slices.ContainsFunc(found, func(name string) bool {
		same, _ := holds(filepath.Join(p.dir, name), written[name]) // what cannot be read differs
		return !same
	})
}

// goFiles lists a package's files, without its tests.
func goFiles(dir, pkg string) []string {
	names, _ := fs.Glob(os.DirFS(dir), filepath.Join(pkg, "*.go")) // the pattern is valid
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}

// holds compares a file with a text, whichever line ends Git gave them.
func holds(path string, want []byte) (bool, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	return err == nil && bytes.Equal(unix(content), unix(want)), err
}
