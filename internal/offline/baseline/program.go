package baseline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// commandPath is where a project keeps its keelson command.
const commandPath = "./cmd/keelson"

// Program is a revision's own keelson command.
type Program struct {
	path, project string
	// Borrowed lists the modules that the revision takes from folders that it does not hold. They were built as they are now.
	Borrowed []string
}

// Run runs the command on the revision's project.
func (p *Program) Run(ctx context.Context, args ...string) (string, error) {
	return run(ctx, "", nil, p.path, append([]string{"-C", p.project}, args...)...)
}

// HasCommand reports whether the revision has a command to build.
func (e *Export) HasCommand() bool { return exists(filepath.Join(e.Dir, commandPath)) }

// Build builds the revision's command.
func (e *Export) Build(ctx context.Context) (*Program, error) {
	p := &Program{path: filepath.Join(e.scratch, "keelson"), project: e.Dir}
	var err error
	if p.Borrowed, err = e.borrowModules(); err != nil {
		return nil, err
	}
	// With -trimpath, Go's cache does not depend on the folder, and Pulumi builds with it too.
	if _, err := run(ctx, e.Dir, nil, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", p.path, commandPath); err != nil {
		return nil, fmt.Errorf("the base has other Go code, and its %s does not build: %w", commandPath, err)
	}
	return p, nil
}

// borrowModules points each relative replace that leads nowhere in the copy at where it leads from the work tree.
func (e *Export) borrowModules() (borrowed []string, err error) {
	dir, module := e.module()
	if module == nil {
		return nil, nil
	}
	for _, r := range module.Replace {
		if target, relative := replacement(dir, r); relative && (!e.holds(target) || !exists(filepath.Join(target, "go.mod"))) {
			borrowed = append(borrowed, r.New.Path)
			if err := module.AddReplace(r.Old.Path, r.Old.Version, filepath.Join(e.present(dir), r.New.Path), ""); err != nil {
				return nil, err
			}
		}
	}
	if len(borrowed) == 0 {
		return nil, nil
	}
	// The name may be a link, which must not be written through.
	name := filepath.Join(dir, "go.mod")
	if err := os.Remove(name); err != nil {
		return nil, err
	}
	return borrowed, os.WriteFile(name, modfile.Format(module.Syntax), 0o600)
}

func replacement(dir string, r *modfile.Replace) (target string, relative bool) {
	return filepath.Join(dir, r.New.Path), r.New.Version == "" && !filepath.IsAbs(r.New.Path)
}

// module returns the folder of the project's go.mod in the copy, if there is one, and its content, if that can be read.
func (e *Export) module() (string, *modfile.File) {
	dir := e.above("go.mod")
	if dir == "" {
		return "", nil
	}
	content, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // go build says what is wrong with it
	module, _ := modfile.Parse("go.mod", content, nil)
	return dir, module
}

// above returns the nearest folder of the copy, from the project's upwards, that has a file.
func (e *Export) above(name string) string {
	for dir := e.Dir; e.holds(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, name)) {
			return dir
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
