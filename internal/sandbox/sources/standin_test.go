package sources

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	shared "github.com/keelson-platform/keelson/internal/base/fixture"
)

// objects are Kubernetes objects by Kind/name.
type objects map[string]any

// render has Helm fetch the chart from the server, and render it as the release "r".
func (f *fixture) render(c Chart, chartDir, values string, flags ...string) objects {
	f.Helper()
	url := f.publish(Content{Charts: []Chart{c}, ChartDir: chartDir}).ChartsURL
	out := f.run(f.write(f.TempDir(), map[string]string{"v.yaml": values}), "helm", slices.Concat([]string{
		"template", "r", c.Name, "--repo", url, "--version", c.Version, "--namespace", "ns", "--values", "v.yaml",
	}, flags)...)
	rendered := objects{}
	for decoder := yaml.NewDecoder(strings.NewReader(out)); ; {
		var object map[string]any
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return rendered
		} else if f.must(err); object != nil {
			rendered[field(object, "kind")+"/"+field(object, "metadata name")] = object
		}
	}
}

// field returns what is at a space-separated path: a string as it is, nothing as "", the rest as JSON.
func field(value any, path string) string {
	if o, ok := value.(objects); ok {
		value = map[string]any(o)
	}
	for _, key := range strings.Fields(path) {
		if list, ok := value.([]any); ok {
			i, _ := strconv.Atoi(key)
			value = list[i]
			continue
		}
		m, _ := value.(map[string]any)
		value = m[key]
	}
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	text, _ := json.Marshal(value)
	return string(text)
}

const (
	widgets   = "CustomResourceDefinition/widgets.example.com"
	container = " spec template spec containers 0 "
)

func TestAStandInShowsItsValuesAndRollsWhenTheyChange(t *testing.T) {
	f := newFixtureWithTools(t)
	plain := f.render(demo, "", "{a: null, b: false, c: 0, d: '{{ x }}'}")
	broken := f.render(demo, "", "image: {tag: broken}")
	f.equal("objects", strings.Join(slices.Sorted(maps.Keys(plain)), " "), "ConfigMap/r-values Deployment/r")
	f.equal("values", field(plain, "ConfigMap/r-values data values.json"), `{"a":null,"b":false,"c":0,"d":"{{ x }}"}`)
	f.equal("image", field(plain, "Deployment/r"+container+"image"), "stand-in.invalid/demo:v1.2.3")
	f.equal("image", field(broken, "Deployment/r"+container+"image"), "stand-in.invalid/demo:broken")
	if checksum := "Deployment/r spec template metadata annotations"; field(plain, checksum) == field(broken, checksum) {
		t.Error("the checksum ignores the values")
	}
}

func TestCRDsAreWhereTheRealChartHasThem(t *testing.T) {
	f := newFixtureWithTools(t)
	inFolder := f.render(demo, "", "", "--include-crds")
	f.equal("scope", field(inFolder, widgets+" spec scope"), "Namespaced")
	f.equal("subresources", field(inFolder, widgets+" spec versions 1 subresources"), `{"status":{}}`)

	switched, always := demo, demo
	switched.CRDSwitch, always.CRDsTemplated = "my-crds.enabled", true
	f.equal("switched on", field(f.render(switched, "", "my-crds: {enabled: true}"), widgets+" spec"), field(inFolder, widgets+" spec"))
	f.equal("switched off", field(f.render(switched, "", "my-crds: {enabled: false}", "--include-crds"), widgets), "")
	f.equal("kept", field(f.render(always, "", ""), widgets+" metadata annotations"), `{"helm.sh/resource-policy":"keep"}`)
	f.equal("not kept", field(f.render(always, "", "crds: {keep: false}"), widgets+" metadata"), `{"name":"widgets.example.com"}`)
}

func TestAChartWithoutTemplatesLendsItsCRDsValuesAndSchema(t *testing.T) {
	f := newFixtureWithTools(t)
	dir := f.write(t.TempDir(), map[string]string{
		"demo/Chart.yaml":         "{name: demo, version: 1.2.3}",
		"demo/values.yaml":        "crds: {enabled: false}",
		"demo/values.schema.json": `{"properties": {"size": {"type": "integer"}}}`,
		"demo/crds/a.yaml":        "{kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {default: '{{ .x }}'}}",
	})
	c := demo
	c.CRDSwitch = "crds.enabled"
	f.equal("by default", field(f.render(c, dir, ""), widgets), "")
	on := f.render(c, dir, "crds: {enabled: true, annotations: {a: b}}")
	f.equal("spec", field(on, widgets+" spec"), `{"default":"{{ .x }}"}`)
	f.equal("annotations", field(on, widgets+" metadata annotations"), `{"a":"b"}`)

	published := f.publish(Content{Charts: []Chart{c}, ChartDir: dir})
	f.equal("stand-ins", strings.Join(published.StandIns, " "), "demo")
	out, _ := f.command(f.home, "helm", "template", "demo", "--repo", published.ChartsURL, "--set", "size=big").CombinedOutput()
	if !strings.Contains(string(out), "schema") {
		t.Errorf("Helm did not apply the schema: %s", out)
	}
}

