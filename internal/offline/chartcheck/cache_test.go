package chartcheck

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/memo"
)

// hasFindings renders a pod with a flaw, an account and an image, and a CRD.
var hasFindings = `{apiVersion: v1, kind: Pod, metadata: {name: "a{{ .Values.name }}{{ .Files.Get "suffix" }}"},
  spec: {serviceAccountName: other, containers: [{name: c}, {name: d, image: "quay.io/acme/d:1"}]}}
---
{{ if .Capabilities.APIVersions.Has "none/v1" }}{{ end }}` + crd("Widget", "acme.io", "helm.sh/resource-policy: keep")

func newCachedProject(t *testing.T) *project {
	p := newProject(t)
	p.cache = memo.Open(filepath.Join(p.dir, "cache"))
	p.chart("a", "{}", hasFindings)
	return p
}

// renderings returns how often helm has rendered since the last call.
func (p *project) renderings() int {
	runs, _ := os.ReadFile(filepath.Join(p.dir, "runs")) // there is none before the first
	p.write("runs", "")
	return len(runs)
}

// rendersOnce wants one check to render this often and the next not at all, both with the result of one without a cache.
func (p *project) rendersOnce(after, addons string, want int) {
	p.t.Helper()
	uncached := *p
	uncached.cache = nil
	right := uncached.check(addons)
	p.renderings()
	for _, want := range []int{want, 0} {
		if got, ran := p.check(addons), p.renderings(); ran != want || !reflect.DeepEqual(got, right) {
			p.t.Errorf("after %s: rendered %d times, want %d\ngot  %v\nwant %v", after, ran, want, got, right)
		}
	}
}

func TestEachChangeIsRenderedOnce(t *testing.T) {
	p := newCachedProject(t)
	addons := own("a", `iam: [{actions: ["s3:GetObject"], resources: ["*"]}]`)
	p.rendersOnce("nothing", addons, 1)
	p.wants(addons, "addons.a.values: …has no image", "warning: addons.a.iam: …run as other", "warning: addons.a.provides: …Widget.acme.io")
	p.rendersOnce("an edit that no chart sees", own("a", ""), 0)
	p.rendersOnce("new values", own("a", "values: {name: b}"), 1)
	p.rendersOnce("another namespace", own("a", "namespace: b"), 1)
	p.rendersOnce("another kind", own("a", "provides: [Widget.acme.io]"), 1)

	p.write("a/values.yaml", "name: c")
	p.rendersOnce("new defaults", addons, 1)
	p.write("a/suffix", "d")
	p.rendersOnce("a new file", addons, 1)
	p.write("a/values.schema.json", `{"required": ["host"]}`)
	p.rendersOnce("a new schema", addons, 1)
	p.write("a/templates/more.yaml", `{{ $old := lookup "v1" "Secret" "a" "a" }}`)
	p.rendersOnce("a new trait", addons, 1)

	p.clusters = `old: {version: "1.34"}`
	p.rendersOnce("another version", addons, 1)
	p.clusters, p.sections = "", "  keelson:images: {mirror: mirror.acme.io}\n"
	p.rendersOnce("a mirror", addons, 1)
}

func TestAnEditToAnArchiveOrToAProjectsChartIsRendered(t *testing.T) {
	p := newCachedProject(t)
	for _, name := range []string{"b", "c"} {
		p.write("a/values.yaml", "name: "+name)
		pack := exec.Command(tools(t).Path("helm"), "package", "a")
		pack.Dir, pack.Env = p.dir, []string{"HOME=" + t.TempDir()}
		must(t, pack.Run())
		p.rendersOnce("a new archive", own("a", ""), 1)
	}
	p.clusters = `shop: {version: "1.35", addons: {a: {path: a}}}`
	for _, name := range []string{"d", "e"} {
		p.write("a/values.yaml", "name: "+name)
		p.rendersOnce("an edit to the folder", "", 1)
	}
}

func TestAnotherHelmRendersAgainAndAFailureIsNotKept(t *testing.T) {
	p := newCachedProject(t)
	shim := fmt.Sprintf("#!/bin/sh\n. '%s/hook'\n[ $1 = version ] || echo >>'%[1]s/runs'\nexec '%s' \"$@\"\n", p.dir, tools(t).Path("helm"))
	p.write("bin/helm", shim)
	p.write("hook", `[ $1 = version ] || kill -9 $$`)
	if got := p.check(own("a", "")).NotRendered; !strings.Contains(fmt.Sprint(got), "killed") {
		t.Errorf("got %v", got)
	}
	p.write("hook", "")
	p.rendersOnce("a killed helm", own("a", ""), 1)
	p.write("hook", `[ $1 != version ] || echo newer`)
	p.rendersOnce("another version behind a shim", own("a", ""), 1)
	p.write("bin/helm", shim+"# patched\n")
	p.rendersOnce("another file", own("a", ""), 1)

	p.write("hook", fmt.Sprintf(`[ $1 = version ] || printf edited >'%s/a/suffix'`, p.dir))
	p.write("a/suffix", "first")
	p.check(own("a", ""))
	p.write("hook", "")
	p.write("a/suffix", "first")
	p.rendersOnce("an edit during a rendering", own("a", ""), 1)
}

func TestABrokenCacheChangesNoResult(t *testing.T) {
	p := newCachedProject(t)
	right := p.check(own("a", ""))
	files, err := os.ReadDir(filepath.Join(p.dir, "cache"))
	must(t, err)
	for _, file := range files {
		p.write("cache/"+file.Name(), "{}")
	}
	p.rendersOnce("damage", own("a", ""), 1)
	p.cache = memo.Open(filepath.Join(p.dir, "runs", "below-a-file"))
	if got := p.check(own("a", "")); !reflect.DeepEqual(got, right) {
		t.Errorf("without a folder, got %v, want %v", got, right)
	}
}

func TestTheImagesOfClustersComeFromTheCache(t *testing.T) {
	p := newCachedProject(t)
	p.check(own("a", "")) // which looks for no images
	p.renderings()
	for _, want := range []int{1, 0} {
		images, _, err := ImagesByCluster(t.Context(), p.load(own("a", "")), p.dir, p.cache, "")
		must(t, err)
		if ran := p.renderings(); ran != want || fmt.Sprint(images["dev-hub"]) != "[quay.io/acme/d:1]" {
			t.Errorf("rendered %d times, want %d, and got %v", ran, want, images)
		}
	}
}
