package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/offline/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func realCLI(t *testing.T) policy.CLI {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Kyverno's CLI")
	}
	path, err := toolchain.EnsureKyverno(t.Context(), t.Output())
	must(t, err)
	return policy.CLI(path)
}

func realServers(t *testing.T) toolchain.Tools {
	t.Helper()
	if testing.Short() {
		t.Skip("runs real Kubernetes tools")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	must(t, err)
	return tools
}

// production returns a cluster on which the whole catalogue runs.
func production() addon.Cluster {
	return addon.Cluster{
		Name: "prod-shop", Version: "1.35", Stack: "prod", Environment: "prod", Account: "111111111111", Region: "us-east-1",
		Production: true, HighAvailability: true, VPCID: "vpc-1", SecurityGroupID: "sg-1", SubnetIDs: []string{"subnet-1"},
		Zone: "example.com", ZoneID: "Z1", ManagedAccounts: []string{"111111111111"}, Addons: catalog.All(),
	}
}

// policiesOf returns the objects that Kyverno's settings give, with own as the file own.yaml.
func policiesOf(t *testing.T, c addon.Cluster, settings, own string) []addon.Object {
	t.Helper()
	s := catalog.Kyverno.Settings()
	decoder := yaml.NewDecoder(strings.NewReader(settings))
	decoder.KnownFields(true)
	must(t, decoder.Decode(s))
	if problems := s.(addon.FileReader).ReadFiles(fstest.MapFS{"own.yaml": {Data: []byte(own)}}); len(problems) > 0 {
		t.Fatalf("%+v", problems)
	}
	c.Earlier = c.Addons
	r := addon.Resolve(c, []addon.Selection{{Addon: catalog.Kyverno, Settings: s}}, nil).Addons[0]
	if len(r.Problems) > 0 {
		t.Fatalf("%+v", r.Problems)
	}
	return r.Objects
}

// ownPolicy returns a team's policy for one resource.
func ownPolicy(name, group, resource, expression string) string {
	return fmt.Sprintf(`---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: %s}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [%q], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [%s]}]
  validations: [{expression: %q, message: refused}]
`, name, group, resource, expression)
}

func parse(t *testing.T, file, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Parse(file, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	return dir
}

const (
	requests = "resources: {requests: {cpu: 10m, memory: 8Mi}}"
	image    = `image: "ghcr.io/shop/web:1.0"`
	good     = "containers: [{name: app, " + image + ", " + requests + "}]"
	bare     = "containers: [{name: app, " + image + "}]"
)

func withImage(ref string) string {
	return strings.Replace(good, image, fmt.Sprintf("image: %q", ref), 1)
}

// workload returns an object called web, whose pods have the label team and these fields in their spec.
func workload(kind, namespace, spec string) string {
	const labels = "labels: {team: shop}"
	template := "template: {metadata: {" + labels + "}, spec: {" + spec + "}}"
	version, spec := "apps/v1", map[string]string{"Pod": spec, "Job": template, "ReplicationController": template, "CronJob": "jobTemplate: {spec: {" + template + "}}"}[kind]
	switch kind {
	case "Pod", "ReplicationController":
		version = "v1"
	case "Job", "CronJob":
		version = "batch/v1"
	case "Rollout":
		version = "argoproj.io/v1alpha1"
	}
	if spec == "" {
		spec = "selector: {matchLabels: {team: shop}}, " + template
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web, namespace: %q, %s}, spec: {%s}}", version, kind, namespace, labels, spec)
}
