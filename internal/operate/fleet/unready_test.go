package fleet

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/render/gitops"
)

func TestAnObjectThatItsControllerCannotUseIsReportedAndNotWaitedFor(t *testing.T) {
	for conditions, want := range map[string]string{
		`[{"type": "Ready", "status": "True"}, {"type": "Issuing", "status": "False", "message": "idle"}]`: "Healthy",
		`[{"type": "Ready", "status": "Unknown"}]`:                                                         "Healthy",
		`{"Ready": false}`:                       "Healthy",
		`[{"type": "Ready", "status": "False"}]`: "Degraded: Issuer/main is not ready",
		`[{"type": "Subnets", "status": "False", "message": "none\nmatches"}, {"type": "Ready", "status": "False", "message": "Subnets=False"}]`: "Degraded: " +
			"Issuer/main is not ready: none matches; Subnets=False",
	} {
		s := newServer(t)
		s.answers[webIssuers+"/main"] = `{"apiVersion": "example.com/v1", "kind": "Issuer", "status": {"conditions": ` + conditions + `}}`
		rows, err := s.fleet(t, gitops.ByHelm).Await(t.Context(), Wait{AddonsOnly: true})
		if err != nil || rows[0].String() != "a/web: Synced, "+want || rows[0].Fine() != (want == "Healthy") {
			t.Errorf("%s: got %v and %v, want %s", conditions, rows, err, want)
		}
	}
}
