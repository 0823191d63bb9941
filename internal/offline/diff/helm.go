package diff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// rendering is all that a chart is rendered with.
type rendering struct{ addon, chart, version, namespace, values, kubernetes, apis string }

// helm renders the charts of a folder.
type helm struct {
	charts, path string
	// missing says why it cannot.
	missing error
}

func newHelm(charts string) helm {
	h := helm{charts: charts}
	var err error
	if charts == "" {
		h.missing = fmt.Errorf("set %s to a folder, and run `keelson charts pull`", envvar.Charts)
	} else if h.path, err = exec.LookPath("helm"); err != nil {
		h.missing = errors.New("helm is not on PATH")
	}
	return h
}

func (h helm) find(r rendering) (string, error) {
	if h.missing != nil {
		return "", h.missing
	}
	chart, err := chartdir.Find(h.charts, r.chart, r.version)
	if errors.Is(err, chartdir.ErrNotFound) {
		return "", fmt.Errorf("%s lacks %s %s: run `keelson charts pull` at both revisions", envvar.Charts, r.chart, r.version)
	} else if err != nil {
		return "", err
	}
	files, err := chart.Files()
	if err != nil {
		return "", err
	}
	if !files.HasTemplates() {
		return "", fmt.Errorf("%s holds their charts without templates", envvar.Charts)
	}
	return filepath.Abs(chart.Path)
}

// render returns nil for the zero rendering. Helm gets neither a cluster nor the user's settings.
func (h helm) render(ctx context.Context, r rendering) (things, error) {
	if r == (rendering{}) {
		return nil, nil
	}
	chart, err := h.find(r)
	if err != nil {
		return nil, err
	}
	// Placeholders would fail a schema, which may also refer to the network. Loading the stack has checked the values.
	args := []string{"template", "--namespace=" + r.namespace, "--values=-", "--include-crds", "--skip-tests", "--skip-schema-validation"}
	if r.kubernetes != "" {
		args = append(args, "--kube-version="+r.kubernetes+".0")
	}
	if r.apis != "" {
		args = append(args, "--api-versions="+r.apis)
	}
	home, err := os.MkdirTemp("", "keelson-helm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(home) }()
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, h.path, append(args, "--", r.addon, chart)...)
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "KUBECONFIG=" + os.DevNull}
	cmd.Stdin, cmd.Stderr = strings.NewReader(r.values), &problems
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("helm cannot render %s %s (%w): %s", r.chart, r.version, err, strings.TrimSpace(problems.String()))
	}
	documents, failure := manifest.Parse(r.chart+" "+r.version, out)
	if failure != nil {
		return nil, failure
	}
	rendered := things{}
	for _, d := range documents {
		rendered[Subject{Kind: Manifest, Addon: r.addon, Name: addon.ObjectID(d.Object)}] = d.Object
	}
	return rendered, nil
}
