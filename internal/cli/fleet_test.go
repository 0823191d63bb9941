package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/offline/overview"
)

// withClusters returns devFile with these clusters beside the hub, in flow style.
func withClusters(clusters string) string {
	return strings.Replace(devFile, `{hub: {version: "1.35"}}`, `{hub: {version: "1.35"}, `+clusters+`}`, 1) +
		"  keelson:environment: dev\n  keelson:gitops: {repo: https://git.example.com/a.git}\n"
}

func TestFleetComparesStacksAndGoesOnAfterABrokenOne(t *testing.T) {
	const addons = "  keelson:addons: {metrics-server: {version: 3.13.0}}\n"
	dir := newProject(t, map[string]string{
		"broken": devFile + "  keelson:clustres: {}\n  keelson:environment: dev\n",
		"dev":    withClusters(`a: {version: "1.35"}, b: {version: "1.35"}, old: {version: "1.34", addons: {metrics-server: {version: 3.12.2}}}`) + addons,
		"edge":   withClusters(`gone: {version: "1.31", eksAddons: {vpc-cni: v1.19.0-eksbuild.1}}`),
	})
	var text, markdown, encoded strings.Builder
	if code, stderr := runIn(t, dir, "fleet", &text); code != 1 || !strings.Contains(stderr, "Pulumi.broken.yaml:9") {
		t.Errorf("exit code %d:\n%s", code, stderr)
	}
	if want := `CLUSTERS               dev/a +1    dev/hub     dev/old     edge/gone           edge/hub
Kubernetes             1.35        1.35        1.34 *      1.31 *              1.35
  support              standard    standard    extended !  ended !             standard
  until                2027-03-27  2027-03-27  2027-12-02  -                   2027-03-27
`; !strings.HasPrefix(text.String(), want) {
		t.Errorf("got:\n%s", &text)
	}
	for _, want := range []string{"metrics-server 3.13.0 3.13.0 3.12.2 * - -", "vpc-cni (EKS, pinned) - - - v1.19.0-eksbuild.1 -", "dev/a +1 is a, b.", "broken is missing here"} {
		if !strings.Contains(oneLine(text.String()), want) {
			t.Errorf("%q is not in:\n%s", want, &text)
		}
	}

	if code, _ := runIn(t, dir, "fleet dev dev --markdown", &markdown); code != 0 || !strings.Contains(markdown.String(), "| --- |\n| `Kubernetes` | `1.35` | `1.35` | **`1.34 *`** |\n") {
		t.Errorf("exit code %d:\n%s", code, &markdown)
	}

	t.Setenv(options.TodayVariable, "2026-12-27") // This is 90 days before standard support for 1.35 ends.
	runIn(t, dir, "fleet --json", &encoded)
	var fleet overview.Fleet
	if err := json.Unmarshal([]byte(encoded.String()), &fleet); err != nil || len(fleet.Clusters) != 6 || len(fleet.Unread) != 1 {
		t.Fatalf("%v:\n%s", err, &encoded)
	}
	if !fleet.Clusters[0].Support.Due || !fleet.Clusters[3].Addons["metrics-server"].Differs {
		t.Errorf("a mark is missing:\n%s", &encoded)
	}
}

func TestALeadingVIsNoDifference(t *testing.T) {
	dir := newProject(t, map[string]string{
		"dev": withClusters(`a: {version: "1.35", addons: {metrics-server: {version: v3.13.0}}}`) + "  keelson:addons: {metrics-server: {version: 3.13.0}}\n",
	})
	var text strings.Builder
	if code, stderr := runIn(t, dir, "fleet", &text); code != 0 || !strings.Contains(text.String(), "v3.13.0") || strings.Contains(text.String(), "*") {
		t.Errorf("exit code %d:\n%s%s", code, &text, stderr)
	}
}

func TestFleetStaysNarrowWithManyClustersAndAddons(t *testing.T) {
	for kinds, mostLines := range map[int]int{3: 45, 100: 425} {
		var fleet overview.Fleet
		for i := range 100 {
			c := overview.Cluster{Stack: "prod", Key: fmt.Sprint("shop-", i), Addons: map[string]*overview.Version{}}
			for j := range 20 {
				c.Addons[fmt.Sprint("aws-load-balancer-controller-", j)] = &overview.Version{Version: fmt.Sprint("v1.21.", i%kinds)}
			}
			fleet.Clusters = append(fleet.Clusters, c)
		}
		text := fleet.Text()
		for line := range strings.Lines(text) {
			if len(line) > 121 {
				t.Fatalf("too wide: %s", line)
			}
		}
		if lines := strings.Count(text, "\n"); lines > mostLines || !strings.Contains(text, "shop-99") {
			t.Errorf("%d kinds of cluster take %d lines:\n%s", kinds, lines, text)
		}
	}
}
