package cli

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/charts"
)

func TestCheckHoldsThePathAgainstTheWorkTree(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for name, c := range map[string]struct {
		// folder holds the project, and alsoIn another copy of its chart.
		folder, path, alsoIn, ignored, want string
	}{
		"at the root":               {folder: "."},
		"in a subfolder":            {folder: "infra/eks", want: `write path: "infra/eks"`},
		"which the file names":      {folder: "infra/eks", path: "./infra/eks/"},
		"while it names another":    {folder: "infra/eks", path: "infra", want: "read the chart from infra/charts/keelson"},
		"moved to the root":         {folder: ".", path: "infra", want: "remove path"},
		"with a chart at the root":  {folder: "infra", alsoIn: "."},
		"in another project's tree": {folder: "scratch/eks", ignored: "scratch/"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			dir := filepath.Join(root, c.folder)
			file := strings.Replace(devFile, `"1.35"`, `"1.35", delivery: argocd`, 1) + `  keelson:gitops: {repo: "https://example.com/a.git", path: "` + c.path + `"}`
			steps := []error{
				exec.CommandContext(t.Context(), "git", "init", "--quiet", root).Run(),
				os.WriteFile(filepath.Join(root, ".gitignore"), []byte(c.ignored), 0o600),
				os.CopyFS(dir, os.DirFS(newProject(t, map[string]string{"dev": file}))),
				os.CopyFS(filepath.Join(dir, "charts"), charts.Files),
			}
			if c.alsoIn != "" {
				steps = append(steps, os.CopyFS(filepath.Join(root, c.alsoIn, "charts"), charts.Files))
			}
			if err := errors.Join(steps...); err != nil {
				t.Fatal(err)
			}
			code, said := runIn(t, dir, "check dev", io.Discard)
			if code != 0 || !strings.Contains(said, c.want) || strings.Contains(said, "gitops.path") != (c.want != "") {
				t.Errorf("exit %d with %q, want %q", code, said, c.want)
			}
		})
	}
}
