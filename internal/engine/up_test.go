package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// The sandbox drops the user's PULUMI_ variables, so it cannot show this.
func TestARefreshNeverDropsWhatIsUnreachable(t *testing.T) {
	dir := t.TempDir()
	const script = "#!/bin/sh\ncase $2 in version) echo 3.218.0;; up) echo \"delete=$PULUMI_K8S_DELETE_UNREACHABLE\"; exit 1;; esac\n"
	if err := os.WriteFile(filepath.Join(dir, "pulumi"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("PULUMI_K8S_DELETE_UNREACHABLE", "true")
	for refresh, want := range map[bool]string{true: "delete=false", false: "delete=true"} {
		stack, err := Open(t.Context(), dir, "dev", func(*pulumi.Context) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		var printed strings.Builder
		if err := stack.Up(t.Context(), &printed, Options{Refresh: refresh}); !strings.Contains(printed.String(), want) {
			t.Errorf("with refresh %t, Pulumi got %q, want %s (%v)", refresh, printed.String(), want, err)
		}
	}
}

func TestAnUpdateRunsPulumiOnce(t *testing.T) {
	dir := t.TempDir()
	const script = "#!/bin/sh\necho $2 $3 >>\"$0.log\"\necho 3.218.0\n"
	if err := os.WriteFile(filepath.Join(dir, "pulumi"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	stack, err := Open(t.Context(), dir, "dev", func(*pulumi.Context) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	if err := stack.Up(t.Context(), &strings.Builder{}, Options{}); err != nil {
		t.Fatal(err)
	}
	if log, _ := os.ReadFile(filepath.Join(dir, "pulumi.log")); !strings.HasSuffix(string(log), "\nup --yes\n") {
		t.Errorf("the runs were:\n%s", log)
	}
}
