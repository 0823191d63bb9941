package schema

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/keelson-platform/keelson/stacks"
)

// FileName is the name under which a project keeps its schema, beside its stack files.
const FileName = "keelson.schema.json"

// Generated returns what the generated files of Keelson's checkout must hold, by their paths from its root.
func Generated(root string) (map[string][]byte, error) {
	source, used := fromSource(root), map[string]string{}
	m := newModel(stacks.New(), func(id string) string {
		used[id] = source(id)
		return used[id]
	})
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil {
		return nil, err
	}
	pages := map[string][]byte{}
	for _, path := range paths {
		page, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if tableBlock.Match(page) {
			pages[filepath.Base(path)] = page
		}
	}
	pages, tablesErr := m.fillTables(pages)
	schema, schemaErr := encode(m.schema())
	comments, commentsErr := encode(used)
	files := map[string][]byte{FileName: schema, "internal/offline/schema/comments.json": comments}
	for name, page := range pages {
		files["docs/"+name] = page
	}
	return files, errors.Join(tablesErr, schemaErr, commentsErr)
}
