package tree

import (
	"maps"
	"reflect"
	"slices"
)

// Equal gives what reflect.DeepEqual would for two trees, several times as fast. Neither may contain itself.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case nil, bool, int64, float64, string:
		return a == b
	case map[string]any:
		b, alike := b.(map[string]any)
		return alike && (a == nil) == (b == nil) && maps.EqualFunc(a, b, Equal)
	case []any:
		b, alike := b.([]any)
		return alike && (a == nil) == (b == nil) && slices.EqualFunc(a, b, Equal)
	}
	return reflect.DeepEqual(a, b)
}
