// Package diff says what each cluster of a stack gets from a change to its project.
//
// It reads each side from what `keelson render` and `keelson plan --json` write, since the base may be another program's.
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
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

type object = map[string]any

// Kind is a kind of thing that a stack declares.
type Kind string

// The kinds. A manifest is an object that a chart renders, and a resource is whatever else Pulumi manages.
const (
	Cluster     Kind = "cluster"
	Addon       Kind = "addon"
	Application Kind = "application"
	Secret      Kind = "secret"
	Values      Kind = "values"
	Object      Kind = "object"
	Resource    Kind = "resource"
	Manifest    Kind = "manifest"
	Rollout     Kind = "rollout"
)

// Subject names a thing within a cluster or a stack.
type Subject struct {
	Kind  Kind   `json:"kind"`
	Addon string `json:"addon,omitempty"`
	// Type is a resource's.
	Type string `json:"type,omitempty"`
	// Name leaves out the cluster's key.
	Name string `json:"name,omitempty"`
}

// things holds what a cluster has, or what a stack has besides its clusters.
type things map[Subject]object

// Side is a stack at one revision. Its zero value is a stack that does not exist.
type Side struct {
	stack    things
	clusters map[string]things
	// inside holds what pulumi-eks declares for each cluster.
	inside map[string]things
	// names holds each cluster's name in EKS.
	names map[string]string
	// apis holds the kinds that each cluster's add-ons provide.
	apis map[string][]string
	// dirs holds where the project's own charts are, by their paths.
	dirs map[string]string
	// ciphertexts holds the stack file's encrypted values, by key.
	ciphertexts map[string]string
	// planned holds every resource, for its cost.
	planned []resource
	// rings have the clusters under their keys in the stack file.
	rings []rollout.Ring
	// renames hold the clusters' keys in the stack file. The maps above go by first keys, as the plan does.
	renames stackfile.Renames
}

// Output is what a program says of a stack.
type Output struct {
	StackFile []byte
	// Rendered is the folder that render has written.
	Rendered string
	Plan     []byte
	Releases Releases
	Renames  stackfile.Renames
}

// Read takes a stack apart.
func Read(out Output) (Side, error) {
	s := Side{stack: things{}, clusters: map[string]things{}, inside: map[string]things{}, names: map[string]string{}, apis: map[string][]string{}, dirs: map[string]string{}}
	s.renames = out.Renames
	p, err := readPlan(out.Plan)
	if err != nil {
		return s, err
	}
	s.planned = p.Resources
	for key := range p.Clusters {
		s.clusters[key] = things{{Kind: Cluster}: {}}
	}
	for key, has := range s.clusters {
		if err := has.readRendered(filepath.Join(out.Rendered, "clusters", out.Renames.FileKey(key))); err != nil {
			return s, err
		}
		for name, r := range out.Releases[key] {
			s.apis[key], r.Provides = append(s.apis[key], r.apis()...), nil
			s.dirs[r.Path], r.Dir = r.Dir, ""
			if has[Subject{Kind: Addon, Addon: name}], err = tree.Of(r); err != nil {
				return s, err
			}
		}
	}
	for _, r := range p.Resources {
		s.place(r)
	}
	s.placeRings(p)
	s.ciphertexts, err = ciphertexts(out.StackFile)
	return s, err
}

func (has things) readRendered(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) { // a cluster may have no add-ons
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		name := entry.Name()
		values, err := readYAML(filepath.Join(dir, name, "values.yaml"))
		objects, objectsErr := readYAML(filepath.Join(dir, name, "objects.yaml"))
		if err := errors.Join(err, objectsErr); err != nil {
			return err
		}
		has[Subject{Kind: Addon, Addon: name}] = object{}
		has[Subject{Kind: Values, Addon: name}] = object{}
		for _, document := range values {
			has[Subject{Kind: Values, Addon: name}] = document
		}
		for _, o := range objects {
			has[Subject{Kind: Object, Addon: name, Name: addon.ObjectID(o)}] = o
		}
	}
	return nil
}

// readYAML keeps nulls, which mean something among Helm values.
func readYAML(name string) (documents []object, err error) {
	content, err := os.ReadFile(name)
	for decoder := yaml.NewDecoder(strings.NewReader(string(content))); err == nil; {
		var document object
		if err = decoder.Decode(&document); err == nil {
			document, err = tree.Of(document)
			documents = append(documents, document)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read what render wrote: %w", err)
	}
	return documents, nil
}
