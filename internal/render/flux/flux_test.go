package flux_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/render/flux"
)

func TestEachObjectComesOnceAndAfterThoseItNames(t *testing.T) {
	seen := map[string]bool{}
	for _, o := range objectsOf(t, everything(t)) {
		id := addon.ObjectID(o.Body)
		for _, before := range o.After {
			if !seen[before] {
				t.Errorf("%s does not follow %q", id, before)
			}
		}
		if seen[id] {
			t.Errorf("%s comes twice", id)
		}
		seen[id] = true
	}
}

func TestFluxAndPulumiFollowTheSameGraph(t *testing.T) {
	c := everything(t)
	expect(t, find(t, c, releaseID+"certs").Body, map[string]string{"spec.dependsOn": "null"})
	expect(t, find(t, c, releaseID+"app").Body, map[string]string{"spec.dependsOn": `[{"name":"certs"}]`})
	objects := find(t, c, releaseID+"app.objects")
	expect(t, objects.Body, map[string]string{"spec.dependsOn": `[{"name":"app"},{"name":"certs"}]`})
	if want := []string{bindingID, gitID, configMapID + "app.objects", releaseID + "app", releaseID + "certs"}; !slices.Equal(objects.After, want) {
		t.Errorf("the objects come after %v, want %v", objects.After, want)
	}
	for _, step := range c.Set.Steps {
		if !slices.Contains(find(t, c, kustomizationID).After, releaseID+flux.ReleaseName(step)) {
			t.Errorf("the team's manifests do not come after %s", step)
		}
	}
}

func TestAReleaseInstallsItsChartUnderTheAddonsName(t *testing.T) {
	c := everything(t)
	expect(t, find(t, c, releaseID+"certs").Body["spec"], map[string]string{
		"releaseName": `"certs"`, "targetNamespace": `"in-certs"`, "storageNamespace": `"in-certs"`,
		"chart.spec.chart": `"certs-chart"`, "chart.spec.version": `"1.2.3"`, "timeout": `"1m30s"`, "suspend": "null",
		"install.crds": `"CreateReplace"`, "upgrade.crds": `"CreateReplace"`, "install.createNamespace": "true",
		"upgrade.remediation.strategy": `"rollback"`, "driftDetection.mode": `"enabled"`,
		"valuesFrom": `[{"kind":"ConfigMap","name":"certs","valuesKey":"values.yaml"}]`,
	})
	expect(t, find(t, c, releaseID+"app").Body, map[string]string{"spec.timeout": "null"})
}

func TestValuesKeepNullsAndTurnCRDsOn(t *testing.T) {
	configMap := find(t, everything(t), configMapID+"certs").Body
	got := strings.Join(strings.Fields(tree.Get[string](configMap, "data", "values.yaml")), "")
	if want := `{"crds":{"enabled":true},"limit":null,"replicas":2}`; got != want {
		t.Errorf("values are %s, want %s", got, want)
	}
	if tree.Get[string](configMap, "metadata", "labels", "reconcile.fluxcd.io/watch") != "Enabled" {
		t.Error("Flux would not see a change until the next interval")
	}
}

