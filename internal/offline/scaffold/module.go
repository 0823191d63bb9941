package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

const (
	keelson = "github.com/keelson-platform/keelson"
	// goVersion is that of Keelson's go.mod.
	goVersion = "1.26.6"
)

// Module describes a new project's go.mod.
type Module struct {
	Path string
	// Version is that of Keelson. It may be empty when there is a replacement.
	Version string
	// Replace is a checkout of Keelson, or another module as PATH@VERSION.
	Replace string
}

// Version returns the version of Keelson in a binary, or "" if no version names its code.
func Version(build *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if m.Path == keelson && m.Replace == nil && semver.IsValid(m.Version) && semver.Build(m.Version) == "" { // not +dirty
			return m.Version
		}
	}
	return ""
}

func (m Module) goMod() ([]byte, error) {
	if err := module.CheckImportPath(m.Path); err != nil || m.Path == keelson {
		return nil, fmt.Errorf("%q cannot be the project's Go module: pass --module with a path such as example.com/platform", m.Path)
	}
	if m.Version == "" && m.Replace == "" {
		return nil, errors.New("this keelson was built from source without a version, so it cannot tell which one the project should import: " +
			"pass --replace with the folder of Keelson's checkout, or --keelson-version with a release")
	}
	version := cmp.Or(m.Version, "v0.0.0")
	if module.Check(keelson, version) != nil || version != semver.Canonical(version) {
		return nil, fmt.Errorf("%q is not a version of Keelson: write it in full, such as v0.3.0", version)
	}
	text := fmt.Sprintf("module %s\n\ngo %s\n\nrequire %s %s\n", m.Path, goVersion, keelson, version)
	if m.Replace != "" {
		target, err := replacement(m.Replace)
		if err != nil {
			return nil, err
		}
		text += fmt.Sprintf("\nreplace %s => %s\n", keelson, target)
	}
	return []byte(text), nil
}

// replacement returns the right side of a replace directive.
func replacement(source string) (string, error) {
	if content, err := os.ReadFile(filepath.Join(source, "go.mod")); err == nil && modfile.ModulePath(content) == keelson {
		dir, err := filepath.Abs(source)
		return modfile.AutoQuote(dir), err
	}
	path, version, _ := strings.Cut(source, "@")
	if module.Check(path, version) != nil {
		return "", fmt.Errorf("--replace takes a checkout of Keelson, or a module as PATH@VERSION, and %q is neither", source)
	}
	return path + " " + version, nil
}
