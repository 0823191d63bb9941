package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/charts"
	"github.com/keelson-platform/keelson/internal/base/atomicfile"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

func chart() Files {
	files := Files{}
	files.add(charts.Files, "keelson", gitops.ChartPath)
	return files
}

// StaleChart lists the files of the project's chart that are missing, different or surplus. Hidden files, which
// editors leave, do not count.
func StaleChart(dir string) ([]string, error) {
	var stale []string
	wanted := chart()
	for name, content := range wanted {
		if same, err := holds(filepath.Join(dir, name), content); err != nil {
			return nil, err
		} else if !same {
			stale = append(stale, name)
		}
	}
	err := fs.WalkDir(os.DirFS(dir), gitops.ChartPath, func(name string, entry fs.DirEntry, err error) error {
		if _, known := wanted[name]; err == nil && !entry.IsDir() && !known && !strings.Contains(name, "/.") {
			stale = append(stale, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	slices.Sort(stale)
	return stale, err
}

// RefreshChart rewrites or deletes what StaleChart lists, and returns which.
func RefreshChart(dir string) (written, deleted []string, err error) {
	stale, err := StaleChart(dir)
	if err != nil {
		return nil, nil, err
	}
	wanted := chart()
	for _, name := range stale {
		path := filepath.Join(dir, name)
		if content, known := wanted[name]; !known {
			deleted, err = append(deleted, name), os.Remove(path)
		} else if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			written, err = append(written, name), atomicfile.Write(path, bytes.NewReader(content), 0o644)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return written, deleted, nil
}
