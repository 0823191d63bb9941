package tree

import (
	"reflect"
	"testing"
)

func TestEqualAgreesWithDeepEqual(t *testing.T) {
	type object = map[string]any
	nodes := func() []any {
		return []any{
			nil, true, "1", 1, int64(1), 1.0, object(nil), object{}, []any(nil), []any{}, []string{"a"}, []any{"a"}, []any{"a", nil},
			object{"a": nil}, object{"b": nil}, object{"a": []any{object{"b": 1}}}, object{"a": []any{object{"b": 2}}},
		}
	}
	for _, a := range nodes() {
		for _, b := range nodes() {
			if got := Equal(a, b); got != reflect.DeepEqual(a, b) {
				t.Errorf("Equal(%#v, %#v) is %t", a, b, got)
			}
		}
	}
}
