package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheAWSCLIIsAskedForItsVersionOnceAndGetsAllOtherCalls(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's $here")
	const cli = `#!/bin/sh
printf '[%s]' "$@" >>"$0.calls"
[ -e "$0.broken" ] && exit 3
echo "answer to $1"`
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "aws"), []byte(cli), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	env, forget := rememberAWSVersion()
	defer forget()

	cmd := exec.Command("sh", "-c", `touch aws.broken; aws --version; echo $?; rm aws.broken; aws --version; aws --version; aws eks "a b"; cat aws.calls`)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	const want = "3\nanswer to --version\nanswer to --version\nanswer to eks\n[--version][--version][eks][a b]"
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
