package stacks

import (
	"path/filepath"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
)

func TestRawValuesAreCheckedAgainstTheChartAtHand(t *testing.T) {
	p := newProject(t)
	for name, content := range map[string]string{
		"a/Chart.yaml":         "{name: a, version: 1.0.0, kubeVersion: '>= 1.35.0-0'}",
		"a/values.yaml":        "replicas: 1\nimage: {tag: v1}\npodLabels: {}\n",
		"a/values.schema.json": `{"properties": {"replicas": {"type": "integer"}}}`,
		"a/templates/a.yaml":   "{{ .Values.replicas }} {{ .Values.image.tag }} {{ toYaml .Values.podLabels }}",
		"broken/Chart.yaml":    "{",
	} {
		p.write(filepath.Join("charts", name), content)
	}
	d := validDraft("dev").with("addons: {" + ownEntry("a", "values: {replicas: 2, podLabels: {anything: goes}}") + "}")
	wantProblems(t, p.load(d), "warning: addons.a.values: are not checked…keelson charts pull…KEELSON_CHARTS")

	t.Setenv(options.ChartsVariable, filepath.Join(p.dir, "charts"))
	wantProblems(t, p.load(d))
	for _, tt := range [][]string{
		{"addons: {" + ownEntry("a", "values: {image: {tags: v2}}") + "}", `addons.a.values.image.tags: …did you mean "tag"?`},
		{withCluster("shop", "addons: {a: {values: {replicas: two}}}"), "clusters.shop.addons.a.values.replicas: "},
		{withCluster("hub", "addons: {a: {values: {image: {tag: {secure: AAA}}}}}")},
		{withCluster("shop", "addons: {a: {version: 2.0.0}}"), "warning: addons.a.values: …chart a 2.0.0 is not at hand"},
		{`clusters: {hub: {version: "1.34"}}`, "addons.a.version: …needs Kubernetes", "warning: clusters.hub.version:"},
		{"addons: {" + ownEntry("broken", "") + "}", "addons.broken: its chart cannot be read"},
	} {
		wantProblems(t, p.load(d.with(tt[0])), tt[1:]...)
	}
}
