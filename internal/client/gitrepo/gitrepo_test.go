package gitrepo

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/keelson-platform/keelson/charts"
)

func TestStaleChartFiles(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	repo := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) string {
		t.Helper()
		out, err := git(t.Context(), repo, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		must(err)
		return out
	}
	commit := func(tag string) {
		run("add", "--all")
		run("commit", "--allow-empty", "--message", tag)
		run("tag", "--annotate", "--message", tag, tag)
	}
	run("init", "--initial-branch", "main")
	commit("empty")
	must(os.CopyFS(filepath.Join(repo, "charts"), charts.Files))
	commit("current")
	current := run("rev-parse", "HEAD")[:40]
	must(os.WriteFile(filepath.Join(repo, "charts/keelson/values.yaml"), []byte("edited"), 0o600))
	must(os.WriteFile(filepath.Join(repo, "charts/keelson/templates/more.yaml"), nil, 0o600))
	commit("edited")
	const folder, scoped = ":größe/my [eks]", "@acme/platform@1.0.0"
	must(os.CopyFS(filepath.Join(repo, folder, "charts"), charts.Files))
	commit(scoped)

	for name, checkout := range map[string]string{"in a checkout": repo, "elsewhere": t.TempDir()} {
		t.Run(name, func(t *testing.T) {
			for revision, want := range map[string][]string{
				"current": nil, current: nil, "main": {"charts/keelson/values.yaml", "charts/keelson/templates/more.yaml"},
			} {
				if got, err := StaleChartFiles(t.Context(), checkout, "file://"+repo, revision, ""); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s: got %q, %v", revision, got, err)
				}
			}
			if got, err := StaleChartFiles(t.Context(), checkout, "file://"+repo, "empty", ""); err != nil || !slices.Contains(got, "charts/keelson/Chart.yaml") {
				t.Errorf("without the chart: got %q, %v", got, err)
			}
			if got, err := StaleChartFiles(t.Context(), checkout, "file://"+repo, scoped, "./"+folder+"/"); err != nil || len(got) > 0 {
				t.Errorf("in a subfolder: got %q, %v", got, err)
			}
			if got, err := StaleChartFiles(t.Context(), checkout, "file://"+repo, "current", folder); err != nil || !slices.Contains(got, folder+"/charts/keelson/Chart.yaml") {
				t.Errorf("before the move to a subfolder: got %q, %v", got, err)
			}
			if _, err := StaleChartFiles(t.Context(), checkout, "file://"+repo, "unknown", ""); err == nil {
				t.Error("an unknown revision passed")
			}
		})
	}
}
