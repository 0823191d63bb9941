package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// openWithPulumi opens a stack whose pulumi is a shell script. It also returns the folder of both.
func openWithPulumi(t *testing.T, script string) (*Stack, string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pulumi"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	stack, err := Open(t.Context(), dir, "dev", func(*pulumi.Context) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return stack, dir
}

// The sandbox drops the user's PULUMI_ variables, so it cannot show this.
func TestARefreshNeverDropsWhatIsUnreachable(t *testing.T) {
	const script = "case $2 in version) echo 3.218.0;; up) echo \"delete=$PULUMI_K8S_DELETE_UNREACHABLE\"; exit 1;; esac\n"
	t.Setenv("PULUMI_K8S_DELETE_UNREACHABLE", "true")
	for refresh, want := range map[bool]string{true: "delete=false", false: "delete=true"} {
		stack, _ := openWithPulumi(t, script)
		var printed strings.Builder
		if err := stack.Up(t.Context(), &printed, Options{Refresh: refresh}); !strings.Contains(printed.String(), want) {
			t.Errorf("with refresh %t, Pulumi got %q, want %s (%v)", refresh, printed.String(), want, err)
		}
	}
}

func TestAnUpdateRunsPulumiOnce(t *testing.T) {
	stack, dir := openWithPulumi(t, "echo $2 $3 >>\"$0.log\"\necho 3.218.0\n")
	if err := stack.Up(t.Context(), &strings.Builder{}, Options{}); err != nil {
		t.Fatal(err)
	}
	if log, _ := os.ReadFile(filepath.Join(dir, "pulumi.log")); !strings.HasSuffix(string(log), "\nup --yes\n") {
		t.Errorf("the runs were:\n%s", log)
	}
}
