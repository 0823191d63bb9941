package engine

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/statestore/storetest"
)

// guarded returns an update by a Pulumi that fails once with a message, and a count of its starts.
func guarded(t *testing.T, b *storetest.Bucket, message string) (up func() (problems string, err error), starts func() int) {
	t.Helper()
	dir := t.TempDir()
	script := "#!/bin/sh\necho >> starts\n[ -e failed ] && echo Updating && exit\ntouch failed\necho '" + message + "' >&2\nexit 255\n"
	seen, err := b.Current(t.Context())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "pulumi"), []byte(script), 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &Stack{cli: &command{path: filepath.Join(dir, "pulumi")}}
	s.Watch(b.Guard(seen))
	return func() (string, error) {
			var problems strings.Builder
			_, _, _, err := s.cli.Run(t.Context(), dir, nil, nil, []io.Writer{&problems}, nil, "up")
			return problems.String(), err
		}, func() int {
			lines, _ := os.ReadFile(filepath.Join(dir, "starts"))
			return len(lines)
		}
}

func TestWhenTheOtherBackedOffTooTheUpdateIsTriedAgain(t *testing.T) {
	for _, message := range []string{"error: the stack is currently locked by 1 lock(s).", `error: blob (key ".pulumi/locks/organization/keelson/dev/a.json") (code=NotFound)`} {
		b := storetest.New(t)
		up, starts := guarded(t, b, message)
		if problems, err := up(); err != nil || problems != "" || starts() != 2 || len(b.Files(".pulumi/history/")) > 0 {
			t.Errorf("%v after %d starts: %s\n%v", err, starts(), problems, b.Files(""))
		}
	}
}

func TestALoserNamesTheHolderThatPulumiDidNot(t *testing.T) {
	b := storetest.New(t)
	up, starts := guarded(t, b, `error: blob (key ".pulumi/locks/organization/keelson/dev/a.json") (code=NotFound)`)
	b.AfterPut = func(string) {
		b.Put(storetest.Locks+"b.json", `{"pid": 7, "username": "runner", "hostname": "elsewhere"}`)
	}
	if problems, err := up(); err == nil || starts() != 1 || !strings.Contains(problems, "dev is locked by runner@elsewhere (pid 7)") {
		t.Errorf("%v after %d starts: %s", err, starts(), problems)
	}
}

func TestAnotherFailureIsNotTriedAgain(t *testing.T) {
	up, starts := guarded(t, storetest.New(t), "error: no")
	if problems, err := up(); err == nil || starts() != 1 || problems != "error: no\n" {
		t.Errorf("%v after %d starts: %s", err, starts(), problems)
	}
}

func TestAnUpdateIsRefusedIfTheStateChangedSinceItsPreview(t *testing.T) {
	b := storetest.New(t)
	up, starts := guarded(t, b, "")
	b.Put(storetest.Checkpoint, `{"version": 3, "checkpoint": {"latest": {}}}`)
	if problems, err := up(); err == nil || starts() != 0 || !strings.Contains(problems, "has changed since this command read it") {
		t.Errorf("%v after %d starts: %s", err, starts(), problems)
	}
}
