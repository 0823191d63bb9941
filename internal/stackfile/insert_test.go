package stackfile

import (
	"regexp"
	"strings"
	"testing"
)

// In these files, the edit adds what is in «» and removes what is in ‹›.
var addedText, removedText = regexp.MustCompile(`(?s)«(.*?)»`), regexp.MustCompile(`(?s)‹(.*?)›`)

func TestInsertChangesNoOtherText(t *testing.T) {
	const lines = "«    web:\n      v: 1\n»"
	for _, file := range []string{
		"config:\n  keelson:addons: # all\n    a:\n      b: [c]  # d\n\n      # e\n" + lines + "\n  # next\n  keelson:x: 1\n",
		"config:\n  keelson:addons:\n    a: {}\n# between\n    b:\n      c: |\n        # text\n" + lines + "secretsprovider: a\n",
		"config:\n  keelson:addons:\n" + lines + "    a:\n      b: |+\n        text\n\n",
		"\uFEFF---\nconfig:\n  keelson:x: 1\n«  keelson:addons:\n»" + lines + "...\n",
		"config:\n    addons:\n        a: {}\n«        web:\n            v: 1\n»",
		"config:\n  keelson:x: 1\n  keelson:addons:\n    a: {}«\n»" + lines,
		"config:\n  keelson:addons: # none\n" + lines + "  keelson:x: 1\n",
		"config:\n  keelson:addons:‹ {}› # none\n" + lines,
		"config:\n  keelson:addons:‹ \"\"›\n" + lines,
		"config:\n  keelson:addons:‹ ~›\n" + lines,
		"config:\n  keelson:addons: &unused\n    a: {}\n" + lines,
		"config:\n  keelson:addons: {é: {b: \"}\"}«, web: {v: 1}» } # }\n",
		"config:\n  keelson:addons: {\n    a: {}«,\n    web: {v: 1}»\n  }\n",
		"config:\n  keelson:addons: {\n    «web: {v: 1},\n    »a: {}, # last\n  }\n",
		"config: {é: 1, \"keelson:addons\": {«web: {v: 1}»}}\n",
		"{\"config\": {\"keelson:addons\": ‹null›«{web: {v: 1}}»}}\n",
	} {
		for _, file := range []string{file, strings.ReplaceAll(file, "\n", "\r\n")} {
			before := removedText.ReplaceAllString(addedText.ReplaceAllString(file, ""), "$1")
			want := addedText.ReplaceAllString(removedText.ReplaceAllString(file, ""), "$1")
			if got, err := Insert([]byte(before), []string{"addons", "web"}, map[string]int{"v": 1}); string(got) != want {
				t.Errorf("got  %q, %v\nwant %q", got, err, want)
			}
		}
	}
}

func TestInsertRefusesToChangeOtherKeys(t *testing.T) {
	for clusters, want := range map[string]string{
		"{shop: {addons: {web: }}}":                    "keelson:clusters.shop.addons.web is on line 2 already",
		"{hub: &a {version: x}, shop: *a}":             "write shop on line 2 as a plain map",
		"{shop: &a {version: x}, hub: *a}":             "write shop on line 2",
		"{hub: &a {addons: {b: {}}}, shop: {<<: *a}}":  "write shop on line 2",
		`'{"shop": {"version": "written by pulumi"}}'`: "write keelson:clusters on line 2",
	} {
		_, err := Insert([]byte("config:\n  keelson:clusters: "+clusters), []string{"clusters", "shop", "addons", "web"}, 1)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", clusters, err, want)
		}
	}
}

func versionOf(addon, version string) Text {
	return Text{[]string{"addons", addon, "version"}, version}
}

func TestSetTextsKeepsWhatKeysShare(t *testing.T) {
	for addons, apiVersion := range map[string]string{
		`{web: {version: &v ‹1.0.0›«"2.0.0"»}, api: {version: *v}}`:                "2.0.0",
		`{api: {version: &v ‹1.0.0›«"2.0.0"»}, web: {version: *v}}`:                "2.0.0",
		`{web: &a {version: ‹1.0.0›«"2.0.0"»}, api: {<<: *a}}`:                     "2.0.0",
		`{web: &a {b: 1«, version: "2.0.0"»}, api: *a}`:                            "2.0.0",
		`{web: {version: &v ‹1.0.0›«"2.0.0"»}, api: {version: ‹*v›«"3.0.0"»}}`:     "3.0.0",
		`{web: &a {version: ‹1.0.0›«"2.0.0"»}, api: {<<: *a«, version: "3.0.0"»}}`: "3.0.0",
	} {
		file := "config:\n  keelson:addons: " + addons
		before := removedText.ReplaceAllString(addedText.ReplaceAllString(file, ""), "$1")
		want := addedText.ReplaceAllString(removedText.ReplaceAllString(file, ""), "$1")
		if got, err := SetTexts([]byte(before), versionOf("api", apiVersion), versionOf("web", "2.0.0")); string(got) != want {
			t.Errorf("got  %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestSetTextsChangesNoOtherText(t *testing.T) {
	for _, entry := range []string{
		"\n      version: ‹1.0.0›«\"2.0.0\"»  # held back\n      b: 1.0.0\n",
		"\n      version: ‹'1.0.0'›«\"2.0.0\"»",
		"\n      version:\n        ‹\"1.0.0\"›«\"2.0.0\"»\n",
		"\n      version:« \"2.0.0\"» # none\n",
		"\n      version: &unused ‹1.0.0›«\"2.0.0\"»\n",
		" {é: &v 1.0.0, version: ‹*v›«\"2.0.0\"»}\n",
		" {version: ‹v1.0.0+a›«\"2.0.0\"», b: 1}\n",
		" {b: 1«, version: \"2.0.0\"»}\n",
		"‹ {}› # all\n«      version: \"2.0.0\"\n»",
	} {
		file := "config:\n  keelson:addons:\n    web:" + entry
		for _, file := range []string{file, strings.ReplaceAll(file, "\n", "\r\n")} {
			before := removedText.ReplaceAllString(addedText.ReplaceAllString(file, ""), "$1")
			want := addedText.ReplaceAllString(removedText.ReplaceAllString(file, ""), "$1")
			if got, err := SetTexts([]byte(before), versionOf("web", "2.0.0")); string(got) != want {
				t.Errorf("got  %q, %v\nwant %q", got, err, want)
			}
		}
	}
}

func TestSetTextsRefusesToChangeOtherKeys(t *testing.T) {
	for _, addons := range []string{"{web: {version: &v 1.0.0}, api: {version: *v}}", "{web: &a {version: 1.0.0}, api: *a}", "{web: {version: {secure: abc}}}"} {
		_, err := SetTexts([]byte("config:\n  keelson:addons: "+addons), versionOf("web", "2.0.0"))
		if err == nil || !strings.Contains(err.Error(), "cannot change keelson:addons.web.version without changing other keys") {
			t.Errorf("%s: got %v", addons, err)
		}
	}
}
