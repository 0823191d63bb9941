package diff

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
	"github.com/keelson-platform/keelson/stacks"
)

// Contents lists the add-ons of a cluster, which is given by its key in the stack file.
type Contents func(key string) ([]Content, error)

// Content is what render writes for an add-on.
type Content struct {
	Addon   string
	Values  object
	Objects []object
}

// ContentsOf takes the contents from a stack that the running program has loaded.
func ContentsOf(stack *stacks.Stack) Contents {
	contents := map[string][]Content{}
	for _, c := range stack.Clusters {
		for _, r := range c.Addons() {
			contents[c.FileKey] = append(contents[c.FileKey], Content{r.Addon.InstalledName(), r.ValuesWithCRDs(true), r.Objects})
		}
	}
	return func(key string) ([]Content, error) { return contents[key], nil }
}

// ContentsIn takes the contents from a folder that another program's render has written.
func ContentsIn(rendered string) Contents {
	return func(key string) (contents []Content, _ error) {
		dir := filepath.Join(rendered, "clusters", key)
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, os.ErrNotExist) { // a cluster may have no add-ons
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() {
				continue
			}
			values, err := readYAML(filepath.Join(dir, entry.Name(), "values.yaml"))
			objects, objectsErr := readYAML(filepath.Join(dir, entry.Name(), "objects.yaml"))
			if err := errors.Join(err, objectsErr); err != nil {
				return nil, err
			}
			content := Content{Addon: entry.Name(), Objects: objects}
			for _, document := range values {
				content.Values = document
			}
			contents = append(contents, content)
		}
		return contents, nil
	}
}

// readYAML keeps nulls, which mean something among Helm values.
func readYAML(name string) (documents []object, err error) {
	content, err := os.ReadFile(name)
	for decoder := yaml.NewDecoder(strings.NewReader(string(content))); err == nil; {
		var document object
		if err = decoder.Decode(&document); err == nil {
			documents = append(documents, document)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read what render wrote: %w", err)
	}
	return documents, nil
}

// latest holds each subject of the cluster that was read last, as it was given and as it is kept. Most of what the next
// cluster has is the same, and so they share one tree.
type latest map[Subject]struct {
	given any
	kept  object
}

// readAddons gives a cluster its add-ons' values, objects and releases.
func (s Side) readAddons(key string, out Output, seen latest) error {
	contents, err := out.Contents(out.Renames.FileKey(key))
	if err != nil {
		return err
	}
	given := map[Subject]any{}
	for _, c := range contents {
		given[Subject{Kind: Addon, Addon: c.Addon}], given[Subject{Kind: Values, Addon: c.Addon}] = object{}, c.Values
		for _, o := range c.Objects {
			given[Subject{Kind: Object, Addon: c.Addon, Name: late.Describe(addon.ObjectID(o))}] = o
		}
	}
	var apis []string
	for name, r := range out.Releases[key] {
		apis, r.Provides = append(apis, r.apis()...), nil
		s.dirs[r.Path], r.Dir = r.Dir, ""
		given[Subject{Kind: Addon, Addon: name}] = r
	}
	s.apis[key] = chartdir.JoinAPIs(apis)
	for subject, node := range given {
		last := seen[subject]
		if !tree.Equal(last.given, node) {
			if last.kept, err = tree.Of(tree.MapStrings(node, late.Describe)); err != nil {
				return fmt.Errorf("read the %s: %w", subject, err)
			}
			last.given = node
			seen[subject] = last
		}
		s.clusters[key][subject] = last.kept
	}
	return nil
}
