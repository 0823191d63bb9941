package drift

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// renderer renders add-ons as Argo CD does. Argo CD keeps the result in a cache that only its own server reads.
type renderer struct {
	helm string
	// mu keeps two runs of helm from writing one repository's index at once.
	mu sync.Mutex
}

type source struct {
	RepoURL, Chart, TargetRevision string
	Helm                           struct{ ReleaseName, Values string }
}

// render returns the objects that an Application wants. For a paused one, they are those that it last synced.
func (r *renderer) render(ctx context.Context, d delivery) ([]object, error) {
	if d.Metadata.Labels[gitops.AddonLabel] == "" {
		return nil, errors.New("its source is in Git, where only Argo CD renders it")
	}
	encoded := d.Spec.Source
	if last, _ := d.lastSynced(); d.paused() {
		encoded = last.Source
	}
	var s source
	if err := json.Unmarshal(encoded, &s); err != nil {
		return nil, err
	}
	var text []byte
	var err error
	if s.Chart == "" {
		text, err = s.objects()
	} else {
		r.mu.Lock()
		defer r.mu.Unlock()
		text, err = s.template(ctx, r.helm, d.on, d.Spec.Destination.Namespace)
	}
	if err != nil {
		return nil, err
	}
	documents, problem := manifest.Parse("", text)
	if problem != nil {
		return nil, fmt.Errorf("cannot read line %d of the rendered chart", problem.Line)
	}
	var all []object
	for _, document := range documents {
		all = append(all, document.Object)
	}
	return all, nil
}

// objects returns what charts/keelson prints: the objects in its values.
func (s source) objects() (text []byte, err error) {
	var values struct{ Objects string }
	var byID map[string]json.RawMessage
	if err = json.Unmarshal([]byte(s.Helm.Values), &values); err == nil {
		err = json.Unmarshal([]byte(values.Objects), &byID)
	}
	for _, o := range byID {
		text = fmt.Appendf(text, "---\n%s\n", o)
	}
	return text, err
}

func (s source) template(ctx context.Context, helm string, c *cluster, namespace string) ([]byte, error) {
	if _, err := exec.LookPath(helm); err != nil {
		return nil, errors.New("helm is not on PATH")
	}
	version, kinds, err := c.client.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	args := []string{"template", "--include-crds", "--values=-", "--namespace=" + namespace, "--version=" + s.TargetRevision,
		"--kube-version=" + version, "--api-versions=" + strings.Join(kinds, ",")}
	chart := "oci://" + s.RepoURL + "/" + s.Chart
	if strings.Contains(s.RepoURL, "://") {
		args, chart = append(args, "--repo="+s.RepoURL), s.Chart
	}
	// In an empty folder, since helm prefers a folder that has the chart's name.
	empty, err := os.MkdirTemp("", "keelson-render-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(empty) }()
	var problems bytes.Buffer
	cmd := exec.CommandContext(ctx, helm, append(args, "--", s.Helm.ReleaseName, chart)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = empty, strings.NewReader(s.Helm.Values), &problems
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w: %s", err, bytes.TrimSpace(problems.Bytes()))
	}
	return text, nil
}
