// Package chartdir reads and fills the folder of Helm charts that KEELSON_CHARTS names.
package chartdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/memo"
)

// ErrNotFound means that the folder does not hold the chart at the wanted version.
var ErrNotFound = errors.New("chart not found")

// Chart is a chart in the folder. It is safe for concurrent use, and reads its values and schema once,
// when they are first needed: keep it rather than finding it again.
type Chart struct {
	// Name, Version and KubeVersion are as Chart.yaml has them.
	Name, Version, KubeVersion string
	// Path is the chart's archive or folder.
	Path string
	// Archived tells whether Path is an archive.
	Archived bool

	load func() (*node, error)
	// checked holds the problems of the values seen so far, by their JSON. Most of a fleet's clusters have the same.
	checked sync.Map

	cache *memo.Cache
	// content is what hashContent first returned.
	content func() string
}

// metadata is the part of Chart.yaml that matters here.
type metadata struct {
	Name         string       `yaml:"name"`
	Version      string       `yaml:"version"`
	Type         string       `yaml:"type"`
	KubeVersion  string       `yaml:"kubeVersion"`
	Dependencies []dependency `yaml:"dependencies"`
}

type dependency struct {
	Name      string   `yaml:"name"`
	Alias     string   `yaml:"alias"`
	Condition string   `yaml:"condition"`
	Tags      []string `yaml:"tags"`
}

// Find returns the chart that dir holds as NAME-VERSION.tgz or, failing that, as NAME/. A leading v in a
// version makes no difference. An empty dir holds nothing. Only Chart.yaml is read.
func Find(dir, name, version string) (*Chart, error) {
	if err := checkIdentity(name, version); err != nil {
		return nil, err
	}
	if dir == "" {
		return nil, fmt.Errorf("%w: KEELSON_CHARTS names no folder", ErrNotFound)
	}
	for _, spelling := range spellings(version) {
		c, err := openChart(filepath.Join(dir, archiveName(name, spelling)), true)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && !c.is(name, version) {
			err = fmt.Errorf("%s holds %s %s", c.Path, c.Name, c.Version)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: delete the file and run `keelson charts pull`", err)
		}
		return c, nil
	}
	c, err := openChart(filepath.Join(dir, name), false)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: %s has neither %s nor %s/", ErrNotFound, dir, archiveName(name, version), name)
	case err != nil:
		return nil, err
	case !c.is(name, version):
		return nil, fmt.Errorf("%w: %s holds %s %s, not %s", ErrNotFound, c.Path, c.Name, c.Version, version)
	}
	return c, nil
}

func openChart(path string, archived bool) (*Chart, error) {
	var text []byte
	var err error
	if archived {
		text, err = chartYAMLOfArchive(path)
	} else {
		text, err = os.ReadFile(filepath.Join(path, "Chart.yaml"))
	}
	var meta metadata
	if err == nil {
		err = yaml.Unmarshal(text, &meta)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a chart: %w", path, err)
	}
	c := &Chart{Name: meta.Name, Version: meta.Version, KubeVersion: meta.KubeVersion, Path: path, Archived: archived}
	c.content = sync.OnceValue(c.hashContent)
	c.load = sync.OnceValues(func() (*node, error) {
		left := newBudget()
		files, err := c.read(left)
		if err != nil {
			return nil, err
		}
		return newNode(files, left, 0)
	})
	return c, nil
}

func (c *Chart) is(name, version string) bool {
	return c.Name == name && sameVersion(c.Version, version)
}

// CheckKubernetes returns an error if the chart refuses to install on an EKS version such as "1.35".
func (c *Chart) CheckKubernetes(minor string) error {
	if c.KubeVersion == "" {
		return nil
	}
	constraint, err := semver.NewConstraint(c.KubeVersion)
	if err != nil {
		return fmt.Errorf("chart %s %s has a kubeVersion, %q, that Helm cannot read: use another version of it",
			c.Name, c.Version, c.KubeVersion)
	}
	version, err := semver.StrictNewVersion(minor + ".0")
	if err != nil {
		return fmt.Errorf("%q is not a Kubernetes version such as \"1.35\"", minor)
	}
	// EKS chooses the patch release, so the minor version fits if its first or a late patch does.
	fits := func(suffix string) bool {
		return constraint.Check(semver.New(version.Major(), version.Minor(), 0, suffix, "")) ||
			constraint.Check(semver.New(version.Major(), version.Minor(), 99, suffix, ""))
	}
	switch {
	case fits("eks-0"):
		return nil
	case fits(""):
		return fmt.Errorf("chart %s %s needs Kubernetes %q, which Helm does not match with EKS's v%s.N-eks-… "+
			"because it lacks a -0 suffix: use a version of the chart that has one", c.Name, c.Version, c.KubeVersion, minor)
	}
	return fmt.Errorf("chart %s %s needs Kubernetes %q, but the cluster has %s: change the version of one of them",
		c.Name, c.Version, c.KubeVersion, minor)
}

var chartName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// checkIdentity refuses what is no chart's name or version, since both become parts of paths and URLs.
func checkIdentity(name, version string) error {
	if !chartName.MatchString(name) {
		return fmt.Errorf("%q is not a chart's name: use letters, digits, dots, hyphens and underscores", name)
	}
	if _, err := semver.NewVersion(version); err != nil {
		return fmt.Errorf("%q is not a version of chart %s: pin one, such as 1.2.3", version, name)
	}
	return nil
}

func archiveName(name, version string) string { return name + "-" + version + ".tgz" }

// spellings returns version as it is, and with its leading v added or removed.
func spellings(version string) []string {
	if bare, ok := strings.CutPrefix(version, "v"); ok {
		return []string{version, bare}
	}
	return []string{version, "v" + version}
}

func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }
