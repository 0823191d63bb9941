package suggest

import "testing"

func TestClosestOffersOnlyLikelyWords(t *testing.T) {
	known := []string{"publicCidrs", "version", "labels", "id"}
	for word, want := range map[string]string{
		"public_cidrs": "publicCidrs",
		"vesrion":      "version",
		"label":        "labels",
		"flavour":      "",
		"ab":           "",
	} {
		if got, ok := Closest(word, known); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}
