package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Names returns the paths in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Write creates all of the files under dir, or none. It replaces nothing.
func (f Files) Write(dir string) error {
	taken := slices.DeleteFunc(f.Names(), func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err != nil
	})
	if len(taken) > 0 {
		return fmt.Errorf("%s already has %s, so nothing was written: move them away, or name a new folder", dir, strings.Join(taken, ", "))
	}
	var made creations
	for _, name := range f.Names() {
		if err := made.file(filepath.Join(dir, name), f[name]); err != nil {
			return errors.Join(fmt.Errorf("nothing was written: %w", err), made.undo())
		}
	}
	return nil
}

// creations lists the files and folders that were made, in order.
type creations []string

func (c *creations) file(path string, content []byte) error {
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(string(content), "#!") { // neither a module nor an embedded folder keeps modes
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (c *creations) folder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*c = append(*c, path)
	return nil
}

func (c creations) undo() (err error) {
	for _, path := range slices.Backward(c) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
