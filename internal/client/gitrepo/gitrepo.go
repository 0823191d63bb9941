// Package gitrepo checks that the project's Git repository holds the chart that Argo CD and Flux will read.
package gitrepo

import (
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // Git names files by it
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/charts"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const timeout = 3 * time.Minute

// StaleChartFiles lists the files of the chart that are missing, different or surplus at a revision of a repository.
// It changes nothing in the checkout, whose credentials and objects it uses where it can.
func StaleChartFiles(ctx context.Context, checkout, repo, revision string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listing, err := listInCheckout(ctx, checkout, repo, revision)
	if err != nil {
		if listing, err = listFetched(ctx, repo, revision); err != nil {
			return nil, err
		}
	}
	found := map[string]string{}
	for line := range strings.Lines(listing) { // MODE TYPE ID, a tab, and the path
		about, path, _ := strings.Cut(strings.TrimSpace(line), "\t")
		found[path] = about[strings.LastIndex(about, " ")+1:]
	}
	var stale []string
	err = fs.WalkDir(charts.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := charts.Files.ReadFile(name)
		path := "charts/" + name
		if found[path] != blobID(content) && found[path] != blobID(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) {
			stale = append(stale, path)
		}
		delete(found, path)
		return err
	})
	return append(stale, slices.Sorted(maps.Keys(found))...), err
}

func blobID(content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))) //nolint:gosec // see the import
}

// listInCheckout asks the repository what a branch or tag points at, and fails unless the checkout has that commit.
func listInCheckout(ctx context.Context, checkout, repo, revision string) (string, error) {
	refs, err := git(ctx, checkout, "ls-remote", "--exit-code", "--", repo, "refs/heads/"+revision, "refs/tags/"+revision)
	if err != nil {
		return "", err
	}
	commit, _, _ := strings.Cut(refs, "\t")
	return listChart(ctx, checkout, commit)
}

func listFetched(ctx context.Context, repo, revision string) (string, error) {
	scratch, err := os.MkdirTemp("", "keelson-git-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, args := range [][]string{
		{"init", "--quiet", "--bare"},
		{"remote", "add", "--", "origin", repo},
		{"fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "--", "origin", revision},
	} {
		if _, err := git(ctx, scratch, args...); err != nil {
			return "", err
		}
	}
	return listChart(ctx, scratch, "FETCH_HEAD")
}

func listChart(ctx context.Context, dir, commit string) (string, error) {
	return git(ctx, dir, "ls-tree", "-r", "--full-tree", commit, "--", gitops.ChartPath)
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	// A Git hook's variables would point these commands at the user's own repository.
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_DIR=") || strings.HasPrefix(pair, "GIT_WORK_TREE=")
	})
	cmd.Dir, cmd.Stderr, cmd.Env, cmd.WaitDelay = dir, &problems, append(env, "GIT_TERMINAL_PROMPT=0"), time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(problems.String()))
	}
	return string(out), nil
}
