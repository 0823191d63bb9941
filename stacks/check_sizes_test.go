package stacks

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func kib(n int) string { return strings.Repeat("x", n<<10) }

// wantSizeProblems is wantProblems with an empty chart a at hand, so that nothing warns of unchecked values.
func wantSizeProblems(t *testing.T, d draft, want ...string) {
	t.Helper()
	p := newProject(t)
	p.write("charts/a/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}")
	t.Setenv("KEELSON_CHARTS", filepath.Join(p.dir, "charts"))
	wantProblems(t, p.load(d), slices.DeleteFunc(want, func(text string) bool { return text == "" })...)
}

func TestWhatKubernetesCannotStoreIsRefusedAtTheKeyToShrink(t *testing.T) {
	onShop := func(delivery, keys string) string {
		return withCluster("shop", "delivery: "+delivery+", addons: {metrics-server: {}, "+ownEntry("a", keys)+"}")
	}
	big := func(text string) string { return "values: {small: 1, files: {big: " + text + ", other: text}}" }
	var noise strings.Builder
	for noise.Len() < 1400<<10 {
		noise.WriteString(rand.Text())
	}
	const key = "clusters.shop.addons.a.values.files.big: "
	for _, tt := range [][2]string{
		{onShop("argocd", big(kib(100))), ""},
		{onShop("argocd", big(kib(250))), "warning: " + key + "…13 copies"},
		{onShop("argocd", big(kib(300))), key + "…cluster's Secret…annotations…256 KiB"},
		{onShop("argocd", "renamedFrom: b, chart: a, values: {a: "+kib(100)+", b: "+kib(100)+", c: "+kib(100)+"}"), "clusters.shop.addons.a.values: …annotations"},
		{onShop("flux", big(kib(1000))), ""},
		{onShop("flux", big(kib(1030))), key + "…Flux's ConfigMap/flux-system/a…1024 KiB"},
		{onShop("helm", big(kib(1600))), ""},
		{onShop("helm", big(noise.String())), key + "…Helm's record"},
		{onShop("helm", "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}, {apiVersion: v1, kind: Secret, metadata: {name: b}, stringData: {c: "+kib(1025)+"}}]"),
			"clusters.shop.addons.a.objects[1].stringData.c: …Secret/a/b has 1025 KiB of data"},
		{"addons: {" + ownEntry("a", big(kib(1600))) + "}", "addons.a.values.files.big: …ApplicationSet…1536 KiB"},
	} {
		wantSizeProblems(t, validDraft("dev").with(tt[0]), tt[1])
	}
	// What clusters share is not on their Secrets, so it is not what fills one.
	shared := validDraft("dev").with("addons: {"+ownEntry("a", big(kib(400)))+"}",
		withCluster("shop", "addons: {a: {values: {own: "+kib(300)+"}}}"))
	wantSizeProblems(t, shared, "warning: addons.a.values.files.big: …copies", "clusters.shop.addons.a.values.own: …annotations")
	wantSizeProblems(t, validDraft("dev").with(shopTeam, webApp(helmApp+gitHub+", values: {big: "+kib(1600)+"}}")), "apps.web.previews: …ApplicationSet")
}
