package sizes_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/sizes"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

type fields = map[string]any

func text(n int) string   { return strings.Repeat("x", n) }
func binary(n int) string { return base64.StdEncoding.EncodeToString([]byte(text(n))) }

// atLimit returns objects that exceed a limit by some bytes, by what an error says of that limit.
func atLimit(over int) map[string][]fields {
	core := func(kind string, rest fields) fields {
		return tree.Merge(fields{"apiVersion": "v1", "kind": kind, "metadata": fields{"generateName": "a"}}, rest)
	}
	const half = sizes.MaxData / 2
	return map[string][]fields{
		"of annotations": {core("Secret", tree.Nest("metadata.annotations", fields{"a": "é", "bb": text(sizes.MaxAnnotations - 5 + over)}))},
		"of data": {
			core("Secret", fields{"stringData": fields{"a": text(half)}, "data": fields{"a": binary(9), "b": binary(half + over)}}),
			core("ConfigMap", fields{"data": fields{"a": strings.Repeat("\n", half)}, "binaryData": fields{"b": binary(half + over)}}),
		},
		// The server adds some hundred bytes of its own.
		"in all": {{
			"apiVersion": "apps/v1", "kind": "ControllerRevision", "metadata": fields{"generateName": "a"}, "revision": 1,
			"data": fields{"a": text(sizes.MaxObject - 1024 + over*1024)},
		}},
	}
}

func TestEachLimitIsExceededOnlyAboveIt(t *testing.T) {
	for over := range 2 {
		for limit, objects := range atLimit(over) {
			for _, object := range objects {
				if err := sizes.Check(object); (err != nil) != (over > 0) || err != nil && !strings.Contains(err.Error(), limit) {
					t.Errorf("a %s with %d too many %s: %v", object["kind"], over, limit, err)
				}
			}
		}
	}
}

func TestWhatIsNotKnownYetCountsAsNothing(t *testing.T) {
	data := fields{"a": text(sizes.MaxData) + late.Mark("VPC id"), "b": func() {}}
	if err := sizes.Check(fields{"apiVersion": "v1", "kind": "ConfigMap", "data": data}); err != nil {
		t.Error(err)
	}
}
