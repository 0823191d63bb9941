package statestore

import (
	"strings"
	"testing"
)

func TestSettlingEndsEveryAttemptAndLeavesOtherOperations(t *testing.T) {
	const urn = "urn:pulumi:dev::keelson::kubernetes:core/v1:Secret::login"
	attempt := func(data string) string {
		return `{"type": "creating", "resource": {"urn": "` + urn + `", "type": "kubernetes:core/v1:Secret",
			"dependencies": ["` + vpcURN + `"], "inputs": {"apiVersion": "v1", "data": {"ciphertext": "` + data + `"}}}}`
	}
	content := []byte(checkpointOf(attempt("first")+`, {"type": "creating", "resource": `+vpc("")+`}, `+attempt("last"), root, provider))
	for _, s := range []Settlement{{URN: urn}, {URN: urn, ID: "argocd/login"}} {
		before := parse(content, "dev")
		before.content = content
		edited, err := before.edited(func(latest fields) error { return settle(before, latest, []Settlement{s}) })
		after := parse(edited, "dev")
		if err != nil || after.Damage != "" || len(after.Pending) != 1 || after.Pending[0].URN != vpcURN || after.Has(urn) != (s.ID != "") {
			t.Fatalf("%+v: %v, %+v", s, err, after)
		}
		made := after.Resources[len(after.Resources)-1]
		if outputs := string(made.Outputs); s.ID != "" && (made.ID != s.ID || !strings.Contains(outputs, "last")) {
			t.Errorf("it has the id %s, and the outputs %s", made.ID, outputs)
		}
	}
}
