package gitops

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

func TestRebasingChangesOneClusterAndNoOther(t *testing.T) {
	fleetOf := func(shared, shop string) Fleet {
		set := func(tag string) *addon.Set { return setOf(addon.Values{"tag": tag, "big": int64(1<<60 + 1)}) }
		return Fleet{Stack: "dev", Shared: set(shared), Clusters: map[string]*addon.Set{"shop": set(shop), "shop-eu": set(shared)}}
	}
	text := func(text string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	before := fleetOf("old", "old")
	deployed, other := text(ValuesTemplate(before.SharedDocument())), text(tree.JSON(before.Document("shop-eu")))
	for name, c := range map[string]struct {
		after Fleet
		// final says that an update of all clusters writes the same.
		final bool
	}{"no edit": {before, true}, "its own edit": {fleetOf("old", "new"), true}, "a shared edit": {fleetOf("new", "new"), false}} {
		whole := text(tree.JSON(c.after.Document("shop")))
		template, document, err := Rebase(deployed, whole, text(tree.JSON(c.after.Definitions("shop"))))
		var own struct {
			Revision  string
			Overrides []struct{ Value string }
		}
		var shared struct{ Revisions map[string]string }
		values := DecodeValues(text(FillValues(template, "dev-shop", document)))
		if err := errors.Join(err, json.Unmarshal([]byte(document), &own), json.Unmarshal([]byte(values.Shared), &shared)); err != nil {
			t.Fatal(err)
		}
		if shared.Revisions["dev-shop"] != own.Revision {
			t.Errorf("%s: the set wants %v, and the Secret has %s", name, shared.Revisions, own.Revision)
		}
		if text(FillValues(template, "dev-shop-eu", other)) != text(FillValues(deployed, "dev-shop-eu", other)) {
			t.Errorf("%s: the other cluster's parent changes", name)
		}
		if edited := name != "no edit"; edited != (len(own.Overrides) == 1 && own.Overrides[0].Value == "new") {
			t.Errorf("%s: the overrides are %v", name, own.Overrides)
		}
		// Otherwise the chart would render between the two writes of the next whole update.
		if c.final != (document == whole) || c.final != strings.Contains(whole, own.Revision) {
			t.Errorf("%s: got %s, and a whole update writes %s", name, document, whole)
		}
	}
	if sets := (Templates{"set": deployed, "other": ""}); sets.SetOf("dev-sho") != "" || sets.SetOf("dev-shop-eu") != "set" {
		t.Error("a cluster's name is matched loosely")
	}
}
