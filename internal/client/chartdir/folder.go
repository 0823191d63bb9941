package chartdir

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// OpenFolder returns the chart that a folder holds, whatever its name and version.
func OpenFolder(dir string) (*Chart, error) {
	chart, err := openChart(dir, false)
	if err != nil {
		return nil, err
	}
	return chart, checkIdentity(chart.Name, chart.Version)
}

// Digest returns a short text that changes with any of the chart's files.
func (c *Chart) Digest() (string, error) {
	files, err := c.Files()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%.8x", files.hash()), nil
}

func (f Files) hash() []byte {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(f[name]))
	}
	return sum.Sum(nil)
}
