package memo

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func answerOf(c *Cache, question ...string) (answer string) {
	c.Load(question, &answer)
	return answer
}

func TestAnAnswerIsFoundOnlyByItsQuestionAndItsProgram(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	Open(dir).Store([]string{"a", "b"}, "yes")
	c := Open(dir)
	if got := answerOf(c, "a", "b"); got != "yes" {
		t.Errorf("got %q", got)
	}
	if got := answerOf(c, "ab") + answerOf(c, "a", "c") + answerOf(c, "a\n1 b") + answerOf(&Cache{dir: dir, program: "other"}, "a", "b"); got != "" {
		t.Errorf("other questions got %q", got)
	}
}

func TestAFileIsPrivateAndUselessOnceDamaged(t *testing.T) {
	c, question := Open(t.TempDir()), []string{"hunter2x"}
	c.Store(question, "hunter2x")
	path, _ := c.locate(question)
	text, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 || bytes.Contains(text, []byte("hunter2x")) {
		t.Errorf("the file has mode %v and holds %q", info.Mode(), text)
	}
	flipped := slices.Clone(text)
	flipped[len(text)/2] ^= 1
	for _, damaged := range [][]byte{nil, text[:5], text[:len(text)-1], flipped, []byte(`"forged"`)} {
		must(t, os.WriteFile(path, damaged, 0o600))
		if c.Load(question, new(string)) {
			t.Errorf("%q was taken for an answer", damaged)
		}
	}
}

func TestPruningKeepsWhatWasUsedLastAndOthersFiles(t *testing.T) {
	c := Open(t.TempDir())
	foreign := filepath.Join(c.dir, "notes.txt")
	must(t, os.WriteFile(foreign, nil, 0o600))
	must(t, os.Chtimes(foreign, time.Time{}, time.Unix(1, 0)))
	for i, name := range []string{"a", "b", "c"} {
		c.Store([]string{name}, name)
		path, _ := c.locate([]string{name})
		must(t, os.Chtimes(path, time.Time{}, time.Unix(int64(100+i), 0)))
	}
	answerOf(c, "a")
	c.prune(2)
	if got := answerOf(c, "a") + answerOf(c, "b") + answerOf(c, "c"); got != "ac" {
		t.Errorf("kept %q", got)
	}
	_, err := os.Stat(foreign)
	must(t, err)
}
