package flux_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/render/flux"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// workspace is a folder in which real tools run, with no kubeconfig but the one written there.
type workspace struct {
	t     *testing.T
	tools toolchain.Tools
	dir   string
}

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	if testing.Short() {
		t.Skip("runs real Kubernetes tools")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	check(t, err)
	return workspace{t, tools, t.TempDir()}
}

func (w workspace) write(name, content string) {
	w.t.Helper()
	check(w.t, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600))
}

func (w workspace) try(tool string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(w.t.Context(), w.tools.Path(tool), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = w.dir, &stderr
	cmd.Env = []string{"HOME=" + w.dir, "KUBECONFIG=" + filepath.Join(w.dir, "kubeconfig")}
	out, err := cmd.Output()
	if err != nil {
		err = errors.Join(err, errors.New(stderr.String()))
	}
	return out, err
}

func (w workspace) run(tool string, args ...string) []byte {
	w.t.Helper()
	out, err := w.try(tool, args...)
	check(w.t, err)
	return out
}

// postRender does to manifests what helm-controller does: it builds a kustomization with the release's patches.
func (w workspace) postRender(release addon.Object, manifests string) []addon.Object {
	w.t.Helper()
	patches := tree.Get[any](tree.Get[[]any](release, "spec", "postRenderers")[0], "kustomize", "patches")
	w.write("rendered.yaml", manifests)
	w.write("kustomization.yaml", compact(w.t, addon.Values{"resources": []string{"rendered.yaml"}, "patches": patches}))
	var objects []addon.Object
	for decoder := yaml.NewDecoder(bytes.NewReader(w.run("kubectl", "kustomize", "."))); ; {
		var object addon.Object
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		check(w.t, err)
		objects = append(objects, object)
	}
}

func TestARealAPIServerAcceptsEveryObjectStrictly(t *testing.T) {
	crds, w := fixture.Upstream(t, "flux2", "crds"), newWorkspace(t)
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Dir: t.TempDir(), Tools: w.tools, Bare: true})
	check(t, err)
	defer func() { check(t, plane.Stop()) }()
	w.write("kubeconfig", string(plane.Kubeconfig()))
	w.run("kubectl", "create", "namespace", flux.Namespace)
	w.run("kubectl", "create", "-f", crds)
	w.run("kubectl", "wait", "--for=condition=Established", "--timeout=3m", "crd", "--all")
	apply := func(objects ...addon.Object) error {
		w.write("objects.json", compact(t, addon.Object{"apiVersion": "v1", "kind": "List", "items": objects}))
		_, err := w.try("kubectl", "apply", "--server-side", "--validate=strict", "--warnings-as-errors", "-f", "objects.json")
		return err
	}

	c := everything(t)
	for _, c.Revision = range []string{"main", "v1.2.3", "refs/tags/stable", strings.Repeat("a1", 20)} {
		var bodies []addon.Object
		for _, o := range objectsOf(t, c) {
			bodies = append(bodies, o.Body)
		}
		check(t, apply(bodies...))
	}
	misspelt := tree.Merge(find(t, c, releaseID+"app").Body, tree.Nest("spec.upgrade.remediation.retrys", 1))
	if err := apply(misspelt); err == nil || !strings.Contains(err.Error(), "retrys") {
		t.Errorf("an unknown field gives %v", err)
	}

	// Under the multi-tenancy lockdown, Flux has only the rights of the account that a release names.
	account := tree.Get[string](find(t, c, releaseID+"app").Body, "spec", "serviceAccountName")
	w.run("kubectl", "get", "serviceaccount", account, "--namespace", flux.Namespace)
	w.run("kubectl", "auth", "can-i", "*", "*", "--all-namespaces", "--as", "system:serviceaccount:"+flux.Namespace+":"+account)
}

func TestAnAddonsObjectsPassThroughTheChartUnchanged(t *testing.T) {
	w, c := newWorkspace(t), everything(t)
	release := find(t, c, releaseID+"app.objects").Body
	chart, err := filepath.Abs(filepath.Join("../../..", tree.Get[string](release, "spec", "chart", "spec", "chart")))
	check(t, err)
	w.write("values.yaml", tree.Get[string](find(t, c, configMapID+"app.objects").Body, "data", "values.yaml"))
	rendered := w.run("helm", "template", tree.Get[string](release, "spec", "releaseName"), chart, "--values", "values.yaml")
	if got, want := compact(t, w.postRender(release, string(rendered))), compact(t, c.Set.Addons[0].Objects); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestThePostRendererMarksCRDsToBeKeptAndNothingElse(t *testing.T) {
	const crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
	objects := newWorkspace(t).postRender(find(t, everything(t), releaseID+"certs").Body,
		crd+"metadata: {name: bare}\n---\n"+
			crd+"metadata: {name: annotated, annotations: {a: b}}\n---\n"+
			"apiVersion: v1\nkind: Service\nmetadata: {name: other}\n")
	annotations := addon.Values{}
	for _, object := range objects {
		annotations[tree.Get[string](object, "metadata", "name")] = tree.Get[any](object, "metadata", "annotations")
	}
	want := `{"annotated":{"a":"b","helm.sh/resource-policy":"keep"},"bare":{"helm.sh/resource-policy":"keep"},"other":null}`
	if got := compact(t, annotations); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
