package catalog_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
)

func TestOnARealAPIServerATeamWritesMonitorsAndRulesThatReadNoFiles(t *testing.T) {
	crds, w := fixture.Upstream(t, "kube-prometheus-stack", "crds"), newServer(t, controlplane.Options{})
	granted := []addon.Kind{catalog.ServiceMonitor, catalog.PodMonitor, catalog.PrometheusRule}
	for _, kind := range granted {
		w.run("kubectl", "create", "-f", filepath.Join(crds, kind.Plural+"."+kind.Group+".yaml"))
	}
	w.await("the kinds are served", func() bool {
		_, err := w.try("kubectl", "get", "servicemonitors,podmonitors,prometheusrules")
		return err == nil
	})
	w.run("kubectl", "create", "rolebinding", "team", "--clusterrole=admin", "--user=team")
	object := func(kind, metadata, spec string) string {
		return fmt.Sprintf("{apiVersion: monitoring.coreos.com/v1, kind: %s, metadata: {%s}, spec: {%s}}", kind, metadata, spec)
	}
	monitor := func(metadata, endpoint string) string {
		return object("ServiceMonitor", metadata, "selector: {}, endpoints: [{port: web}, {port: metrics, "+endpoint+"}]")
	}
	refused := func(text, reason string) bool {
		err := w.apply(text, "--as=team", "--dry-run=server")
		return err != nil && strings.Contains(err.Error(), reason)
	}
	const tokenFile, reason = "bearerTokenFile: /etc/example/token", "cannot read Prometheus's files"
	if !refused(monitor("name: web", ""), "forbidden") {
		t.Fatal("the team needs no further rights")
	}

	for _, manifest := range tree.Get[addon.Values](configured(t, catalog.KubePrometheusStack, shop(), "{}").Values, "extraManifests") {
		must(t, w.apply(encoded(t, manifest)))
	}
	w.await("the team's monitor is refused only for its file", func() bool { return refused(monitor("name: web", tokenFile), reason) })
	must(t, w.apply(monitor("name: platform", tokenFile)))
	for _, allowed := range []string{
		monitor("name: web", "authorization: {credentials: {name: own, key: token}}, tlsConfig: {ca: {secret: {name: own, key: ca}}}"),
		monitor("name: platform, labels: {changed: metadata}", tokenFile),
		object("PodMonitor", "name: web", "selector: {}, podMetricsEndpoints: [{port: web}]"),
		object("PrometheusRule", "name: web", "groups: [{name: web, rules: [{alert: Down, expr: up == 0}]}]"),
	} {
		must(t, w.apply(allowed, "--as=team"))
	}
	for text, reason := range map[string]string{
		monitor("name: web", tokenFile):                                                           reason,
		monitor("name: platform", tokenFile+", path: /other"):                                     reason,
		monitor("name: new", "tlsConfig: {caFile: /etc/example/ca}"):                              reason,
		monitor("name: new", "tlsConfig: {certFile: /etc/example/cert}"):                          reason,
		monitor("name: new", "tlsConfig: {keyFile: /etc/example/key}"):                            reason,
		monitor("name: new, namespace: kube-system", ""):                                          "forbidden",
		monitor("name: new", "bearerTokenSecret: {namespace: kube-system, name: a, key: b}"):      "not declared in schema",
		object("PodMonitor", "name: new", "selector: {}, podMetricsEndpoints: [{"+tokenFile+"}]"): "not declared in schema",
	} {
		if !refused(text, reason) {
			t.Errorf("%s is not refused with %q", text, reason)
		}
	}
	rights := w.run("kubectl", "auth", "can-i", "--list", "--as=team")
	for _, kind := range catalog.KubePrometheusStack.Provides {
		if has := strings.Contains(rights, kind.Plural+"."+kind.Group); has != slices.Contains(granted, kind) {
			t.Errorf("the team has rights to %s: %t", kind, has)
		}
	}
}
