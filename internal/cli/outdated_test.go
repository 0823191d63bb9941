package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/offline/outdated"
)

// fleetFile is a stack file whose clusters, hub and shop, run 1.35 and 1.34. It takes shop's own add-ons, and those of both.
func fleetFile(shop, addons string) string {
	return strings.Replace(devFile, `{hub: {version: "1.35"}}`,
		`{hub: {version: "1.35"}, shop: {version: "1.34", delivery: helm, addons: {`+shop+`}}}`, 1) +
		"  keelson:addons:\n" + addons
}

// wantOutdated runs the command, and looks for texts in what it prints, with each run of spaces as one.
func wantOutdated(t *testing.T, dir, args string, code int, texts ...string) {
	t.Helper()
	before := stackFileOf(t, dir)
	var out strings.Builder
	got, said := runIn(t, dir, "outdated "+args, &out)
	printed := strings.Join(strings.Fields(out.String()+said), " ")
	if got != code {
		t.Errorf("outdated %s exits with %d, want %d\n%s%s", args, got, code, &out, said)
	}
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			t.Errorf("outdated %s does not say %q\n%s%s", args, text, &out, said)
		}
	}
	if after := stackFileOf(t, dir); after != before && (got != 0 || !strings.Contains(args, "--write")) {
		t.Errorf("outdated %s has changed the file to\n%s", args, after)
	}
}

// wantEdit compares the dev stack's file with what it was, after replacing each old text by the new one that follows it.
func wantEdit(t *testing.T, dir, before string, oldNew ...string) {
	t.Helper()
	if got, want := stackFileOf(t, dir), strings.NewReplacer(oldNew...).Replace(before); got != want {
		t.Errorf("the file is\n%s\nwant\n%s", got, want)
	}
}

// serveVersions also serves Argo CD, which every hub has, and returns its entry.
func serveVersions(t *testing.T) (*chartServer, string) {
	s := serveCharts(t)
	s.publish("argo-cd", "10.1.1", "")
	for version, kubernetes := range map[string]string{"1.0.0": "", "1.1.0": "", "v1.10.0+b": ">=1.34.0-0", "2.0.0": ">=1.35.0-0", "3.0.0-rc.1": ""} {
		s.publish("web", version, kubernetes)
	}
	return s, "    argo-cd: {repo: \"" + s.https + "\"}\n"
}

func TestOutdatedFindsAndWritesVersions(t *testing.T) {
	s, argo := serveVersions(t)
	for _, repo := range []string{s.https, s.oci} {
		t.Setenv(options.ChartsVariable, "")
		file := fleetFile("", argo+"    web: # ours\n      repo: "+repo+"\n      version: 1.0.0  # see the wiki\n")
		dir := newProject(t, map[string]string{"dev": file})
		wantOutdated(t, dir, "", 2, `dev web hub,shop 1.34,1.35 1.0.0 2.0.0 v1.10.0+b chart web 2.0.0 needs Kubernetes ">=1.35.0-0", but the cluster has 1.34`)
		wantOutdated(t, dir, "dev --write", 0, "keelson:addons.web.version: 1.0.0 -> v1.10.0+b")
		wantEdit(t, dir, file, "version: 1.0.0", `version: "v1.10.0+b"`)
		wantOutdated(t, dir, "dev --write", 0, "v1.10.0+b 2.0.0 -", "Pulumi.dev.yaml is unchanged")
		wantOutdated(t, dir, "--addon argo-cd", 0, "Nothing is outdated")

		wantOutdated(t, dir, "dev --write --addon web@2.0.0", 1, "but the cluster has 1.34", "nothing is changed")
		wantOutdated(t, dir, "dev --write --addon web@9.0.0", 1, "no such")
		wantOutdated(t, dir, "dev --write --addon web@1.1.0", 1, "--allow-downgrade")
		wantOutdated(t, dir, "dev --write --addon web@v1.1.0 --allow-downgrade", 0)
		wantEdit(t, dir, file, "version: 1.0.0", `version: "1.1.0"`)
	}
}

func TestAVersionIsWrittenWhereItTakesEffect(t *testing.T) {
	s, argo := serveVersions(t)
	shared := "config:\n  keelson:addons:\n    web: {repo: \"" + s.https + "\", version: 1.0.0}\n"
	file := "config:\n  keelson:include: [base.yaml]" + strings.TrimPrefix(fleetFile("web: {version: 1.1.0}", argo), "config:")
	dir := newProject(t, map[string]string{"dev": file})
	succeed(t, os.WriteFile(filepath.Join(dir, "base.yaml"), []byte(shared), 0o600))
	wantOutdated(t, dir, "dev --write", 0, "keelson:addons.web.version now overrides base.yaml:3")
	wantEdit(t, dir, file, "version: 1.1.0", `version: "v1.10.0+b"`, argo, argo+"    web:\n      version: \"2.0.0\"\n")
	if now, _ := os.ReadFile(filepath.Join(dir, "base.yaml")); string(now) != shared {
		t.Errorf("the shared file is\n%s", now)
	}

	// This cluster has another chart, which has no newer version, and takes its version from the stack's entry.
	s.publish("api", "1.0.0", "")
	dir = newProject(t, map[string]string{"dev": fleetFile("web: {chart: api}", argo+"    web: {repo: \""+s.https+"\", version: 1.0.0}\n")})
	wantOutdated(t, dir, "dev --write", 1, `set keelson:clusters.shop.addons.web.version to "1.0.0" first`)
}

