package chartdir

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	// maxChartSize is Helm's own limit on an unpacked chart.
	maxChartSize = 100 << 20
	// entryCost is charged for each file and folder, so that their number is bounded too.
	entryCost = 4 << 10
)

var errTooLarge = fmt.Errorf("it unpacks to more than %d MiB", maxChartSize>>20)

// budget is how many more bytes may be read of one chart, its subcharts included.
type budget struct{ left int64 }

func newBudget() *budget { return &budget{left: maxChartSize} }

func (b *budget) spend(size int64) error {
	if size > b.left-entryCost {
		return errTooLarge
	}
	b.left -= size + entryCost
	return nil
}

// Files is a chart's content, by slash-separated path from the chart's root.
type Files map[string][]byte

// Files reads the whole chart. Of a folder, it leaves out what .helmignore lists.
func (c *Chart) Files() (Files, error) { return c.read(newBudget()) }

// HasTemplates tells a complete chart from one that is reduced to its values and CRDs.
func (f Files) HasTemplates() bool {
	for name := range f {
		if strings.HasPrefix(name, "templates/") || strings.HasPrefix(name, "charts/") {
			return true
		}
	}
	return false
}

func (c *Chart) read(b *budget) (files Files, err error) {
	if c.Archived {
		files, err = readArchiveFile(c.Path, b, "")
	} else {
		files, err = readFolder(c.Path, b)
	}
	if err != nil {
		return nil, fmt.Errorf("read chart %s: %w", c.Path, err)
	}
	return files, nil
}

func chartYAMLOfArchive(file string) ([]byte, error) {
	files, err := readArchiveFile(file, newBudget(), "Chart.yaml")
	if err == nil && files["Chart.yaml"] == nil {
		err = errors.New("it has no Chart.yaml")
	}
	return files["Chart.yaml"], err
}

func readArchiveFile(file string, b *budget, last string) (Files, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return readArchive(f, b, last)
}

// readArchive unpacks a chart in memory. It stops early after the file named last.
func readArchive(r io.Reader, b *budget, last string) (Files, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	files := Files{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if err := b.spend(header.Size); err != nil {
			return nil, err
		}
		_, name, ok := strings.Cut(header.Name, "/")
		if !ok || header.Typeflag != tar.TypeReg {
			continue
		}
		if name = path.Clean(name); !fs.ValidPath(name) {
			return nil, fmt.Errorf("its file %q lies outside the chart", header.Name)
		}
		content := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, content); err != nil {
			return nil, err
		}
		if files[name] = content; name == last {
			return files, nil
		}
	}
}

// readFolder follows symbolic links, as Helm does.
func readFolder(root string, b *budget) (Files, error) {
	rules, err := os.ReadFile(filepath.Join(root, ".helmignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return readFolderWithout(rules, root, b)
}

func readFolderWithout(rules []byte, root string, b *budget) (Files, error) {
	files := Files{}
	var walk func(dir string) error
	walk = func(dir string) error {
		entries, err := os.ReadDir(filepath.Join(root, dir))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			info, err := os.Stat(filepath.Join(root, name))
			if entry.Name() == ".git" || ignored(rules, name, err == nil && info.IsDir()) {
				continue
			}
			if err == nil {
				err = b.spend(info.Size())
			}
			if err == nil && info.IsDir() {
				err = walk(name)
			} else if err == nil && info.Mode().IsRegular() {
				files[name], err = os.ReadFile(filepath.Join(root, name))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return files, walk("")
}

// ignored applies the lines of a .helmignore file. The last one that matches decides.
func ignored(rules []byte, name string, isDir bool) (ignore bool) {
	for line := range bytes.Lines(rules) {
		pattern, negated := strings.CutPrefix(string(bytes.TrimSpace(line)), "!")
		pattern, dirOnly := strings.CutSuffix(pattern, "/")
		if strings.HasPrefix(pattern, "#") || dirOnly && !isDir {
			continue
		}
		subject := name
		if !strings.Contains(pattern, "/") {
			subject = path.Base(name)
		}
		if matched, _ := path.Match(strings.TrimPrefix(pattern, "/"), subject); matched {
			ignore = !negated
		}
	}
	return ignore
}