func TestLateMarksReachOnlyTheEncoder(t *testing.T) {
	c := cluster(t, selection("app", addon.Install{
		Values:  addon.Values{"vpc": late.Mark("vpc")},
		Objects: []addon.Object{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": addon.Values{"name": "ids"}, "data": addon.Values{"zone": late.Mark("zone")}}},
	}))
	var marks []string
	objects := c.Objects(func(document any) any {
		marks = append(marks, late.NamesIn(document)...)
		return "encoded"
	})
	if !slices.Equal(marks, []string{"vpc", "zone"}) {
		t.Errorf("the encoder saw %v", marks)
	}
	if all := compact(t, objects); strings.Contains(all, "u0000") {
		t.Errorf("a mark is left in %s", all)
	}
}

func TestPausingSuspendsBothOfAnAddonsReleases(t *testing.T) {
	c := everything(t)
	for _, step := range c.Set.Steps {
		if got := tree.Get[bool](find(t, c, releaseID+flux.ReleaseName(step)).Body, "spec", "suspend"); got != step.Of.Paused {
			t.Errorf("%s: suspend is %t", step, got)
		}
	}
}

func TestLongNamesStayApartWithinHelmsLimit(t *testing.T) {
	install := addon.Install{Objects: []addon.Object{{"apiVersion": "v1", "kind": "Secret", "metadata": addon.Values{"name": "a"}}}}
	stem := strings.Repeat("x", 52)
	seen := map[string]bool{}
	for _, release := range ofKind(t, cluster(t, selection(stem+"a", install), selection(stem+"b", install)), "HelmRelease") {
		if name := tree.Get[string](release, "spec", "releaseName"); len(name) <= 53 {
			seen[name] = true
		}
	}
	if len(seen) != 4 {
		t.Errorf("want four names, got %v", seen)
	}
}

func TestOnlyWhatIsUsedIsWritten(t *testing.T) {
	if objects := objectsOf(t, cluster(t)); len(objects) > 0 {
		t.Errorf("nothing to deliver gives %v", objects)
	}
	c := cluster(t, selection("app", addon.Install{}))
	if found := slices.Concat(ofKind(t, c, "GitRepository"), ofKind(t, c, "Kustomization")); len(found) > 0 {
		t.Errorf("a chart alone gives %v", found)
	}
}

func TestTheTeamsManifestsArePrunedButOutliveTheKustomization(t *testing.T) {
	c := everything(t)
	expect(t, find(t, c, kustomizationID).Body["spec"], map[string]string{
		"path": `"clusters/shop"`, "prune": "true", "deletionPolicy": `"Orphan"`, "serviceAccountName": `"keelson"`,
		"sourceRef": `{"kind":"GitRepository","name":"keelson"}`,
	})
	expect(t, find(t, c, gitID).Body, map[string]string{"spec.secretRef.name": `"git-credentials"`})
}

func TestChartsOfOneRepositoryShareItsSource(t *testing.T) {
	specs := map[string]string{
		"https://example.com/a-b": `{"interval":"10m","url":"https://example.com/a-b"}`,
		"https://example.com/a/b": `{"interval":"10m","url":"https://example.com/a/b"}`,
		"oci://example.com/a/b":   `{"type":"oci","url":"oci://example.com/a/b"}`,
		ecr:                       `{"provider":"aws","type":"oci","url":"` + ecr + `"}`,
	}
	var selected []addon.Selection
	for repo := range specs {
		for range 2 {
			s := selection(string(rune('a'+len(selected))), addon.Install{})
			s.Chart.Repo = repo
			selected = append(selected, s)
		}
	}
	c := cluster(t, selected...)
	if got := len(ofKind(t, c, "HelmRepository")); got != len(specs) {
		t.Errorf("%d sources for %d repositories", got, len(specs))
	}
	for _, s := range selected {
		name := tree.Get[string](find(t, c, releaseID+s.Addon.Name).Body, "spec", "chart", "spec", "sourceRef", "name")
		expect(t, find(t, c, "HelmRepository.source.toolkit.fluxcd.io/flux-system/"+name).Body, map[string]string{"spec": specs[s.Chart.Repo]})
	}
}

func TestGitURLsAreWrittenAsFluxAcceptsThem(t *testing.T) {
	c := everything(t)
	for repo, want := range map[string]string{
		"acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/web": "ssh://acme@vs-ssh.visualstudio.com/v3/acme/My%2520Shop/web",
		"https://example.com/a.git":                          "https://example.com/a.git",
		"ssh://git@example.com:2222/a.git":                   "ssh://git@example.com:2222/a.git",
		"git@example.com:team/a.git":                         "ssh://git@example.com/team/a.git",
		"git@example.com:/srv/a.git":                         "ssh://git@example.com/srv/a.git",
	} {
		c.Repo = repo
		expect(t, find(t, c, gitID).Body, map[string]string{"spec.url": `"` + want + `"`})
	}
}

func TestARevisionsFormDecidesItsKind(t *testing.T) {
	c := everything(t)
	for revision, field := range map[string]string{
		"main": "branch", "release/1.2.3": "branch", "1.2": "branch", "deadbeef": "branch",
		"web@1.4.0": "tag", "@acme/web@v1.4.0-rc.1": "tag", "web@next": "branch",
		"v1.2.3": "tag", "1.2.3-rc.1": "tag",
		"refs/tags/stable": "name", "refs/heads/v1.2.3": "name",
		strings.Repeat("a1", 20): "commit",
	} {
		c.Revision = revision
		expect(t, find(t, c, gitID).Body, map[string]string{"spec.ref": `{"` + field + `":"` + revision + `"}`})
	}
}

func TestDriftDetectionIgnoresTheUnstableFieldsThatAPointerCanName(t *testing.T) {
	c := cluster(t, selection("app", addon.Install{Unstable: []addon.Fields{
		{Group: "a.io", Kind: "Thing", Name: "one", JQ: []string{`.metadata.annotations["a/b~c"]`, ".items[]?.ca", ".spec.replicas"}},
		{Kind: "Secret", JQ: []string{".data"}},
		{Kind: "Service", JQ: []string{".metadata.labels | select(. == {})", ".", ""}},
	}}))
	expect(t, find(t, c, releaseID+"app").Body, map[string]string{"spec.driftDetection.ignore": `[` +
		`{"paths":["/spec/conversion/webhook/clientConfig/caBundle"],"target":{"group":"apiextensions.k8s.io","kind":"CustomResourceDefinition"}},` +
		`{"paths":["/metadata/annotations/a~1b~0c","/spec/replicas"],"target":{"group":"a\\.io","kind":"Thing","name":"one"}},` +
		`{"paths":["/data"],"target":{"kind":"Secret"}}]`})
}

func TestTheChartIsReadFromTheProjectsFolderAndTheManifestsFromTheRoot(t *testing.T) {
	c := everything(t)
	c.Folder = "./infra/eks/"
	expect(t, find(t, c, "HelmRelease.helm.toolkit.fluxcd.io/flux-system/app.objects").Body, map[string]string{"spec.chart.spec.chart": `"./infra/eks/charts/keelson"`})
	expect(t, find(t, c, kustomizationID).Body, map[string]string{"spec.path": `"clusters/shop"`})
}
