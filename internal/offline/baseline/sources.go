package baseline

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// SameProgram reports whether the work tree has the same Go sources, modules and embedded files as the revision.
// It compares the files themselves, since git diff would write to the index.
func (e *Export) SameProgram() bool {
	dir, module := e.module()
	if dir == "" {
		return true // the revision has no program of its own
	}
	folders := []string{dir}
	if workspace := e.above("go.work"); workspace != "" {
		folders = append(folders, workspace)
	}
	if module != nil {
		for _, r := range module.Replace {
			if target, relative := replacement(dir, r); relative && e.holds(target) && exists(filepath.Join(target, "go.mod")) {
				folders = append(folders, target)
			}
		}
	}
	return !slices.ContainsFunc(folders, func(folder string) bool {
		return !maps.Equal(sources(os.DirFS(folder)), sources(os.DirFS(e.present(folder))))
	})
}

var (
	embedLine    = regexp.MustCompile(`(?m)^\s*//go:embed\s+(.*)`)
	embedPattern = regexp.MustCompile("\"[^\"]+\"|`[^`]+`|\\S+")
)

// sources returns the checksum of each file that a build could read. One that cannot be read counts as empty.
func sources(folder fs.FS) map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	add := func(name string) []byte {
		content, _ := fs.ReadFile(folder, name)
		sums[name] = sha256.Sum256(content)
		return content
	}
	ignored := func(name string) bool {
		return strings.ContainsAny(name[:1], "._") || name == "testdata" || name == "node_modules"
	}
	walk(folder, ".", ignored, func(name string) {
		if slices.Contains([]string{"go.mod", "go.sum", "go.work"}, path.Base(name)) {
			add(name)
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return
		}
		for _, line := range embedLine.FindAllSubmatch(add(name), -1) {
			for _, pattern := range embedPattern.FindAllString(string(line[1]), -1) {
				beside, _ := fs.Sub(folder, path.Dir(name)) // the walk gives valid names
				matches, _ := fs.Glob(beside, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
				for _, match := range matches {
					walk(folder, path.Join(path.Dir(name), match), func(string) bool { return false }, func(name string) { add(name) })
				}
			}
		}
	})
	return sums
}

func walk(folder fs.FS, top string, ignored func(name string) bool, visit func(path string)) {
	_ = fs.WalkDir(folder, top, func(name string, entry fs.DirEntry, err error) error {
		switch skip := err != nil || name != top && ignored(entry.Name()); {
		case skip && entry != nil && entry.IsDir():
			return fs.SkipDir
		case !skip && !entry.IsDir():
			visit(name)
		}
		return nil
	})
}