func TestAVersionThatBreaksTheStackIsNotWritten(t *testing.T) {
	s, argo := serveVersions(t)
	s.publish("api", "1.0.0", "", "values.yaml", "replicas: 1")
	s.publish("api", "1.1.0", "", "values.yaml", "replicaCount: 1")
	s.publish("api", "1.2.0", "", "values.yaml", "replicas: 1", "templates/a.yaml", `{{ fail "set a licence" }}`)
	dir := newProject(t, map[string]string{"dev": fleetFile("", argo+
		"    web: {repo: \""+s.https+"\", version: 1.0.0}\n    api: {repo: \""+s.oci+"\", version: 1.0.0, values: {replicas: 2}}\n")})
	wantOutdated(t, dir, "dev --write", 1, "nothing is changed", "set a licence")
	wantOutdated(t, dir, "dev --write --addon api@1.1.0,web", 1, `did you mean "replicaCount"?`)
}

func TestOneFailureHidesNoOtherChart(t *testing.T) {
	s, argo := serveVersions(t)
	dir := newProject(t, map[string]string{"broken": "config: {keelson:regoin: x}", "dev": fleetFile("", argo+
		"    web: {repo: \""+s.https+"\", version: 1.0.0}\n    api: {repo: \""+s.https+"/gone\", version: 1.0.0}\n    own: {path: own}\n")})
	succeed(t, os.CopyFS(filepath.Join(dir, "own"), chartFiles("own", "0.1.0", "")))
	wantOutdated(t, dir, "", 1, "Pulumi.broken.yaml", "dev: api on hub, shop: list the versions", "404", "1.0.0 2.0.0 v1.10.0+b", "the project's folder own")
	wantOutdated(t, dir, "dev --write", 1, "name the other add-ons with --addon")
	wantOutdated(t, dir, "dev --write --addon own@0.2.0", 1, "change the version in its Chart.yaml")

	var out strings.Builder
	var result struct{ Charts []outdated.Row }
	runIn(t, dir, "outdated dev --json", &out)
	succeed(t, json.Unmarshal([]byte(out.String()), &result))
	if c := result.Charts; len(c) != 4 || c[0].Error == "" || c[1].Newest != "" || c[3].Suitable != "v1.10.0+b" || c[3].Key != "keelson:addons.web.version" {
		t.Errorf("got %s", &out)
	}
}

func TestOnlyWhatTheMirrorHasIsWritten(t *testing.T) {
	s, argo := serveVersions(t)
	s.files["/v2/charts/web/tags/list"] = `{"tags": ["1.0.0", "1.1.0"]}`
	file := fleetFile("", argo+"    web: {repo: \""+s.https+"\", version: 1.0.0}\n  keelson:charts: {mirror: \""+s.oci+"\"}\n")
	dir := newProject(t, map[string]string{"dev": file})
	wantOutdated(t, dir, "", 2, "1.0.0 2.0.0 1.1.0", "the mirror lacks v1.10.0+b")
	delete(s.files, "/charts/index.yaml")
	wantOutdated(t, dir, "dev --write", 0, "only the mirror was read")
	wantEdit(t, dir, file, "version: 1.0.0", `version: "1.1.0"`)
}

func TestAChartOfCRDsStaysInStep(t *testing.T) {
	s, argo := serveVersions(t)
	for _, version := range []string{"1.0.0", "v1.10.0+b", "2.0.0"} {
		s.publish("web-crds", version, "")
	}
	file := fleetFile("", argo+"    web: {repo: \""+s.oci+"\", version: 1.0.0}\n    web-crds: {repo: \""+s.oci+"\", version: 1.0.0}\n")
	dir := newProject(t, map[string]string{"dev": file})
	wantOutdated(t, dir, "dev --write --addon web", 0, "in step with web")
	wantEdit(t, dir, file, "version: 1.0.0", `version: "v1.10.0+b"`)

	// With a version of its own, shop no longer holds the hub back, and one version of the CRDs cannot match both.
	entries := argo + "    web: {repo: \"" + s.oci + "\", version: &web 1.0.0}\n    web-crds: {repo: \"" + s.oci + "\", version: *web}\n"
	dir = newProject(t, map[string]string{"dev": fleetFile("web: {version: 1.0.0}", entries)})
	wantOutdated(t, dir, "dev --write", 1, "cannot stay in step with web, which gets 2.0.0 on hub and v1.10.0+b on shop: give web-crds a version")

	file = fleetFile("web: {version: 1.0.0}, web-crds: {version: 1.0.0}", entries)
	dir = newProject(t, map[string]string{"dev": file})
	wantOutdated(t, dir, "dev --write", 0)
	wantEdit(t, dir, file, "version: 1.0.0", `version: "v1.10.0+b"`, "&web 1.0.0", `&web "2.0.0"`)
}

