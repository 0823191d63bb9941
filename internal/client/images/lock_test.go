package images

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func lockIn(t *testing.T, text string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, LockFile), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func lockText(dir string) string { return string(must(os.ReadFile(filepath.Join(dir, LockFile)))) }

func TestNoFileIsAnEmptyLock(t *testing.T) {
	for _, dir := range []string{t.TempDir(), lockIn(t, "version: 1\nimages:\n")} {
		if lock, err := ReadLock(dir); err != nil || lock == nil || len(lock) > 0 {
			t.Errorf("got %#v and %v", lock, err)
		}
	}
}

func TestUpdatesAreSortedAndKeepOtherStacksEntries(t *testing.T) {
	dir := t.TempDir()
	must(UpdateLock(dir, map[string]string{"shop:main": digestA, "cart:1": digestA}))
	changes := must(UpdateLock(dir, map[string]string{"shop:main": digestB, "[::1]:5000/api:1": digestB}))
	if want := []Change{{"[::1]:5000/api:1", "", digestB}, {"shop:main", digestA, digestB}}; !slices.Equal(changes, want) {
		t.Errorf("got %v, want %v", changes, want)
	}
	want := lockHeader + "version: 1\nimages:\n" +
		`  "[::1]:5000/api:1": ` + digestB + "\n" + `  "cart:1": ` + digestA + "\n" + `  "shop:main": ` + digestB + "\n"
	if got := lockText(dir); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := must(ReadLock(dir)); !maps.Equal(got, map[string]string{"[::1]:5000/api:1": digestB, "cart:1": digestA, "shop:main": digestB}) {
		t.Errorf("read back %v", got)
	}
	if files := must(os.ReadDir(dir)); len(files) != 1 || must(files[0].Info()).Mode() != 0o644 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestAFileFromWindowsIsReadAndLeftAloneWhenNothingChanges(t *testing.T) {
	text := "\ufeff# Ours.\r\nversion: 1\r\nimages:\r\n  shop:main: " + digestA + "\r\n"
	dir := lockIn(t, text)
	if changes, err := UpdateLock(dir, map[string]string{"shop:main": digestA}); err != nil || len(changes) > 0 || lockText(dir) != text {
		t.Errorf("got %v, %v and %q", changes, err, lockText(dir))
	}
}

func TestOneStandInStopsTheWholeUpdate(t *testing.T) {
	const text = "version: 1\n"
	dir := lockIn(t, text)
	_, err := UpdateLock(dir, map[string]string{"cart:1": digestA, "shop:1": standIn("shop:1")})
	wantError(t, err, "shop:1 has a stand-in digest")
	if lockText(dir) != text {
		t.Errorf("wrote %s", lockText(dir))
	}
}

func TestABadFileIsRefusedByLineAndNeverOverwritten(t *testing.T) {
	const head = "version: 1\nimages:\n"
	entry := "  shop:1: " + digestA + "\n"
	for _, c := range []struct {
		text string
		want []string
	}{
		{"", []string{":1: expected the keys", "keelson lock"}},
		{"- shop\n", []string{":1: expected the keys"}},
		{"images: {}\n", []string{":1: the format version is missing"}},
		{"future: true\nversion: 2\n", []string{":2: format version 2 is newer", "upgrade Keelson"}},
		{"version: one\n", []string{":1:", "write `version: 1`"}},
		{"version: 1\nimage: {}\n", []string{`:2: unknown key "image"`}},
		{"version: 1\nimages: [shop]\n", []string{":2: images is not a map"}},
		{head + "\tshop:1: x\n", []string{":3: this is not YAML", "restore the file"}},
		{head + entry + entry, []string{":4: this key is also on line 3"}},
		{head + entry + "images: {}\n", []string{":4: this key is also on line 2"}},
		{head + "  shop: " + digestA + "\n  cart:1: latest\n  api:1: [x]\n", []string{`:3: image "shop" has no tag`, ":4: image cart:1 has no valid digest", ":5: image api:1"}},
		{head + "  shop@" + digestA + ": " + digestB + "\n", []string{":3:", "another digest than its own"}},
		{head + "  shop:1: " + standIn("shop:1") + "\n", []string{":3:", "stand-in"}},
		{head + "<<<<<<< HEAD\n" + entry + "=======\n" + entry + ">>>>>>> main\n", []string{":3: a merge conflict"}},
		{head + entry + "---\n" + head, []string{":4: a second document"}},
	} {
		t.Run(c.want[0], func(t *testing.T) {
			dir := lockIn(t, c.text)
			_, err := ReadLock(dir)
			wantError(t, err, append(c.want, LockFile+":")...)
			if _, err := UpdateLock(dir, map[string]string{"shop:1": digestB}); err == nil || lockText(dir) != c.text {
				t.Errorf("got %v, and wrote %s", err, lockText(dir))
			}
		})
	}
}
