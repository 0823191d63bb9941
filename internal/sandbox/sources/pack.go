package sources

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// archive is a packaged chart.
type archive struct {
	name, version, file string
	content             []byte
	digest              string
	standIn             bool
}

func archiveName(c Chart) string { return c.Name + "-" + c.Version + ".tgz" }

// packer packages charts, and remembers each result by a hash of all that went into it.
type packer struct {
	packed map[string]*archive
}

// pack returns the real chart if dir holds it complete, and otherwise a stand-in.
func (p *packer) pack(c Chart, dir string) (*archive, error) {
	var files chartdir.Files // of the chart in dir
	var original []byte      // the same, if it is an archive
	found, err := chartdir.Find(dir, c.Name, c.Version)
	switch {
	case errors.Is(err, chartdir.ErrNotFound):
		err = nil
	case err == nil && found.Archived:
		original, err = os.ReadFile(found.Path)
	case err == nil:
		files, err = found.Files()
	}
	if err != nil {
		return nil, err
	}
	key := fingerprint(c, original, files)
	if a := p.packed[key]; a != nil {
		return a, nil
	}
	if original != nil {
		if files, err = found.Files(); err != nil {
			return nil, err
		}
	}

	a := &archive{name: c.Name, version: c.Version, file: archiveName(c), content: original, standIn: !files.HasTemplates()}
	if a.standIn {
		if files, err = standIn(c, files); err != nil {
			return nil, err
		}
	}
	if a.standIn || original == nil {
		if a.content, err = tarball(c.Name, files); err != nil {
			return nil, err
		}
	}
	sum := sha256.Sum256(a.content)
	a.digest = hex.EncodeToString(sum[:])
	if p.packed == nil {
		p.packed = map[string]*archive{}
	}
	p.packed[key] = a
	return a, nil
}

func fingerprint(c Chart, original []byte, files chartdir.Files) string {
	text := fmt.Appendf(nil, "%#v %x", c, sha256.Sum256(original))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text = fmt.Appendf(text, " %q %x", name, sha256.Sum256(files[name]))
	}
	sum := sha256.Sum256(text)
	return string(sum[:])
}

// tarball gives the same bytes for the same files: they are sorted, and carry no time or owner.
func tarball(root string, files chartdir.Files) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := w.WriteHeader(&tar.Header{Name: root + "/" + name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(files[name]); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(w.Close(), zipped.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
