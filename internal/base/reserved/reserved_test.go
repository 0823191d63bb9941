package reserved

import (
	"net/netip"
	"testing"
)

func TestARangeIsReservedOnlyIfAllOfItIs(t *testing.T) {
	for text, want := range map[string]string{
		"203.0.113.0/24": "examples", "198.51.100.7/32": "examples", "198.19.0.0/16": "benchmarks", "255.255.255.255/32": "future use",
		"0.0.0.0/0": "", "203.0.112.0/23": "", "198.20.0.0/16": "", "52.94.0.0/22": "",
	} {
		if got, ok := Range(netip.MustParsePrefix(text)); got != want || ok != (want != "") {
			t.Errorf("%s is for %q, want %q", text, got, want)
		}
	}
}

func TestNamesAreExamplesPrivateOrPublic(t *testing.T) {
	for name, want := range map[string]struct {
		example string
		public  bool
	}{
		"Example.COM": {"example.com", true}, "dev.example.org": {"example.org", true}, "shop.example": {"example", false},
		"myexample.com": {"", true}, "example.com.br": {"", true}, "acme.co.uk": {"", true}, "acme.github.io": {"", true}, "acme.com.np": {"", true},
		"acme.internal": {}, "acme.local": {}, "acme.corp": {}, "acme.test": {}, "acme.home.arpa": {},
	} {
		if example, _ := Example(name); example != want.example || Public(name) != want.public {
			t.Errorf("%s: example of %q, public %v; want %+v", name, example, Public(name), want)
		}
	}
}
