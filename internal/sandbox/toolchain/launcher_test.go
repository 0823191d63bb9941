package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheAWSLauncherKeepsOnlyFreshTokensOfTheSameCaller(t *testing.T) {
	dir := t.TempDir()
	aws, script, cache := filepath.Join(dir, "real aws"), filepath.Join(dir, "aws"), filepath.Join(dir, "cache")
	must(t, os.WriteFile(aws, []byte("#!/bin/sh\n[ \"$4\" != refused ] || exit 254\nprintf x >>\"$0.runs\"; wc -c <\"$0.runs\""), 0o700))
	must(t, writeLauncher(script, awsLauncher(aws)))
	want := func(run, key, args string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), script, strings.Fields(args)...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "KUBECACHEDIR=" + cache, "AWS_ACCESS_KEY_ID=" + key}
		if out, err := cmd.Output(); strings.TrimSpace(string(out)) != run || (err != nil) != (run == "") {
			t.Errorf("%s as %s: got the answer of run %q and %v, want %q", args, key, out, err, run)
		}
	}
	const token = "eks get-token --cluster-name "
	want("1", "alice", token+"hub")
	want("1", "alice", token+"hub")
	want("2", "bob", token+"hub")
	want("3", "alice", token+"shop")
	want("4", "alice", token+"hub --role-arn r")
	want("5", "alice", token+"hub --role-arn r")
	want("6", "alice", "eks list-clusters")
	want("7", "alice", "eks list-clusters")
	want("", "alice", token+"refused")
	want("", "alice", token+"refused")

	kept, err := filepath.Glob(filepath.Join(cache, "*"))
	must(t, err)
	for _, file := range kept {
		must(t, os.Chtimes(file, time.Time{}, time.Now().Add(-6*time.Minute)))
	}
	want("8", "alice", token+"hub")
}
