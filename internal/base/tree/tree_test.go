package tree

import (
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type m = map[string]any

func TestMapsMergeByKeyAndAllElseReplaces(t *testing.T) {
	base := func() m { return m{"a": m{"x": 1, "y": 2}} }
	for _, tt := range []struct{ over, want any }{
		{m{"y": 0, "z": false}, m{"x": 1, "y": 0, "z": false}},
		{m{"x": nil}, m{"x": nil, "y": 2}},
		{m{}, m{"x": 1, "y": 2}},
		{nil, nil},
		{[]any{}, []any{}},
		{"", ""},
	} {
		below := base()
		if got := Merge(below, m{"a": tt.over}); !reflect.DeepEqual(got, m{"a": tt.want}) || !reflect.DeepEqual(below, base()) {
			t.Errorf("%v: got %v, and left the base as %v", tt.over, got, below)
		}
	}
}

func TestGetFindsWhatNestPutAndIsZeroElsewhere(t *testing.T) {
	nested := Nest("a.b.c", "x")
	if Get[string](nested, "a", "b", "c") != "x" || Get[int](nested, "a", "b", "c") != 0 || Get[any](nested, "a", "b", "c", "d") != nil || Get[any](nil, "a") != nil {
		t.Errorf("wrong value in %v", nested)
	}
}

func TestMapStringsCopiesAndLeavesKeysAlone(t *testing.T) {
	node := m{"k": []any{"a", 1, nil, m{"l": "b"}}}
	if got := MapStrings(node, strings.ToUpper); !reflect.DeepEqual(got, m{"k": []any{"A", 1, nil, m{"l": "B"}}}) || Get[[]any](node, "k")[0] != "a" {
		t.Errorf("got %v, and left %v", got, node)
	}
}

func TestOfMakesGoValuesPlain(t *testing.T) {
	got, err := Of(m{"list": []string{"\x00"}, "map": map[string]int{"n": 1<<60 + 1}, "half": 0.5, "null": nil, "empty": struct{}{}})
	want := m{"list": []any{"\x00"}, "map": m{"n": int64(1<<60 + 1)}, "half": 0.5, "null": nil, "empty": m{}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, bad := range []any{m{"f": func() {}}, []int{1}} {
		if _, err := Of(bad); err == nil {
			t.Errorf("%v became a tree", bad)
		}
	}
}

func TestOfCopiesToTheSameEffectAsJSON(t *testing.T) {
	for _, value := range []any{
		nil, true, 1, int64(2), uint8(3), 4.0, 0.5, "a", "a\xffb", m{"\xff": 1}, m{}, m(nil), []any{}, []any(nil),
		[]string{}, []string(nil), []string{"\xff"}, []byte("a"), []any{m{"a": []m{{"b": 1}}}},
	} {
		got, err := Of(m{"v": value})
		want, wantErr := throughJSON[m](m{"v": value})
		if err != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%#v became %#v, %v; want %#v, %v", value, got, err, want, wantErr)
		}
	}
	inner := m{}
	got, _ := Of(m{"inner": inner})
	if inner["self"] = inner; len(Get[m](got, "inner")) > 0 {
		t.Error("the tree shares a map with what it was made of")
	}
	if _, err := Of(inner); err == nil {
		t.Error("a map that contains itself became a tree")
	}
}

func TestYAMLReadsJSONBackUnchanged(t *testing.T) {
	for _, value := range []any{
		nil, false, 0, 0.5, "", m{}, []any{}, "no", "1.30", "<a> & {{ .b }}", "a\n\tb", "é😀", "a\u007fb", "a\u0085b", "a\u009fb", "a\u2028b", "\ufeff\uffff",
	} {
		var got m
		text, err := JSON(m{"v": value})
		if err == nil {
			err = yaml.Unmarshal([]byte(text), &got)
		}
		if err != nil || !reflect.DeepEqual(got, m{"v": value}) {
			t.Errorf("%#v came back as %#v, %v", value, got, err)
		}
	}
}
