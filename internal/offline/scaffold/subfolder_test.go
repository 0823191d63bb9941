package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func newRepository(t *testing.T) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	must(t, exec.Command("git", "init", "--quiet", root).Run())
	return root
}

func initIn(t *testing.T, dir string) error {
	t.Helper()
	files, err := New(released)
	must(t, err)
	place := Locate(t.Context(), dir)
	if err := files.Fit(place); err != nil {
		return err
	}
	return files.Write(place.Dir())
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(content)
}

func TestLocateFindsAFolderThatGitWouldTrack(t *testing.T) {
	root, outside := newRepository(t), t.TempDir()
	write(t, root, ".gitignore", "/scratch/\n")
	write(t, root, "infra/notes.txt", "")
	must(t, os.Symlink(filepath.Join(root, "infra"), filepath.Join(outside, "link")))
	for dir, want := range map[string]Place{
		root:                  {Root: root},
		root + "/infra":       {root, "infra"},
		root + "/infra/a/b":   {root, "infra/a/b"},
		outside + "/link/eks": {root, "infra/eks"},
		root + "/scratch/a":   {Root: root + "/scratch/a"},
		outside + "/new":      {Root: outside + "/new"},
	} {
		if got := Locate(t.Context(), dir); got != want {
			t.Errorf("%s: got %v, want %v", dir, got, want)
		}
	}
}

func TestPipelinesOfASubfolderStartAtTheRoot(t *testing.T) {
	root := newRepository(t)
	must(t, initIn(t, filepath.Join(root, "infra/eks")))
	write(t, root, "infra/eks/go.sum", "")
	write(t, root, "infra/eks/.cache/mod", "")
	const own = ".github/workflows/keelson-infra-eks-"
	// A forge starts at the root, and must find there every path that a file names.
	paths := regexp.MustCompile(`[\w./-]*(\.ci/pipeline|actions/tools|go\.mod|go\.sum|\.cache/|\.yml)`)
	for name, want := range map[string][]string{
		own + "deploy.yml":                           {"name: infra/eks Deploy", "  push:\n    paths: [\"infra/eks/**\"", "group: keelson-infra-eks-deploy-prod"},
		own + "review.yml":                           {"  pull_request:\n    paths: [\"infra/eks/**\"", "group: keelson-infra-eks-review-"},
		own + "drift.yml":                            {"concurrency: keelson-infra-eks-drift-"},
		"infra/eks/.github/actions/tools/action.yml": {"go.mod"},
		".gitlab-ci.yml":                             {"spec:\n  inputs:", "    allow-delete:\n      description:", "local: /infra/eks/.gitlab-ci.yml", "KEELSON_SOURCE: $CI_PIPELINE_SOURCE", "!stages:"},
		"infra/eks/.gitlab-ci.yml":                   {`$KEELSON_SOURCE == "schedule"`, "!CI_PIPELINE_SOURCE"},
		"infra/eks/Pulumi.prod.yaml":                 {"  keelson:gitops:\n    path: \"infra/eks\""},
	} {
		text := read(t, root, name)
		wantTexts(t, text, want...)
		for _, path := range paths.FindAllString(strings.ReplaceAll(text, "$CI_PROJECT_DIR", ""), -1) {
			if _, err := os.Stat(filepath.Join(root, path)); err != nil {
				t.Errorf("%s names %s, which is not there", name, path)
			}
		}
	}
}

func TestASubfolderLeavesTheRepositorysOwnFiles(t *testing.T) {
	root := newRepository(t)
	others := []string{".gitlab-ci.yml", ".github/workflows/deploy.yml", ".github/workflows/keelson-taken-drift.yml"}
	for _, name := range others {
		write(t, root, name, "mine")
	}
	for _, folder := range []string{"one", "two"} {
		must(t, initIn(t, filepath.Join(root, folder)))
		wantTexts(t, read(t, root, folder+"/"+Trigger), "local: /"+folder+"/.gitlab-ci.yml")
	}
	for folder, want := range map[string]string{
		"taken": "already has ../.github/workflows/keelson-taken-drift.yml", "my infra": "cannot name the folder", "a$b": "cannot name the folder", "[a]": "cannot name the folder",
	} {
		wantError(t, initIn(t, filepath.Join(root, folder)), want)
		if _, err := os.Stat(filepath.Join(root, folder)); err == nil {
			t.Errorf("%s was written", folder)
		}
	}
	for _, name := range others {
		if read(t, root, name) != "mine" {
			t.Errorf("%s was changed", name)
		}
	}
}
