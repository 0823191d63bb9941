package gitrepo

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Place is where a project lies in a Git work tree.
type Place struct {
	// Root is the work tree's folder, and Folder leads from there to the project. It is "." at the root.
	Root, Folder string
}

// Locate finds the work tree whose commits would hold the project in dir, which need not exist yet. It fails if git
// knows none, or if that work tree ignores the project.
func Locate(ctx context.Context, dir string) (Place, bool) {
	missing := "."
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir, missing = filepath.Dir(dir), path.Join(filepath.Base(dir), missing)
	}
	out, err := git(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return Place{}, false
	}
	if _, err := git(ctx, dir, "check-ignore", "--quiet", "--", "./"+path.Join(missing, "Pulumi.yaml")); err == nil {
		return Place{}, false
	}
	root, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	return Place{Root: root, Folder: path.Join(prefix, missing)}, true
}

// ClonesAnother reports whether the work tree has remotes, and none of them is named like this repository. Only the last
// part of each URL counts, since mirrors, forks and SSH's aliases change the rest.
func (p Place) ClonesAnother(ctx context.Context, repo string) bool {
	remotes, err := git(ctx, p.Root, "config", "--get-regexp", `^remote\..*\.url$`)
	if err != nil {
		return false // It has none.
	}
	for remote := range strings.Lines(remotes) {
		if strings.EqualFold(lastPart(remote), lastPart(repo)) {
			return false
		}
	}
	return true
}

func lastPart(url string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.TrimSpace(url), ":", "/")), ".git")
}

// Correction says how to make keelson:gitops.path name the project's folder. It is empty if it already does.
func (p Place) Correction(configured string) string {
	switch p.Folder {
	case path.Clean(configured):
		return ""
	case ".":
		return "remove path from keelson:gitops"
	}
	return "under keelson:gitops, write path: " + strconv.Quote(p.Folder)
}
