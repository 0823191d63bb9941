package engine

import (
	"context"
	"io"
)

// Destroy deletes every resource of the stack, or only says what that would do.
func (s *Stack) Destroy(ctx context.Context, progress io.Writer, previewOnly bool) error {
	args := []string{"destroy", "--stack", s.name, "--suppress-progress", "--suppress-outputs", "--yes", "--skip-preview"}
	if previewOnly {
		args = append(args[:len(args)-2], "--preview-only")
	}
	if _, problems, _, err := s.cli.Run(ctx, s.dir, nil, []io.Writer{progress}, nil, nil, args...); err != nil {
		return failure("destroy", problems)
	}
	return nil
}
