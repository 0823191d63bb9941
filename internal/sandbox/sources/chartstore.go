package sources

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
)

const indexFile = "index.yaml"

// chartStore is a row of classic Helm repositories, numbered from 1, in which a chart is never replaced.
// There is just one until some chart's content changes under the same name and version.
type chartStore struct{ dir string }

type index struct {
	APIVersion string                  `yaml:"apiVersion"`
	Entries    map[string][]indexEntry `yaml:"entries"`
}

type indexEntry struct {
	APIVersion string   `yaml:"apiVersion"`
	Name       string   `yaml:"name"`
	Version    string   `yaml:"version"`
	Digest     string   `yaml:"digest"`
	URLs       []string `yaml:"urls"`
}

// add puts the archives into the first repository that contradicts none of them, and returns its name.
// The same archives therefore get the same repository every time.
func (s chartStore) add(archives []*archive) (string, error) {
	for number := 1; ; number++ {
		name := strconv.Itoa(number)
		dir := filepath.Join(s.dir, name)
		listed, err := readIndex(dir)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(archives, listed.contradicts) {
			return name, listed.extend(dir, archives)
		}
	}
}

func readIndex(dir string) (index, error) {
	listed := index{APIVersion: "v1", Entries: map[string][]indexEntry{}}
	text, err := os.ReadFile(filepath.Join(dir, indexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return listed, listed.write(dir)
	}
	if err == nil {
		err = yaml.Unmarshal(text, &listed)
	}
	if err != nil {
		return index{}, fmt.Errorf("read the index in %s: %w", dir, err)
	}
	return listed, nil
}

// digest returns that of the chart listed under a's name and version, or "".
func (i index) digest(a *archive) string {
	for _, entry := range i.Entries[a.name] {
		if entry.Version == a.version {
			return entry.Digest
		}
	}
	return ""
}

func (i index) contradicts(a *archive) bool {
	digest := i.digest(a)
	return digest != "" && digest != a.digest
}

// extend writes the index last, so that it never lists a file that is not there yet.
func (i index) extend(dir string, archives []*archive) error {
	changed := false
	for _, a := range archives {
		if i.digest(a) != "" {
			continue
		}
		if err := replaceFile(filepath.Join(dir, a.file), a.content); err != nil {
			return err
		}
		i.Entries[a.name] = append(i.Entries[a.name], indexEntry{"v2", a.name, a.version, a.digest, []string{a.file}})
		changed = true
	}
	if !changed {
		return nil
	}
	return i.write(dir)
}

func (i index) write(dir string) error {
	text, err := yaml.Marshal(i)
	if err != nil {
		return err
	}
	return replaceFile(filepath.Join(dir, indexFile), text)
}

// replaceFile shows a reader either the old content or the new.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, bytes.NewReader(content), 0o600)
}

func (s chartStore) serve(w http.ResponseWriter, r *http.Request) {
	// An index can change twice within the second that a modification time resolves.
	r.Header.Del("If-Modified-Since")
	http.ServeFileFS(w, r, os.DirFS(s.dir), r.PathValue("repository")+"/"+r.PathValue("file"))
}
