// Command generate writes the JSON Schema and the manual's tables of keys. Run it with go generate ./internal/offline/schema.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/keelson-platform/keelson/internal/offline/schema"
)

const root = "../../.."

func main() {
	if err := generate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate() error {
	files, err := schema.Generated(root)
	if err != nil {
		return err
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(root, path), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
