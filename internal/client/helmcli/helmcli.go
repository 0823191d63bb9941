// Package helmcli runs the helm program. Helm's own packages would take over five minutes of CPU time to compile.
package helmcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/memo"
)

// ErrMissing says that Helm is not installed.
var ErrMissing = errors.New("helm is not on PATH")

// Helm is an installed helm. It has the user's repositories and logins.
type Helm struct{ path string }

// Find returns the helm at a path, or the one on PATH if that is empty.
func Find(program string) (Helm, error) {
	found, err := exec.LookPath(cmp.Or(program, "helm"))
	if err != nil {
		return Helm{}, ErrMissing
	}
	return Helm{path: found}, nil
}

// Run returns what helm prints.
func (h Helm) Run(ctx context.Context, args ...string) ([]byte, error) {
	return output(exec.CommandContext(ctx, h.path, args...))
}

// Identity returns a text that changes with the helm that renders in isolation. Its file alone does not tell, since that
// may be the shim of a version manager.
func (h Helm) Identity(ctx context.Context) (string, error) {
	file, err := memo.Identify(h.path)
	if err != nil {
		return "", fmt.Errorf("read helm: %w", err)
	}
	empty, err := os.MkdirTemp("", "keelson-helm-")
	if err != nil {
		return "", fmt.Errorf("make a folder for helm: %w", err)
	}
	defer func() { _ = os.RemoveAll(empty) }()
	cmd := exec.CommandContext(ctx, h.path, "version")
	cmd.Env = isolated(empty)
	version, err := output(cmd)
	if err != nil {
		return "", err
	}
	return file + " " + string(version), nil
}

func isolated(home string) []string {
	return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "KUBECONFIG=" + os.DevNull}
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var problems strings.Builder
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		return nil, &Failure{command: cmd.Args[1], cause: err, printed: strings.TrimSpace(problems.String())}
	}
	return out, nil
}

// Failure is a run of helm that did not succeed.
type Failure struct {
	command, printed string
	cause            error
}

func (f *Failure) Error() string {
	return fmt.Sprintf("helm %s failed (%v): %s", f.command, f.cause, f.printed)
}

func (f *Failure) Unwrap() error { return f.cause }

// Reason returns helm's error on one line, without the warnings before it, which quote values. It is empty if helm
// printed no error.
func (f *Failure) Reason() string {
	_, reason, _ := strings.Cut("\n"+f.printed, "\nError: ")
	reason, _, _ = strings.Cut(reason, "Use --debug flag")
	return strings.Join(strings.Fields(reason), " ")
}

// Template is all that a chart is rendered with.
type Template struct {
	Release, Namespace string
	// Chart is a path, an OCI reference, or a name in Repo.
	Chart, Repo, Version string
	// Values is a YAML document. It goes through standard input, and so never reaches the disk.
	Values string
	// Kubernetes and APIs are what the chart is told of its cluster.
	Kubernetes string
	APIs       []string
	// SkipTests leaves out the chart's test hooks, and SkipSchema accepts values that its schema would refuse.
	SkipTests, SkipSchema bool
	// SkipCRDs leaves out the chart's crds/ folder.
	SkipCRDs bool
	// Isolated gives helm neither a cluster nor the user's settings.
	Isolated bool
}

// Render returns a chart's objects.
func (h Helm) Render(ctx context.Context, t Template) ([]manifest.Document, error) {
	args := []string{"template", "--values=-"}
	for _, flag := range [][2]string{
		{"namespace", t.Namespace}, {"repo", t.Repo}, {"version", t.Version}, {"kube-version", t.Kubernetes}, {"api-versions", strings.Join(t.APIs, ",")},
	} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0]+"="+flag[1])
		}
	}
	if !t.SkipCRDs {
		args = append(args, "--include-crds")
	}
	if t.SkipTests {
		args = append(args, "--skip-tests")
	}
	if t.SkipSchema {
		args = append(args, "--skip-schema-validation")
	}
	empty, err := os.MkdirTemp("", "keelson-helm-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for helm: %w", err)
	}
	defer func() { _ = os.RemoveAll(empty) }()
	cmd := exec.CommandContext(ctx, h.path, append(args, "--", t.Release, t.Chart)...)
	cmd.Stdin = strings.NewReader(t.Values)
	if t.Repo != "" { // helm would prefer a folder that has the chart's name
		cmd.Dir = empty
	}
	if t.Isolated {
		cmd.Env = isolated(empty)
	}
	text, err := output(cmd)
	if err != nil {
		return nil, err
	}
	documents, problem := manifest.ParseRendered("", text)
	if problem != nil { // its words may quote a value
		return nil, fmt.Errorf("cannot read line %d of the rendered chart", problem.Line)
	}
	return documents, nil
}
