package sources

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout fetches as Argo CD's repo-server does, and returns the working tree.
func (f *fixture) checkout(url, revision string) string {
	f.Helper()
	dir := f.TempDir()
	f.run(dir, "git", "init", "--quiet")
	f.run(dir, "git", "remote", "add", "origin", url)
	f.run(dir, "git", "fetch", "origin", "--tags", "--force", "--prune")
	if !commitID.MatchString(revision) {
		revision = f.tip(url, revision)
	}
	f.run(dir, "git", "checkout", "--force", revision)
	return dir
}

func (f *fixture) tip(url, revision string) string {
	f.Helper()
	commit, _, _ := strings.Cut(f.run(f.home, "git", "ls-remote", "--exit-code", url, revision), "\t")
	return commit
}

func (f *fixture) files(dir string) string {
	return strings.Join(strings.Fields(f.run(dir, "git", "ls-files")), " ")
}

// commit makes dir a repository, and commits the files even if they are ignored.
func (f *fixture) commit(dir string, files map[string]string) string {
	f.Helper()
	f.run(f.write(dir, files), "git", "init", "--quiet")
	f.run(dir, "git", "add", "--force", ".")
	f.run(dir, "git", "commit", "--quiet", "--message", "m")
	return f.run(dir, "git", "rev-parse", "HEAD")
}

// state changes whenever anything in dir is written.
func (f *fixture) state(dir string) string {
	var state strings.Builder
	f.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&state, path, info.Size(), info.ModTime())
		}
		return err
	}))
	return state.String()
}

func TestTheWorkingTreeIsServedWithoutTouchingTheProject(t *testing.T) {
	f := newFixtureWithTools(t)
	project := t.TempDir()
	f.commit(filepath.Join(project, "module"), map[string]string{"inner": ""})
	head := f.commit(project, map[string]string{".gitignore": "*.log", "edited": "old", "deleted": "", "forced.log": ""})
	f.commit(filepath.Join(project, "unrelated"), map[string]string{"inner": ""})
	f.must(os.Remove(filepath.Join(project, "deleted")))
	f.write(project, map[string]string{
		"edited": "new", "dir/added": "", "ignored.log": "", "excluded": "", ".git/info/exclude": "excluded",
		".git/config": "[not valid", "home/.gitconfig": "[not valid", "home/.gitignore": "*",
	})
	t.Setenv("HOME", filepath.Join(project, "home"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(project, ".git", "index"))

	before := f.state(project)
	url := f.publish(Content{ProjectDir: project, Revisions: []string{"main", head}}).GitURL
	f.equal("project", f.state(project), before)
	dir := f.checkout(url, "main")
	f.equal("files", f.files(dir), ".gitignore dir/added edited forced.log module/inner")
	f.equal("content", f.run(dir, "git", "show", "HEAD:edited"), "new")
}

func TestBeyondAProjectsFolderOnlyTrackedFilesAreServed(t *testing.T) {
	f := newFixtureWithTools(t)
	root := t.TempDir()
	f.commit(root, map[string]string{".gitignore": "*.log", "web/tracked": "old"})
	f.write(root, map[string]string{"web/tracked": "new", "web/private": "", "i/private": "", "[infra]/added": "", "[infra]/ignored.log": ""})

	dir := f.checkout(f.publish(Content{ProjectDir: root, Folder: "[infra]"}).GitURL, "HEAD")
	f.equal("files", f.files(dir), ".gitignore [infra]/added web/tracked")
	f.equal("content", f.run(dir, "git", "show", "HEAD:web/tracked"), "new")
}

func TestOnlyAChangeMakesACommit(t *testing.T) {
	f := newFixtureWithTools(t)
	project := f.write(t.TempDir(), map[string]string{"a": "1"})
	f.dir = filepath.Join(project, "sandbox") // the server's own files are no change
	f.restart()
	content := Content{ProjectDir: project, Revisions: []string{"HEAD", "release/x", "v1.0.0", "20260131"}}
	first := f.tip(f.publish(content).GitURL, "HEAD")
	f.restart()
	f.equal("unchanged", f.tip(f.publish(content).GitURL, "HEAD"), first)

	f.write(project, map[string]string{"a": "2"})
	url := f.publish(content).GitURL
	dir := f.checkout(url, "HEAD")
	f.equal("parent", f.run(dir, "git", "rev-parse", "HEAD^"), first)
	f.equal("files", f.files(dir), "a")
	for _, ref := range []string{"refs/heads/release/x", "refs/tags/v1.0.0", "refs/heads/20260131"} {
		f.equal(ref, f.tip(url, ref), f.tip(url, "HEAD"))
	}
}

func TestACommitIsServedFromTheProjectsHistory(t *testing.T) {
	f := newFixtureWithTools(t)
	origin := t.TempDir()
	f.commit(origin, map[string]string{"a": "first"})
	old := f.commit(origin, map[string]string{"a": "old"})
	f.commit(origin, map[string]string{"a": "new"})
	linked := filepath.Join(t.TempDir(), "linked")
	f.run(origin, "git", "worktree", "add", "--quiet", linked)

	url := f.publish(Content{ProjectDir: linked, Revisions: []string{old, old[:10]}}).GitURL
	f.equal("at the commit", f.run(f.checkout(url, old), "git", "show", "HEAD:a"), "old")
	f.equal("files at HEAD", f.files(f.checkout(url, "HEAD")), "a")
}

func TestARevisionThatCannotBeServedIsExplained(t *testing.T) {
	f := newFixtureWithTools(t)
	origin, shallow := t.TempDir(), t.TempDir()
	f.commit(origin, map[string]string{"a": "1"})
	head := f.commit(origin, map[string]string{"a": "2"})
	f.run(shallow, "git", "clone", "--quiet", "--depth=1", "file://"+origin, ".")

	f.refuses(Content{ProjectDir: shallow, Revisions: []string{head}}, "git fetch --unshallow")
	f.refuses(Content{ProjectDir: origin, Revisions: []string{strings.Repeat("a", 40)}}, "not in the project's Git history")
	f.refuses(Content{ProjectDir: origin, Revisions: []string{"v1.*"}}, "cannot serve the revision")
}

func TestTheRepositoryRefusesAPush(t *testing.T) {
	f := newFixtureWithTools(t)
	url := f.publish(Content{ProjectDir: t.TempDir()}).GitURL
	out, err := f.command(f.checkout(url, "HEAD"), "git", "push", "origin", "HEAD:refs/heads/new").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "read-only") {
		t.Errorf("push: %v: %s", err, out)
	}
}
