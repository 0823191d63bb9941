// Package scaffold writes a project that imports Keelson as a library, and keeps such a project in step with it.
package scaffold

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"strings"
)

// An embedded file cannot lie outside its package, so ci holds copies of this repository's own pipelines.
//
//go:generate sh -c "rm -r ci && mkdir ci && tar -C ../../.. --exclude conformance.yml -c .github .gitlab-ci.yml .ci/pipeline .ci/forge.sh | tar -C ci -x && cp ../../../Pulumi.yaml files"
//go:embed all:files all:ci
var embedded embed.FS

// Files holds contents by their paths, with slashes, within a project.
type Files map[string][]byte

// New returns the files of a new project.
func New(m Module) (Files, error) {
	goMod, err := m.goMod()
	if err != nil {
		return nil, err
	}
	files := fromTemplates(m.Path)
	files["go.mod"] = goMod
	files.add(embedded, "ci", "")
	maps.Copy(files, chart())
	return files, nil
}

// fromTemplates returns the files that this repository has no use for itself. The Go files among them have a suffix,
// or they would be packages of this module.
func fromTemplates(module string) Files {
	templates, files := Files{}, Files{}
	templates.add(embedded, "files", "")
	for name, content := range templates {
		files[strings.TrimSuffix(name, ".tmpl")] = []byte(strings.ReplaceAll(string(content), "{{.Module}}", module))
	}
	return files
}

// add takes an embedded folder's files, which can always be read.
func (f Files) add(source embed.FS, from, to string) {
	_ = fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f[path.Join(to, strings.TrimPrefix(name, from+"/"))], err = source.ReadFile(name)
		}
		return err
	})
}

// StackFile returns the example of a stack's file that a new project has. For another name it is that of dev.
func StackFile(stack string) []byte {
	files := fromTemplates("")
	if content := files["Pulumi."+stack+".yaml"]; content != nil {
		return content
	}
	return files["Pulumi.dev.yaml"]
}
