package images

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
)

const lockHeader = `# The digests that stacks with keelson:images.locked deploy. Commit this file.
# "keelson lock STACK" records what STACK is running, and keeps the other entries.
`

// A Change is one entry that UpdateLock wrote.
type Change struct {
	Image string `json:"image"`
	From  string `json:"from,omitempty"` // Empty for a new entry.
	To    string `json:"to"`
}

// UpdateLock records digests, by Ref.String(), in dir's lock file and returns what changed, sorted. It removes no
// entry, because prod may still run a tag that stage has left behind. One bad or stand-in digest stops it all.
func UpdateLock(dir string, digests map[string]string) ([]Change, error) {
	lock, err := ReadLock(dir)
	if err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, image := range slices.Sorted(maps.Keys(digests)) {
		digest := digests[image]
		err = errors.Join(err, checkEntry(image, digest))
		if lock[image] != digest {
			changes = append(changes, Change{image, lock[image], digest})
			lock[image] = digest
		}
	}
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return changes, nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%sversion: %d\nimages:\n", lockHeader, lockVersion)
	for _, image := range slices.Sorted(maps.Keys(lock)) {
		fmt.Fprintf(&text, "  %q: %s\n", image, lock[image])
	}
	if err := replaceFile(filepath.Join(dir, LockFile), text.String()); err != nil {
		return nil, fmt.Errorf("writing %s: %w", LockFile, err)
	}
	return changes, nil
}

// replaceFile writes through a link, if the file is one.
func replaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return atomicfile.Write(path, strings.NewReader(text), 0o644)
}
