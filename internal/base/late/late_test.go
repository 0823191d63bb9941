package late

import (
	"slices"
	"strings"
	"testing"
)

func TestFillReplacesMarksAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "${a} {{ a }}": "${a} {{ a }}", Mark("a"): "A", "x/" + Mark("a") + Mark("b") + "/y": "x/AB/y",
	} {
		if got := Fill(text, strings.ToUpper); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAFilledValueIsNotSearchedForMarks(t *testing.T) {
	if got := Fill(Mark("a"), func(name string) string { return Mark(name + "2") }); got != Mark("a2") {
		t.Errorf("got %q", got)
	}
}

func TestNamesInListsEachMarkOfATreeOnce(t *testing.T) {
	node := map[string]any{"x": Mark("b") + Mark("a"), "y": []any{1, map[string]any{"z": Mark("b") + Mark("c")}}}
	if got := NamesIn(node); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestASecretsMarkCarriesItsKey(t *testing.T) {
	mark := Secret("keelson:a.b")
	if key, ok := SecretKey(Names(mark)[0]); !ok || key != "keelson:a.b" || Describe(mark) != "(secret keelson:a.b)" {
		t.Errorf("got %q, %t, described as %q", key, ok, Describe(mark))
	}
	if _, ok := SecretKey("VPC id"); ok {
		t.Error("an id is taken for a secret")
	}
}
