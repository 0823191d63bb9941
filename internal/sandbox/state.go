package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

// claimFile marks a folder as a sandbox's, and so as safe to remove.
const claimFile = ".keelson-sandbox"

// state is the absolute path of a sandbox's folder.
type state string

func (s state) path(parts ...string) string {
	return filepath.Join(string(s), filepath.Join(parts...))
}

// run returns a path in the part of the state that means nothing once the daemon has ended.
func (s state) run(parts ...string) string { return s.path("run", filepath.Join(parts...)) }

func (s state) group() proc.Group {
	return proc.Group{Dir: s.run("processes"), LogDir: s.path("logs")}
}

// lock makes and claims the folder, and keeps other starts and stops out until every copy of the file is closed.
func (s state) lock(ctx context.Context) (*os.File, error) {
	for {
		dir, err := s.tryLock()
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist) {
			return dir, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for another command to start or stop the sandbox in %s: %w", s, ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// tryLock fails with fs.ErrNotExist when the last holder has removed the folder meanwhile.
func (s state) tryLock() (_ *os.File, err error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, fmt.Errorf("making the sandbox's folder: %v", err) //nolint:errorlint // Not a cause to try again.
	}
	dir, err := os.Open(string(s))
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = dir.Close()
		}
	}()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, err
	}
	locked, err1 := dir.Stat()
	current, err2 := os.Stat(string(s))
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	} else if !os.SameFile(locked, current) {
		return nil, fs.ErrNotExist
	}
	if _, err := os.Stat(s.path(claimFile)); err == nil {
		return dir, nil
	}
	if _, err := dir.Readdirnames(1); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s holds files that are not a sandbox's: set KEELSON_SANDBOX_DIR to an empty or new folder", s)
	}
	return dir, errors.Join(dir.Chmod(0o700), os.WriteFile(s.path(claimFile), nil, 0o600))
}

// remove deletes the claim last, so that an interrupted removal can be run again.
func (s state) remove() error {
	entries, err := os.ReadDir(string(s))
	for _, entry := range entries {
		if entry.Name() != claimFile {
			err = errors.Join(err, os.RemoveAll(s.path(entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(string(s))
}

// replaceFile writes path so that readers, and programs running from it, see either the old file or the new.
func replaceFile(path string, content io.Reader, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, content, mode)
}