func TestAFolderWithTemplatesIsPackagedAndFollowsEdits(t *testing.T) {
	f := newFixtureWithTools(t)
	dir := f.write(t.TempDir(), map[string]string{"demo/Chart.yaml": "{apiVersion: v2, name: demo, version: 1.2.3}"})
	for _, name := range []string{"first", "second"} {
		f.write(dir, map[string]string{"demo/templates/a.yaml": "kind: Secret\nmetadata: {name: " + name + "}"})
		f.equal("objects", strings.Join(slices.Collect(maps.Keys(f.render(demo, dir, ""))), " "), "Secret/"+name)
	}
}

var argo = Chart{Name: "argo-cd", Version: "10.1.1", CRDSwitch: "crds.install", CRDs: []CRD{
	{Group: "argoproj.io", Kind: "Application", Plural: "applications", Versions: []string{"v1alpha1"}, Namespaced: true},
	{Group: "argoproj.io", Kind: "ApplicationSet", Plural: "applicationsets", Versions: []string{"v1alpha1"}, Namespaced: true},
}}

func TestArgoCDsStandInDescribesRealControllers(t *testing.T) { testArgoCD(t, "") }

func TestArgoCDsStandInWorksOnTheRealDefaults(t *testing.T) {
	testArgoCD(t, shared.Upstream(t))
}

func testArgoCD(t *testing.T, chartDir string) {
	f := newFixtureWithTools(t)
	o := f.render(argo, chartDir, `
fullnameOverride: argocd
global: {env: [{name: ALL, value: a}], logging: {level: warn}}
configs: {cm: {timeout.reconciliation: 30s}, params: {controller.sync.timeout.seconds: 600}, rbac: {policy.default: "role:x"}}
controller: {replicas: 2, extraArgs: [--flag], env: [{name: OWN, value: b}]}
applicationSet: {extraEnv: [{name: OWN, value: c}]}
`)
	const controller, sets = "StatefulSet/argocd-application-controller", "Deployment/argocd-applicationset-controller"
	for path, want := range map[string]string{
		"ConfigMap/argocd-cm data timeout.reconciliation":                                       "30s",
		"ConfigMap/argocd-cm data create":                                                       "",
		"ConfigMap/argocd-cm metadata labels app.kubernetes.io/part-of":                         "argocd",
		"Secret/argocd-secret metadata labels app.kubernetes.io/part-of":                        "argocd",
		"ConfigMap/argocd-rbac-cm data policy.default":                                          "role:x",
		"ConfigMap/argocd-cmd-params-cm data controller.sync.timeout.seconds":                   "600",
		"ConfigMap/argocd-cmd-params-cm data reposerver.log.level":                              "warn",
		"ClusterRoleBinding/argocd-application-controller subjects 0 name":                      "argocd-application-controller",
		"RoleBinding/argocd-applicationset-controller subjects 0 namespace":                     "ns",
		"CustomResourceDefinition/applications.argoproj.io spec versions 0 subresources status": "",
		"CustomResourceDefinition/applicationsets.argoproj.io spec versions 0 subresources":     `{"status":{}}`,
		"Deployment/argocd-redis spec template metadata labels app.kubernetes.io/name":          "argocd-redis",
		"Deployment/argocd-repo-server" + container + "args 0":                                  "/usr/local/bin/argocd-repo-server",
		"Deployment/argocd-redis spec selector matchLabels":                                     `{"app.kubernetes.io/name":"argocd-redis"}`,
		"Deployment/argocd-server" + container + "args":                                         `["/usr/local/bin/argocd-server","--port=8080"]`,
		"Service/argocd-server spec ports 1 targetPort":                                         "8080",
		"RoleBinding/argocd-server subjects 0 name":                                             "argocd-server",
		controller + " spec replicas":                                                           "2",
		controller + container + "args":                                                         `["/usr/local/bin/argocd-application-controller","--flag"]`,
		sets + " spec template spec serviceAccountName":                                         "argocd-applicationset-controller",
		sets + container + "env 1 value":                                                        "c",
	} {
		f.equal(path, field(o, path), want)
	}
	env := field(o, controller+container+"env")
	for _, want := range []string{
		`{"name":"ALL","value":"a"},{"name":"OWN","value":"b"}`,
		`"ARGOCD_APPLICATION_CONTROLLER_SYNC_TIMEOUT","valueFrom":{"configMapKeyRef":{"key":"controller.sync.timeout.seconds"`,
	} {
		if !strings.Contains(env, want) {
			t.Errorf("the controller's environment lacks %s", want)
		}
	}
}
