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
	"path"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/charts"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const timeout = 3 * time.Minute

// StaleChartFiles lists the files of the chart that are missing, different or surplus at a revision of a repository,
// for a project in that folder of it. It changes nothing in the checkout, whose credentials and objects it uses where it can.
func StaleChartFiles(ctx context.Context, checkout, repo, revision, folder string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listing, err := listInCheckout(ctx, checkout, repo, revision, folder)
	if err != nil {
		if listing, err = listFetched(ctx, repo, revision, folder); err != nil {
			return nil, err
		}
	}
	found := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") { // MODE TYPE ID, a tab, and the path
		if about, file, ok := strings.Cut(entry, "\t"); ok {
			found[file] = about[strings.LastIndex(about, " ")+1:]
		}
	}
	var stale []string
	err = fs.WalkDir(charts.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := charts.Files.ReadFile(name)
		file := path.Join(folder, "charts", name)
		if found[file] != blobID(content) && found[file] != blobID(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) {
			stale = append(stale, file)
		}
		delete(found, file)
		return err
	})
	return append(stale, slices.Sorted(maps.Keys(found))...), err
}

// StaleChartFix says what to do about the files that StaleChartFiles lists.
func StaleChartFix(ctx context.Context, checkout, folder string) string {
	const push = "push this project's charts folder there, or name a revision that has it"
	if place, found := Locate(ctx, checkout); found && place.Correction(folder) != "" {
		return place.Correction(folder) + "; or " + push
	}
	return push
}

func blobID(content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))) //nolint:gosec // see the import
}

// listInCheckout asks the repository what a branch or tag points at, and fails unless the checkout has that commit.
func listInCheckout(ctx context.Context, checkout, repo, revision, folder string) (string, error) {
	refs, err := git(ctx, checkout, "ls-remote", "--exit-code", "--", repo, "refs/heads/"+revision, "refs/tags/"+revision)
	if err != nil {
		return "", err
	}
	commit, _, _ := strings.Cut(refs, "\t")
	return listChart(ctx, checkout, commit, folder)
}

func listFetched(ctx context.Context, repo, revision, folder string) (string, error) {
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
	return listChart(ctx, scratch, "FETCH_HEAD", folder)
}

func listChart(ctx context.Context, dir, commit, folder string) (string, error) {
	return git(ctx, dir, "ls-tree", "-r", "-z", "--full-tree", commit, "--", ":(literal)"+gitops.ChartIn(folder))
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
