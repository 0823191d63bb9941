package images

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/imageref"
)

// LockFile holds the digests of locked stacks, in the project's folder.
const LockFile = "images.lock.yaml"

const (
	lockVersion = 1
	restore     = "restore the file from Git, or delete it and run `keelson lock STACK`"
)

var (
	conflictMarker = regexp.MustCompile(`(?m)^<<<<<<< `)
	yamlError      = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// ReadLock returns the digests in dir's lock file, by Ref.String(). No file is an empty lock.
func ReadLock(dir string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(dir, LockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]string{}, nil
	}
	if err != nil {
		return nil, err
	}
	root, err := lockDocument(text)
	if err != nil {
		return nil, err
	}
	// The version comes first: a newer format may have other keys.
	if err := checkLockVersion(root); err != nil {
		return nil, err
	}
	digests := map[string]string{}
	err = eachEntry(root, func(key, value *yaml.Node) error {
		switch {
		case key.Value == "version", key.Value == "images" && value.Tag == "!!null":
			return nil
		case key.Value != "images":
			return lockError(key.Line, "unknown key %q: remove it, since the only keys are version and images", key.Value)
		case value.Kind != yaml.MappingNode:
			return lockError(value.Line, "images is not a map: write one `IMAGE: DIGEST` on each line")
		}
		return eachEntry(value, func(image, digest *yaml.Node) error {
			if err := checkEntry(image.Value, digest.Value); err != nil {
				return lockError(image.Line, "%v", err)
			}
			digests[image.Value] = digest.Value
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return digests, nil
}

// lockDocument returns the file's one top-level map.
func lockDocument(text []byte) (*yaml.Node, error) {
	if at := conflictMarker.FindIndex(text); at != nil {
		return nil, lockError(1+bytes.Count(text[:at[0]], []byte("\n")), "a merge conflict is unresolved: keep one digest for each image, and remove the markers")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, extra yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(&extra)
	}
	switch {
	case err == nil:
		return nil, lockError(extra.Line, "a second document starts here: remove it")
	case !errors.Is(err, io.EOF):
		line, reason := 1, err.Error()
		if match := yamlError.FindStringSubmatch(reason); match != nil {
			line, _ = strconv.Atoi(match[1])
			reason = reason[len(match[0]):]
		}
		return nil, lockError(line, "this is not YAML (%s): %s", reason, restore)
	case len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode:
		return nil, lockError(document.Line, "expected the keys version and images: %s", restore)
	}
	return document.Content[0], nil
}

func checkLockVersion(root *yaml.Node) error {
	for i := 0; i < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		if key.Value != "version" {
			continue
		}
		switch version, _ := strconv.Atoi(value.Value); {
		case version > lockVersion:
			return lockError(key.Line, "format version %d is newer than this Keelson, which reads version %d: upgrade Keelson", version, lockVersion)
		case version != lockVersion:
			return lockError(key.Line, "%q is not a format version: write `version: %d`", value.Value, lockVersion)
		}
		return nil
	}
	return lockError(root.Line, "the format version is missing: add `version: %d`", lockVersion)
}

// eachEntry visits a map's entries and returns all their problems, repeated keys included.
func eachEntry(mapping *yaml.Node, visit func(key, value *yaml.Node) error) error {
	var problems []error
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if line, seen := lines[key.Value]; seen {
			problems = append(problems, lockError(key.Line, "this key is also on line %d: keep one of them", line))
			continue
		}
		lines[key.Value] = key.Line
		problems = append(problems, visit(key, mapping.Content[i+1]))
	}
	return errors.Join(problems...)
}

// checkEntry holds for what is read and for what is written.
func checkEntry(image, digest string) error {
	switch ref, err := imageref.Parse(image); {
	case err != nil:
		return err
	case !imageref.IsDigest(digest):
		return fmt.Errorf("image %s has no valid digest: %s", image, imageref.DigestForm)
	case ref.Digest != "" && ref.Digest != digest:
		return fmt.Errorf("image %s is given another digest than its own: make them the same", image)
	case digest == standIn(image):
		return fmt.Errorf("image %s has a stand-in digest, which the sandbox made up: lock a stack that runs on AWS, or use a registry on loopback", image)
	}
	return nil
}

func lockError(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", LockFile, max(line, 1), fmt.Sprintf(format, args...))
}
