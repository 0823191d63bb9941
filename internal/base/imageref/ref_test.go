package imageref

import (
	"strings"
	"testing"
)

const secret = "s3cr3t-t0ken"

var digestA = "sha256:" + strings.Repeat("a", 64)

func TestParseKeepsTheUsersSpelling(t *testing.T) {
	for text, want := range map[string]Ref{
		"nginx:1.27":                   {"nginx", "1.27", ""},
		"docker.io/library/nginx:1.27": {"docker.io/library/nginx", "1.27", ""},
		"localhost:5000/a/b__c--d:V_1": {"localhost:5000/a/b__c--d", "V_1", ""},
		"[::1]:5000/shop:main":         {"[::1]:5000/shop", "main", ""},
		"Registry.test/shop:main":      {"Registry.test/shop", "main", ""},
		"r.test:5000/shop@" + digestA:  {"r.test:5000/shop", "", digestA},
		"r.test/shop:main@" + digestA:  {"r.test/shop", "main", digestA},
	} {
		if got, err := Parse(text); err != nil || got != want || got.String() != text {
			t.Errorf("%s: got %#v and %v, want %#v", text, got, err, want)
		}
	}
}

func TestParseRefusesWhatAKubeletWould(t *testing.T) {
	for want, texts := range map[string][]string{
		"has no tag":          {"nginx", "localhost:5000/shop"},
		"no valid repository": {"", ":1", "Shop:1", "r.test//shop:1", "r.test/shop/:1", "/shop:1", "r.test/../shop:1", " shop:1", "r.test:x/shop:1", "a:b:c"},
		"no valid tag":        {"shop:", "shop:-x", "shop:1+2", "shop:1\n", "shop:" + strings.Repeat("x", 129)},
		"no valid digest":     {"shop@", "shop@sha256:abc", "shop:1@" + strings.ToUpper(digestA)},
		"is a URL":            {"https://r.test/shop:1"},
		"docker login":        {"user:" + secret + "@r.test/shop:1", "https://user:" + secret + "@r.test/shop:1"},
	} {
		for _, text := range texts {
			t.Run(text, func(t *testing.T) {
				if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
					t.Errorf("got %v, want %q and no credential", err, want)
				}
			})
		}
	}
}
