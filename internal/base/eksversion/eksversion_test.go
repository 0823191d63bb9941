package eksversion

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestOnlyMinorVersionsParse(t *testing.T) {
	for text, want := range map[string]Version{
		"1.35": 35, "1.40": 40, "1.100": 100, "": 0, "1": 0, "1.035": 0, "1.35.1": 0, "v1.35": 0, "2.1": 0, "1.35\n": 0,
	} {
		if got, ok := Parse(text); got != want || ok != (want != 0) || ok && got.String() != text {
			t.Errorf("%q: got %v, %t", text, got, ok)
		}
	}
}

func TestSupportChangesOnTheDayThatItEnds(t *testing.T) {
	for _, tt := range []struct {
		version Version
		day     string
		want    Support
		ends    string
	}{
		{34, "2026-12-01", Standard, "2027-12-02"},
		{34, "2026-12-02", Extended, "2027-12-02"},
		{34, "2027-12-01", Extended, "2027-12-02"},
		{34, "2027-12-02", Ended, "2027-12-02"},
		{oldest - 1, "2026-12-25", Ended, ""},
		{Newest + 1, "2040-01-01", Unknown, ""},
	} {
		day, _ := time.Parse(time.DateOnly, tt.day)
		if got, ends := tt.version.SupportOn(day); got != tt.want || ends != tt.ends {
			t.Errorf("%v: got %d until %q", tt, got, ends)
		}
	}
}

func TestTheTableHasNoGapsAndMatchesItsBounds(t *testing.T) {
	for v := oldest; v <= Newest; v++ {
		if _, err := time.Parse(time.DateOnly, standardEnds[v]); err != nil || standardEnds[v] <= standardEnds[v-1] {
			t.Errorf("%s ends on %q, and the one before it on %q", v, standardEnds[v], standardEnds[v-1])
		}
	}
	if len(standardEnds) != int(Newest-oldest+1) {
		t.Error("the table has versions outside its bounds")
	}
}

func TestAControlPlaneMovesOneVersionAtATime(t *testing.T) {
	for to, want := range map[Version][2]string{32: {"downgrade", `"1.34"`}, 33: {}, 34: {}, 35: {}, 36: {"skip", `"1.35"`}} {
		fix, err := CheckChange(34, to)
		if (err != nil) != (want[0] != "") || !strings.Contains(fmt.Sprint(err), want[0]) || !strings.Contains(fix, want[1]) {
			t.Errorf("to %s: got %v, with the fix %q", to, err, fix)
		}
	}
}
