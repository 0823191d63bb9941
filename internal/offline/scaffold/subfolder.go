package scaffold

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/gitrepo"
)

const (
	gitLabFile = ".gitlab-ci.yml"
	workflows  = ".github/workflows/"
	// Trigger holds the job that starts the project's pipeline on GitLab, if the repository already has a .gitlab-ci.yml.
	Trigger = ".ci/gitlab-trigger.yml"
)

//go:embed trigger.yml
var triggerJob string

// plainFolder matches what stays text in YAML, a shell's command, and both forges' expressions and patterns.
var plainFolder = regexp.MustCompile(`^[\pL\pN_.][\pL\pN_./-]*$`)

// Place is where a new project goes.
type Place struct {
	// Root is the top of the Git work tree, or the project itself if it lies in none.
	Root string
	// Folder is the project's path from there, with slashes. It is empty for the root.
	Folder string
}

// Locate asks Git where a folder lies, which need not exist yet. One that Git ignores belongs to no repository.
func Locate(ctx context.Context, absolute string) Place {
	if place, found := gitrepo.Locate(ctx, absolute); found && place.Folder != "." {
		return Place(place)
	}
	return Place{Root: absolute}
}

// Dir returns the project's folder on disk.
func (p Place) Dir() string { return filepath.Join(p.Root, p.Folder) }

// Fit adapts a new project's files to a subfolder. Forges read pipelines only at the repository's root, so some paths then
// start with "..".
func (f Files) Fit(p Place) error {
	if p.Folder == "" {
		return nil
	}
	if !plainFolder.MatchString(p.Folder) {
		return fmt.Errorf("the pipelines cannot name the folder %q of the repository %s, so nothing was written: "+
			"use only letters, digits and . _ - in its path, or give it a repository of its own with `git init`", p.Folder, p.Root)
	}
	for _, name := range f.Names() {
		if isStack, _ := path.Match("Pulumi.*.yaml", name); isStack { // the pattern is valid
			f.replace(name, "  keelson:gitops:\n", fmt.Sprintf("  keelson:gitops:\n    path: %q # this project's folder in its repository\n", p.Folder))
		}
	}
	f.fitGitHub(p)
	f.fitGitLab(p)
	return nil
}

// fitGitHub moves the workflows to the root, under names and concurrency groups of the folder's own.
func (f Files) fitGitHub(p Place) {
	prefix := "keelson-" + strings.ReplaceAll(p.Folder, "/", "-") + "-"
	f.replace(".github/actions/tools/action.yml", ": go.", ": "+p.Folder+"/go.")
	for _, name := range f.Names() {
		file, isWorkflow := strings.CutPrefix(name, workflows)
		if !isWorkflow {
			continue
		}
		paths := fmt.Sprintf("    paths: [%q, %q]\n", p.Folder+"/**", workflows+prefix+file)
		f.replace(name,
			"\nname: ", "\nname: "+p.Folder+" ",
			"\non: pull_request\n", "\non:\n  pull_request:\n"+paths,
			"\n  push:\n", "\n  push:\n"+paths,
			": keelson-", ": "+prefix,
			" ./.github/", " ./"+p.Folder+"/.github/",
			" .ci/", " ./"+p.Folder+"/.ci/")
		f[p.atRoot(workflows+prefix+file)] = f[name]
		delete(f, name)
	}
}

// fitGitLab makes the project's pipeline a child of the repository's, so that neither sees the other's stages, rules or variables.
func (f Files) fitGitLab(p Place) {
	_, spec, _ := bytes.Cut(f[gitLabFile], []byte("\nspec:\n"))
	spec, _, _ = bytes.Cut(spec, []byte("\n---\n"))
	trigger := p.atRoot(gitLabFile)
	if _, err := os.Lstat(filepath.Join(p.Root, gitLabFile)); err == nil {
		trigger = Trigger
	}
	f[trigger] = fmt.Appendf(nil, "spec:\n%s\n---\n%s", spec, strings.ReplaceAll(triggerJob, "{{.Folder}}", p.Folder))
	f.replace(gitLabFile,
		"$CI_PIPELINE_SOURCE", "$KEELSON_SOURCE",
		"$CI_PROJECT_DIR/", "$CI_PROJECT_DIR/"+p.Folder+"/",
		"[go.sum]", "["+p.Folder+"/go.sum]",
		"[.cache/]", "["+p.Folder+"/.cache/]",
		" .ci/", " ./"+p.Folder+"/.ci/")
}

// atRoot returns the path from the project to a file that is named from the root.
func (p Place) atRoot(name string) string {
	return strings.Repeat("../", strings.Count(p.Folder, "/")+1) + name
}

// replace takes pairs of an old and a new text.
func (f Files) replace(name string, pairs ...string) {
	f[name] = []byte(strings.NewReplacer(pairs...).Replace(string(f[name])))
}
