package drift

import "testing"

func TestFluxPath(t *testing.T) {
	const (
		secretPath = "/api/v1/namespaces/web/secrets/key"
		ready      = `{"type": "Ready", "status": "True"}`
		managers   = `"managedFields": [{"manager": "kubectl-edit", "fieldsV1": {"f:spec": {"f:replicas": {}}, "f:data": {"f:key": {}}}}]`
	)
	for want, c := range map[string]struct{ spec, condition, id, path, live string }{
		"": {condition: ready, id: "web_web_apps_Deployment"},
		"flux shop/flux-system/keelson Deployment/web/other: deleted": {condition: ready, id: "web_other_apps_Deployment"},
		"spec.replicas: expected (unknown), actual 5": {
			condition: ready, id: "web_web_apps_Deployment", path: webPath, live: `{"spec": {"replicas": 5}, "metadata": {"name": "web", ` + managers + `}}`,
		},
		"data.key: expected (unknown), actual (hidden)": {
			condition: ready, id: "web_key__Secret", path: secretPath, live: `{"data": {"key": "c2VjcmV0"}, "metadata": {"name": "key", ` + managers + `}}`,
		},
		"could not tell: Flux says: forbidden":    {condition: `{"type": "Ready", "status": "False", "message": "forbidden"}`},
		"could not tell: Flux has not applied it": {},
		"it is suspended":                         {spec: `"suspend": true`},
	} {
		var r Report
		serve(t, 1, map[string]string{
			"/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations": `{"items": [{"metadata": {"namespace": "flux-system", "name": "keelson"}, "spec": {` + c.spec + `},
				"status": {"conditions": [` + c.condition + `], "inventory": {"entries": [{"id": "` + c.id + `", "v": "v1"}]}}}]}`,
			"/api/v1": `{"resources": [{"name": "secrets", "kind": "Secret", "namespaced": true}]}`,
			webPath:   `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": 1}}`,
			c.path:    c.live,
		}).checkFluxPath(t.Context(), &r, false)
		wantReport(t, r, want)
	}
}

func TestAnObjectOptsOutInAnyOfFluxsSpellings(t *testing.T) {
	for mark, want := range map[[3]string]bool{
		{"annotations", "ssa", "Merge"}: true, {"labels", "ssa", "ignore"}: true, {"annotations", "reconcile", "disabled"}: true,
		{"annotations", "ssa", "Override"}: false, {"labels", "prune", "disabled"}: false,
	} {
		if got := optsOut(object{"metadata": object{mark[0]: object{"kustomize.toolkit.fluxcd.io/" + mark[1]: mark[2]}}}); got != want {
			t.Errorf("%q: got %t", mark, got)
		}
	}
}