func TestAVersionKeepsItsSpellingIfTheRegistryHasBoth(t *testing.T) {
	s, argo := serveVersions(t)
	s.publish("api", "1.1.0", "")
	s.publish("api", "v1.1.0", "")
	for current, want := range map[string]string{"v1.0.0": "v1.0.0 v1.1.0 v1.1.0", "1.0.0": "1.0.0 1.1.0 1.1.0"} {
		dir := newProject(t, map[string]string{"dev": fleetFile("", argo+"    api: {repo: \""+s.oci+"\", version: "+current+"}\n")})
		wantOutdated(t, dir, "dev", 2, want)
	}
}

func TestWhatTheCatalogueKnowsCounts(t *testing.T) {
	s, argo := serveVersions(t)
	s.publish("metrics-server", "3.12.0", "")
	s.publish("metrics-server", "3.12.1", "")
	s.publish("metrics-server", "3.14.0", "")
	file := fleetFile("", argo+"    metrics-server: {repo: \""+s.https+"\", version: 3.12.0}\n")
	dir := newProject(t, map[string]string{"dev": strings.Replace(file, `version: "1.34"`, `existing: old, version: "1.30"`, 1)})
	wantOutdated(t, dir, "", 2, `3.12.0 3.14.0 3.12.1 chart metrics-server 3.14.0 needs Kubernetes ">= 1.31"`)
}

func TestPromotionTakesAnotherStacksVersions(t *testing.T) {
	s, argo := serveVersions(t)
	s.publish("api", "1.0.0", "")
	entries := func(web, api string) string {
		return argo + "    web: {repo: \"" + s.oci + "\", version: " + web + "}\n    api: {repo: \"" + s.https + "\", version: " + api + "}\n"
	}
	file := fleetFile("", entries("1.0.0", "1.5.0"))
	stage := strings.NewReplacer("111111111111", "222222222222", "s3://example", "s3://stage", "10.10.", "10.20.").
		Replace(fleetFile("web: {version: 0.9.0}", entries("1.1.0", "1.0.0")))
	dir := newProject(t, map[string]string{"dev": file, "stage": stage})
	wantOutdated(t, dir, "dev --promote-from stage", 2, "1.0.0 1.1.0 1.1.0", "stage has the older 1.0.0")
	wantOutdated(t, dir, "dev --promote-from stage --write", 0)
	wantEdit(t, dir, file, "version: 1.0.0", `version: "1.1.0"`)
	wantOutdated(t, dir, "dev --promote-from stage", 0)
	wantOutdated(t, dir, "dev --promote-from stage --write --allow-downgrade", 0)
	wantEdit(t, dir, file, "version: 1.0.0", `version: "1.1.0"`, "version: 1.5.0", `version: "1.0.0"`)
}

func TestOutdatedRefusesBadArgumentsBeforeAnyRequest(t *testing.T) {
	dir := newProject(t, map[string]string{"dev": devFile})
	for args, want := range map[string]string{
		"--write":                           "need one stack",
		"dev --write --promote-from=":       "another stack's name",
		"dev --promote-from dev":            "another stack's name",
		"dev --promote-from stage":          "there is no Pulumi.stage.yaml",
		"dev --write --addon=":              "needs an add-on's name",
		"dev --addon argocd":                "argo-cd",
		"dev --addon argo-cd@":              "no exact version",
		"dev --addon argo-cd@10.1":          "no exact version",
		"dev --addon argo-cd,argo-cd@1.0.0": "named twice",
		"dve":                               "there is no Pulumi.dve.yaml",
	} {
		wantOutdated(t, dir, args, 1, want)
	}
}

func TestAnAddonThatIsNotListedGetsAnEntryOnItsCluster(t *testing.T) {
	s := serveCharts(t)
	s.publish("argo-cd", "10.2.0", "")
	file := devFile + "  keelson:charts: {mirror: \"" + s.https + "\"}\n"
	dir := newProject(t, map[string]string{"dev": file})
	wantOutdated(t, dir, "dev --addon argo-cd@10.2.0 --write", 0, "read the release notes of 10.2.0")
	wantEdit(t, dir, file, `version: "1.35"`, `version: "1.35", addons: {argo-cd: {version: "10.2.0"}}`)
}
