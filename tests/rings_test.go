package tests

import (
	"maps"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// untouched returns a check that nothing has written these objects, apart from their status.
func (c cluster) untouched(paths ...string) func(*testing.T) {
	read := func() map[string]any {
		versions := map[string]any{}
		for _, path := range paths {
			metadata := tree.Get[object](c.get(path), "metadata")
			if versions[path+" uid"], versions[path] = c.uid(path), metadata["generation"]; versions[path] == nil {
				versions[path] = metadata["resourceVersion"]
			}
			if strings.HasPrefix(path, applications) { // Its status counts as a generation.
				versions[path] = c.text(path, "spec", "source", "helm", "values")
			}
		}
		return versions
	}
	before := read()
	return func(t *testing.T) {
		t.Helper()
		if after := read(); !maps.Equal(before, after) {
			t.Errorf("objects were written:\nbefore %.300v\nafter  %.300v", before, after)
		}
	}
}

// tryRings brings rings and a broken image in one update, and takes both back with the next.
func (f *fleetStory) tryRings() {
	f.step("a broken image stops at the first ring, and the revert heals it", func(t *testing.T) {
		wantOnB, wantOnHub := f.b.untouched(certManager), f.hub.untouched(certManager, applications+"dev.b", applications+"dev.b.cert-manager")
		before, tag := f.sections["dev"]["addons"], certManagerTag(f.a)
		f.set("dev", "rollout: {rings: [{keelson.dev/cluster: a}], soak: 0s}")
		f.setShared("email: two@example.com, values: {image: {tag: broken}}", "note: first")
		f.startUp("dev", "--timeout", "5s").exits(1, "The rollout stopped in ring 1 (keelson.dev/cluster=a), on a.")
		f.hub.awaitHeldBack("dev.a", "dev.a.cert-manager")
		wantOnB(t)
		wantOnHub(t)

		f.sections["dev"]["addons"] = before
		f.set("dev", "rollout: {}")
		f.up("dev")
		if got := certManagerTag(f.a); got != tag {
			t.Errorf("the canary has the tag %s, want %s", got, tag)
		}
		wantOnB(t)
	})
}
