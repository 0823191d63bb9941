package sources

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// snapshotRef is the branch of snapshots, which HEAD names.
const snapshotRef = "refs/heads/keelson-sandbox"

// snapshot returns a commit of the project's working tree: the last one, if the content is the same.
func (r repository) snapshot(ctx context.Context, project, folder string) (string, error) {
	scratch, err := os.MkdirTemp(r.home, "snapshot-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}

	files, err := r.listFiles(ctx, project, folder, index)
	if err != nil {
		return "", err
	}
	if files, err = r.withoutOwnFiles(project, files); err != nil {
		return "", err
	}
	// --remove passes over a file that has vanished since it was listed.
	add := invocation{workTree: project, env: index, stdin: strings.Join(files, "\x00")}
	if _, err := r.run(ctx, add, "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := r.run(ctx, invocation{env: index}, "write-tree")
	if err != nil {
		return "", err
	}
	last, err := r.run(ctx, invocation{}, "for-each-ref", "--format=%(objectname) %(tree)", snapshotRef)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "-m", "Snapshot of the working tree", tree}
	if commit, lastTree, ok := strings.Cut(last, " "); lastTree == tree {
		return commit, nil
	} else if ok {
		args = append(args, "-p", commit)
	}
	return r.run(ctx, invocation{}, args...)
}

// listFiles returns what a commit of dir would hold after adding one of its folders: the files that are tracked, and
// those in the folder that are not ignored. A submodule's files count as the project's own.
func (r repository) listFiles(ctx context.Context, dir, folder string, emptyIndex []string) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	var tracked string
	if own, ok := gitDirOf(dir); ok {
		if exclude := filepath.Join(own.common, "info", "exclude"); exists(exclude) {
			args = append(args, "--exclude-from="+exclude)
		}
		// An index that cannot be read apart from its repository, such as a split one, adds nothing.
		in := invocation{workTree: dir, env: []string{"GIT_INDEX_FILE=" + filepath.Join(own.private, "index")}}
		tracked, _ = r.run(ctx, in, "ls-files", "-z", "--cached")
	}
	args = append(args, "--", ":(literal)"+path.Clean(folder))
	unignored, err := r.run(ctx, invocation{workTree: dir, env: emptyIndex}, args...)
	if err != nil {
		return nil, err
	}
	var files []string
	for name := range strings.SplitSeq(unignored+tracked, "\x00") {
		// A trailing slash marks a nested repository. If it is a submodule, it is also among the tracked.
		if name == "" || strings.HasSuffix(name, "/") {
			continue
		}
		info, err := os.Lstat(filepath.Join(dir, name))
		switch {
		case err != nil: // tracked, but deleted
		case !info.IsDir():
			files = append(files, name)
		case exists(filepath.Join(dir, name, ".git")):
			nested, err := r.listFiles(ctx, filepath.Join(dir, name), ".", emptyIndex)
			if err != nil {
				return nil, err
			}
			for _, file := range nested {
				files = append(files, path.Join(name, file))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// withoutOwnFiles leaves out the server's folder, which may lie within the project.
func (r repository) withoutOwnFiles(project string, files []string) ([]string, error) {
	home, err := filepath.EvalSymlinks(r.home)
	if err != nil {
		return nil, err
	}
	relative, err := filepath.Rel(project, home)
	return slices.DeleteFunc(files, func(name string) bool { return strings.HasPrefix(name, relative+"/") }), err
}

// gitDir is where a working tree's Git data is. The two differ in a linked working tree.
type gitDir struct{ private, common string }

// gitDirOf reads dir/.git, which is a folder or a file that points to one.
func gitDirOf(dir string) (gitDir, bool) {
	private := filepath.Join(dir, ".git")
	if target, ok := readPointer(private, "gitdir:"); ok {
		private = target
	}
	common, ok := readPointer(filepath.Join(private, "commondir"), "")
	if !ok {
		common = private
	}
	return gitDir{private, common}, exists(filepath.Join(common, "objects"))
}

func readPointer(file, prefix string) (string, bool) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", false
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return target, true
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
