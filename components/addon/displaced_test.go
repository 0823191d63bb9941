package addon

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestRawValuesThatDisplaceTheAddonsOwnAreNamed(t *testing.T) {
	own := Values{
		"replicas": 2, "flags": Values{"zone": "Z1", "cache": "1h"}, "none": []string{}, "args": []string{"--secure=false"},
		"pod": Values{"env": []Values{{"name": "REGION", "value": "a"}}, "rules": []Values{{"allow": true}}},
	}
	for raw, want := range map[string]string{
		"{replicas: 3, other: [a], none: [a]}":     "",
		"{flags: {zone: null, more: 1}}":           "",
		"{flags: null, args: null}":                "",
		"{flags: [--zone=Z2, --cache=2h]}":         "",
		"{args: [--v=2, --secure=true]}":           "",
		"{pod: {env: [{name: REGION, value: b}]}}": "",
		"{pod: {env: {REGION: b}}}":                "",
		"{pod: {rules: [{}, {allow: true}]}}":      "",
		"{flags: [--cache=2h]}":                    "values.flags: map, which loses zone",
		"{flags: text}":                            "values.flags: map, which loses cache, zone",
		"{args: []}":                               "values.args: list, which loses secure",
		"{pod: {env: [{name: PROXY}]}}":            "values.pod.env: list, which loses REGION",
		"{pod: {rules: [{allow: false}]}}":         "values.pod.rules: list, which loses item 1",
	} {
		s := selection("a", Install{Values: own})
		if err := yaml.Unmarshal([]byte(raw), &s.RawValues); err != nil {
			t.Fatal(err)
		}
		var got string
		for _, p := range Resolve(Cluster{}, []Selection{s}, nil).Addons[0].Problems {
			got += strings.Join(p.Setting, ".") + ": " + strings.TrimPrefix(p.Message, "takes the place of Keelson's own ")
			if !p.Warning {
				t.Errorf("%s is refused", raw)
			}
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", raw, got, want)
		}
	}
}
