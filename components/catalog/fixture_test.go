package catalog_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/internal/base/late"
)

// shop returns a valid cluster with a zone, on which these add-ons are enabled.
func shop(with ...*addon.Addon) addon.Cluster {
	return addon.Cluster{
		Name: "dev-shop", Version: "1.35", Stack: "dev", Environment: "dev", Account: "111111111111", Region: "us-east-1",
		Tags:  map[string]string{"team": "platform"},
		VPCID: "vpc-1", SecurityGroupID: "sg-1", SubnetIDs: []string{"subnet-1", "subnet-2"},
		Zone: "dev.example.com", ZoneID: "Z1", CertificateARN: "arn:aws:acm:us-east-1:111111111111:certificate/1",
		ManagedAccounts: []string{"111111111111"}, Addons: with,
	}
}

// settingsOf decodes YAML over an add-on's defaults. The word SECRET in it becomes the mark of a secret.
func settingsOf(t *testing.T, a *addon.Addon, text string) addon.Settings {
	t.Helper()
	settings := a.Settings()
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, "SECRET", strconv.Quote(late.Secret("key")))))
	decoder.KnownFields(true)
	if err := decoder.Decode(settings); err != nil {
		t.Fatalf("%s: %s: %v", a.Name, text, err)
	}
	return settings
}

// configured returns what an add-on installs, and fails the test if it refuses the settings.
func configured(t *testing.T, a *addon.Addon, c addon.Cluster, settings string) addon.Install {
	t.Helper()
	install := settingsOf(t, a, settings).Configure(c)
	for _, p := range install.Problems {
		if !p.Warning {
			t.Fatalf("%s refuses %s: %+v", a.Name, settings, p)
		}
	}
	return install
}

// resolved returns the add-ons with their defaults, resolved together.
func resolved(c addon.Cluster, addons ...*addon.Addon) *addon.Set {
	var selected []addon.Selection
	for _, a := range addons {
		selected = append(selected, addon.Selection{Addon: a, Chart: a.Chart, Settings: a.Settings()})
	}
	return addon.Resolve(c, selected, addons)
}

func encoded(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// expectAt compares what lies at dotted paths below root, where a number picks an item of a list, with YAML.
func expectAt(t *testing.T, root any, wants map[string]string) {
	t.Helper()
	var plain any
	if err := json.Unmarshal([]byte(encoded(t, root)), &plain); err != nil {
		t.Fatal(err)
	}
	for path, text := range wants {
		var want any
		if err := yaml.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		got := plain
		for key := range strings.SplitSeq(path, ".") {
			list, _ := got.([]any)
			fields, _ := got.(map[string]any)
			got = fields[key]
			if i, err := strconv.Atoi(key); err == nil && i < len(list) {
				got = list[i]
			}
		}
		if encoded(t, got) != encoded(t, want) {
			t.Errorf("%s is %s, want %s", path, encoded(t, got), encoded(t, want))
		}
	}
}

// granting returns the one statement of an installation's roles that has the action.
func granting(t *testing.T, install addon.Install, action string) awspolicy.Statement {
	t.Helper()
	var found []awspolicy.Statement
	for _, role := range install.Roles {
		for _, s := range role.Statements {
			if slices.Contains(s.Actions, action) {
				found = append(found, s)
			}
		}
	}
	if len(found) != 1 {
		t.Fatalf("%d statements have %s, want 1", len(found), action)
	}
	return found[0]
}
