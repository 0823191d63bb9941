package chartcheck

import (
	"strings"
	"testing"
)

func TestNamesThatEndInAHashKeepNoClustersApart(t *testing.T) {
	p := newProject(t)
	p.chart("velero", "{}", "")
	p.chart("karpenter", "{}", "")
	p.write("karpenter/Chart.yaml", "{apiVersion: v2, name: karpenter, version: 1.14.1}")
	const addons = "velero: {version: 1.0.0}, karpenter: {}"
	p.clusters = `a: {version: "1.35"}`
	p.check(addons)
	few := p.renderings()
	p.clusters += `, b: {version: "1.35"}, a-much-longer-key: {version: "1.35"}, c: {version: "1.35", addons: {velero: {bucket: acme-0123abcd}}}`
	p.check(addons)
	if more := p.renderings() - few; few == 0 || more != 1 {
		t.Errorf("%d renderings and then %d more, want one more for the bucket of c", few, more)
	}
}

func TestANameThatIsTooLongForALabelIsRefusedOnItsClusterAlone(t *testing.T) {
	p := newProject(t)
	p.chart("a", "{}", `{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {l: {{ .Values.label }} }}, spec: {containers: [{name: c, image: i}]}}`)
	p.clusters = `warehouse: {version: "1.35"}`
	p.wants(own("a", `values: {label: "${keelson:cluster.name}-`+strings.Repeat("x", 52)+`"}`), "addons.a.values: …the label…(on warehouse)")
}

func TestANameThatNoContainerCanHaveIsRefusedOnItsClusterAlone(t *testing.T) {
	p := newProject(t)
	p.chart("a", "{}", `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: {{ .Values.name }}, image: i}]}}`)
	p.clusters = `warehouse: {version: "1.35", existing: Prod_EU}`
	p.wants(own("a", `values: {name: "${keelson:cluster.name}-proxy"}`), "addons.a.values: …(on warehouse)")
}
