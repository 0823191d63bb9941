package instancetype

import (
	"testing"
	"time"
)

func TestTypesAreFoundByName(t *testing.T) {
	for name, want := range map[string]Type{
		"t3.micro":       {"t3", "micro", "amd64", 2, 1024, 4, ""},
		"c7i-flex.large": {"c7i-flex", "large", "amd64", 2, 4096, 29, ""},
		"g5g.xlarge":     {"g5g", "xlarge", "arm64", 4, 8192, 58, "NVIDIA"},
		"inf2.xlarge":    {"inf2", "xlarge", "amd64", 4, 16384, 58, "Neuron"},
		"mac2.metal":     {"mac2", "metal", Mac, 8, 16384, 234, ""},
		"m6i.huge":       {}, "m99.large": {}, "m6i": {}, "": {},
	} {
		if got, known := Lookup(name); got != want || known != (want != Type{}) {
			t.Errorf("%q: got %+v, %t", name, got, known)
		}
	}
}

func TestTheTableIsDatedAndEachFamilyHasOneArchitecture(t *testing.T) {
	if _, err := time.Parse(time.DateOnly, Date()); err != nil || len(All()) < 1000 {
		t.Errorf("it has %d types, and the date %q", len(All()), Date())
	}
	for _, each := range All() {
		if first := Family(each.Family)[0]; first.Arch != each.Arch {
			t.Errorf("%+v and %+v differ", first, each)
		}
	}
}
