package sources

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// maxGitRequest bounds a fetch request, which only lists commits.
const maxGitRequest = 16 << 20

// repository is the sandbox's own bare Git repository. Every git command runs on it, never on the project's,
// so none of the user's configuration, hooks or filters takes part.
type repository struct {
	git  string // the program
	home string // the server's folder
}

func (r repository) dir() string { return filepath.Join(r.home, "project.git") }

func (r repository) environment() []string {
	return []string{
		"PATH=" + filepath.Dir(r.git) + ":/usr/bin:/bin", "HOME=" + r.home, "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Keelson sandbox", "GIT_AUTHOR_EMAIL=sandbox@keelson.invalid",
		"GIT_COMMITTER_NAME=Keelson sandbox", "GIT_COMMITTER_EMAIL=sandbox@keelson.invalid",
	}
}

// invocation is what a git command gets besides its arguments.
type invocation struct {
	workTree string
	env      []string
	stdin    string
}

// run returns the command's output without its last newline.
func (r repository) run(ctx context.Context, in invocation, args ...string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// A git that is killed leaves lock files behind, and these commands are short: let it finish.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), r.git, args...)
	cmd.Dir = r.home
	cmd.Env = slices.Concat(r.environment(), in.env, []string{"GIT_DIR=" + r.dir()})
	if in.workTree != "" {
		cmd.Dir = in.workTree
		cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+in.workTree)
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(in.stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// publish snapshots the project and points the revisions at the snapshot, all of them or none.
func (r repository) publish(ctx context.Context, project, folder string, revisions []string) error {
	if r.git == "" {
		return errors.New("git is not among the sandbox's tools")
	}
	project, err := filepath.Abs(project)
	if err == nil {
		project, err = filepath.EvalSymlinks(project)
	}
	if err != nil {
		return err
	}
	if err := r.create(ctx); err != nil {
		return err
	}
	snapshot, err := r.snapshot(ctx, project, folder)
	if err != nil {
		return err
	}
	targets := map[string]string{snapshotRef: snapshot}
	for _, revision := range revisions {
		ref, commit, err := r.resolve(ctx, project, revision, snapshot)
		if err != nil {
			return err
		}
		targets[ref] = commit
	}
	var updates strings.Builder
	for ref, commit := range targets {
		fmt.Fprintf(&updates, "update %s %s\n", ref, commit)
	}
	_, err = r.run(ctx, invocation{stdin: updates.String()}, "update-ref", "--stdin")
	return err
}

func (r repository) create(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(r.dir(), "objects")); err == nil {
		return nil
	}
	if err := os.MkdirAll(r.home, 0o700); err != nil {
		return err
	}
	_, err := r.run(ctx, invocation{}, "init", "--quiet", "--bare", "--template=", "--object-format=sha1",
		"--initial-branch="+strings.TrimPrefix(snapshotRef, "refs/heads/"))
	return err
}

// serve speaks the fetching half of Git's smart HTTP protocol.
func (r repository) serve(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodPost && request.URL.Query().Get("service") != "git-upload-pack" {
		http.Error(w, "the sandbox's repository is read-only: edit the project and run `keelson up`", http.StatusForbidden)
		return
	}
	// CGI needs the body's length, and git sends a large request in chunks.
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxGitRequest))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request = request.Clone(request.Context())
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend := cgi.Handler{
		Path: r.git, Args: []string{"-c", "uploadpack.allowAnySHA1InWant=true", "http-backend"},
		Root: "/git", Dir: r.home,
		Env: append(r.environment(), "GIT_PROJECT_ROOT="+r.home, "GIT_HTTP_EXPORT_ALL=1"),
	}
	backend.ServeHTTP(w, request)
}
