// Package baseline copies a Git revision of a project into a scratch folder, and builds its program if that differs.
// It changes neither the work tree nor the index.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Export is a copy of a repository at one commit.
type Export struct {
	Commit string
	// Dir is the project's folder in the copy. It does not exist if the commit had no such folder.
	Dir string

	scratch string
	// root is the top of the copy, and workTree that of the user's.
	root, workTree string
}

// New exports a revision of the repository that holds a project, into an empty folder.
func New(ctx context.Context, project, ref, scratch string) (*Export, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("git is not on PATH: install it, since --base names a Git revision")
	}
	about, err := run(ctx, project, nil, "git", "rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("--base needs the project to be in a Git repository: %w", err)
	}
	lines := strings.Split(about, "\n")
	shallow, root := lines[0] == "true", filepath.Join(scratch, "tree")
	e := &Export{Dir: filepath.Join(root, lines[2]), scratch: scratch, root: root, workTree: lines[1]}

	found, err := run(ctx, project, nil, "git", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if e.Commit = strings.TrimSpace(found); err != nil || strings.HasPrefix(e.Commit, "^") {
		fix := "name a branch, tag or commit that has been fetched, such as origin/main"
		if shallow {
			fix = "the clone is shallow, so fetch it first, as with `git fetch --depth=1 origin main`, and pass --base FETCH_HEAD"
		}
		return nil, fmt.Errorf("--base %q is no commit of this repository: %s", ref, fix)
	}

	// Unlike git archive, a checkout leaves nothing out. It gets an index of its own.
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"), "GIT_LFS_SKIP_SMUDGE=1"}
	plain := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor="}
	for _, args := range [][]string{{"read-tree", e.Commit}, {"checkout-index", "--all", "--prefix=" + root + "/"}} {
		if _, err := run(ctx, e.workTree, env, "git", slices.Concat(plain, args)...); err != nil {
			return nil, fmt.Errorf("cannot copy the files of %q: %w", ref, err)
		}
	}
	return e, nil
}

// present returns where the work tree has a path of the copy.
func (e *Export) present(path string) string {
	relative, _ := filepath.Rel(e.root, path) // both are absolute
	return filepath.Join(e.workTree, relative)
}

func (e *Export) holds(path string) bool {
	relative, err := filepath.Rel(e.root, path)
	return err == nil && filepath.IsLocal(relative)
}

// run returns what a program prints. Its error holds the program's own.
func run(ctx context.Context, dir string, env []string, name string, args ...string) (string, error) {
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	// A Git hook's variables, or a workspace's, would point the program at the user's own files.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		variable, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, variable) || variable == "GOWORK" && pair != "GOWORK=off"
	}), env...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &problems, time.Second
	out, err := cmd.Output()
	if text := strings.TrimSpace(problems.String()); err != nil && text != "" {
		err = errors.New(text)
	}
	return string(out), err
}
