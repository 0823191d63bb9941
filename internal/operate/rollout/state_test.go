package rollout

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/keelson-platform/keelson/internal/base/urns"
)

func marker(token tokens.Type, planned string, round float64) apitype.ResourceV3 {
	return apitype.ResourceV3{
		Type: token, URN: resource.NewURN("dev", "keelson", "", token, "ring-1"),
		Outputs: map[string]any{RoundField: round, WrittenOutput: "2027-01-01T00:00:00Z"},
		Inputs:  map[string]any{ClustersInput: map[string]any{"canary": map[string]any{PlannedInput: planned}}},
	}
}

func TestThePhaseOfARing(t *testing.T) {
	const start, gate = urns.RingStart, urns.RingGate
	for name, c := range map[string]struct {
		state []apitype.ResourceV3
		want  Phase
	}{
		"it is new":                    {nil, Waiting},
		"it has passed":                {[]apitype.ResourceV3{marker(start, "wanted", 1), marker(gate, "wanted", 1)}, Done},
		"the file has changed since":   {[]apitype.ResourceV3{marker(start, "old", 1), marker(gate, "old", 1)}, Waiting},
		"its first gate has failed":    {[]apitype.ResourceV3{marker(start, "wanted", 1)}, Unfinished},
		"a secret's change has failed": {[]apitype.ResourceV3{marker(start, "wanted", 3), marker(gate, "wanted", 2)}, Unfinished},
		"it was killed as it started":  {[]apitype.ResourceV3{marker(start, "wanted", 1), marker(gate, "old", 1)}, Unfinished},
	} {
		got := Read(c.state).Progress([]Ring{{Number: 1, Clusters: []string{"canary"}}}, Digests{1: {"canary": "wanted"}})
		if got[0].Phase != c.want || got[0].Since.IsZero() != (c.want == Waiting) {
			t.Errorf("%s: got %s since %s, want %s", name, got[0].Phase, got[0].Since, c.want)
		}
	}
}
