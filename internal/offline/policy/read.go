package policy

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// unrendered names the files that make a folder something other than plain manifests.
var unrendered = []string{"Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"}

// Read returns the objects of a file, of a folder and those below it, or of standard input.
// skipped lists the places of the documents that are no Kubernetes objects.
func Read(path string, stdin io.Reader) (objects []manifest.Document, skipped []string, err error) {
	files, err := filesAt(path)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		var content []byte
		if file == Stdin {
			file = "(standard input)"
			content, err = io.ReadAll(stdin)
		} else {
			content, err = os.ReadFile(file)
		}
		if err != nil {
			return nil, nil, err
		}
		documents, invalid := manifest.Parse(file, content)
		if invalid != nil {
			return nil, nil, invalid
		}
		for _, d := range documents {
			switch place := fmt.Sprintf("%s:%d", file, d.Line()); {
			case d.Object["apiVersion"] == nil && d.Object["kind"] == nil:
				skipped = append(skipped, place)
			case tree.Get[string](d.Object, "apiVersion") == "" || tree.Get[string](d.Object, "kind") == "" || nameOf(d.Object) == "":
				return nil, nil, fmt.Errorf("%s: an object needs an apiVersion, a kind and a metadata.name", place)
			default:
				objects = append(objects, d)
			}
		}
	}
	if len(objects) == 0 {
		return nil, nil, fmt.Errorf("--manifests %s holds no Kubernetes objects", path)
	}
	return objects, skipped, nil
}

func filesAt(root string) (files []string, err error) {
	if root == Stdin {
		return []string{root}, nil
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file := filepath.Join(root, name)
		switch hidden := name != "." && strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case slices.Contains(unrendered, entry.Name()):
			return fmt.Errorf("%s must be rendered first: pipe helm template or kubectl kustomize into --manifests -", filepath.Dir(file))
		case manifest.HasExtension(name):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

func nameOf(o object) string {
	return cmp.Or(tree.Get[string](o, "metadata", "name"), tree.Get[string](o, "metadata", "generateName"))
}
