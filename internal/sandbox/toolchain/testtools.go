package toolchain

import (
	"context"
	"io"
	"path/filepath"
	"time"
)

// EnsureKyverno installs Kyverno's CLI, and returns its path. Only tests need it, so Ensure leaves it out.
func EnsureKyverno(ctx context.Context, progress io.Writer) (string, error) {
	return ensureProgram(ctx, progress, "kyverno", "kyverno-cli=1.17.1", "Kyverno's CLI")
}

// EnsureJQ does the same for jq, which the pipelines' scripts use.
func EnsureJQ(ctx context.Context, progress io.Writer) (string, error) {
	return ensureProgram(ctx, progress, "jq", "jq=1.8.1", "jq")
}

func ensureProgram(ctx context.Context, progress io.Writer, program, condaPackage, title string) (string, error) {
	s, err := openStore()
	if err != nil {
		return "", err
	}
	cli := part{name: program, recipe: []string{condaPackage}}
	if err := s.ensure(ctx, progress, []job{condaJob(s, cli, title, 15*time.Second)}); err != nil {
		return "", err
	}
	return filepath.Join(s.dir(cli), "env", "bin", program), nil
}
