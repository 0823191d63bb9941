package gitops

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

type noSettings struct{}

func (noSettings) Configure(addon.Cluster) addon.Install { return addon.Install{} }

// setOf returns a set with one add-on for each of the values.
func setOf(values ...addon.Values) *addon.Set {
	var selected []addon.Selection
	for i, v := range values {
		name := fmt.Sprintf("addon%02d", i)
		selected = append(selected, addon.Selection{
			Addon: &addon.Addon{Name: name, Namespace: name}, Settings: noSettings{}, RawValues: v,
			Chart: addon.Chart{Repo: "oci://registry.example.com/charts", Name: name, Version: "1.0.0"},
		})
	}
	return addon.Resolve(addon.Cluster{GitOps: true}, selected, nil)
}

func parentValues(t *testing.T, shared, cluster addon.Values) string {
	t.Helper()
	template, err1 := ValuesTemplate(shared)
	document, err2 := tree.JSON(cluster)
	values, err3 := FillValues(template, tree.Get[string](cluster, "name"), document)
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	if !json.Valid([]byte(DecodeValues(template).Shared)) || DecodeValues(values).Cluster != document {
		t.Fatalf("the template is no JSON, or has lost the cluster's document: %s", template)
	}
	return values
}

// renderParent renders a cluster's parent Application with the real Helm.
func renderParent(t *testing.T, shared, cluster addon.Values) (string, error) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the sandbox's Helm")
	}
	tools, err := toolchain.EnsureServers(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	values := parentValues(t, shared, cluster)
	helm := exec.CommandContext(t.Context(), tools.Path("helm"), "template", "../../../"+ChartPath, "--values", "-")
	helm.Stdin, helm.Env = strings.NewReader(values), []string{"HOME=" + t.TempDir()}
	out, err := helm.CombinedOutput()
	return string(out), err
}

func randomValues(random *rand.Rand, depth int) addon.Values {
	leaves := []any{nil, false, true, 0.0, 1e7, 0.5, "", "no", "{{ .Values }}", "{{{ <&>\n---\n", "<no value>", "`'\"\\ é\u2028", []any{}, []any{nil, addon.Values{"a": nil}}}
	values := addon.Values{}
	for _, key := range []string{"a", "b.c", "{{ d }}"} {
		switch choice := random.IntN(4); {
		case choice == 0:
		case choice == 1 && depth > 0:
			values[key] = randomValues(random, depth-1)
		default:
			values[key] = leaves[random.IntN(len(leaves))]
		}
	}
	return values
}

func TestSharedValuesAndOverridesGiveEachClusterItsOwnValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var shared, own []addon.Values
	for range 90 {
		shared, own = append(shared, randomValues(random, 3)), append(own, randomValues(random, 3))
	}
	fleet := Fleet{Stack: "dev", Shared: setOf(shared[:80]...), Clusters: map[string]*addon.Set{"shop": setOf(own...)}}
	out, err := renderParent(t, fleet.SharedDocument(), fleet.Document("shop"))
	if err != nil {
		t.Fatal(out)
	}
	decoder := yaml.NewDecoder(strings.NewReader(out))
	for i, want := range own {
		var child, got addon.Values
		if err := decoder.Decode(&child); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(tree.Get[string](child, "spec", "source", "helm", "values")), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("add-on %d got %v, want %v (%v)", i, got, want, err)
		}
	}
}

func TestNothingRendersBetweenTheTwoWritesOfAnUpdate(t *testing.T) {
	before := Fleet{Stack: "dev", Shared: setOf(nil), Clusters: map[string]*addon.Set{"shop": setOf(nil)}}
	after := Fleet{Stack: "dev", Shared: setOf(nil), Clusters: map[string]*addon.Set{"shop": setOf(addon.Values{"a": true})}}
	if out, err := renderParent(t, before.SharedDocument(), after.Document("shop")); err == nil || !strings.Contains(out, "from different updates") {
		t.Errorf("got %v: %s", err, out)
	}
}

func TestAParentChangesOnlyWithItsOwnClusterOrTheSharedValues(t *testing.T) {
	valuesOfShop := func(shared addon.Values, clusters map[string]*addon.Set) string {
		fleet := Fleet{Stack: "dev", Shared: setOf(shared), Clusters: clusters}
		return parentValues(t, fleet.SharedDocument(), fleet.Document("shop"))
	}
	changed := addon.Values{"a": true}
	alone := valuesOfShop(nil, map[string]*addon.Set{"shop": setOf(nil)})
	if among := valuesOfShop(nil, map[string]*addon.Set{"shop": setOf(nil), "web": setOf(changed)}); among != alone {
		t.Errorf("another cluster changes it from %s to %s", alone, among)
	}
	if valuesOfShop(changed, map[string]*addon.Set{"shop": setOf(changed)}) == alone {
		t.Error("a shared value does not reach it")
	}
}
