package fleet

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

func TestAParentIsJudgedByItsSetAndItsSecret(t *testing.T) {
	template, err := gitops.ValuesTemplate(addon.Values{"stack": "dev", "revisions": addon.Values{"dev-shop": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	asText := func(document string) string {
		values, err := gitops.FillValues(template, "dev-shop", document)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf(`{"values": %q}`, values)
	}
	const behind = "has not written this cluster's Application yet"
	for name, tt := range map[string]struct {
		set, parent, want string
		viewRole          bool
	}{
		"current":            {set: fmt.Sprintf(`{"values": %q}`, template), parent: asText("new")},
		"behind":             {set: fmt.Sprintf(`{"values": %q}`, template), parent: asText("old"), want: behind},
		"without the Secret": {set: fmt.Sprintf(`{"values": %q}`, template), parent: asText("old"), viewRole: true},
	} {
		t.Run(name, func(t *testing.T) {
			source := func(helm string) string { return `{"source": {"repoURL": "repo", "helm": ` + helm + `}}` }
			labels := `"labels": {"` + gitops.ClusterLabel + `": "shop"}`
			hub := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case path.Base(r.URL.Path) == "applications":
					_, _ = fmt.Fprintf(w, `{"items": [{"metadata": {"name": "dev.shop", %s}, "spec": %s,
						"status": {"sync": {"status": "Synced", "comparedTo": %[2]s}}}]}`, labels, source(tt.parent))
				case path.Base(r.URL.Path) != "secrets":
					_, _ = io.WriteString(w, list(`{"metadata": {"name": "dev.infra-charts"}, "spec": {"template": {"spec": `+source(tt.set)+`}}}`))
				case tt.viewRole:
					w.WriteHeader(http.StatusForbidden)
				default:
					_, _ = fmt.Fprintf(w, `{"items": [{"metadata": {%s, "annotations": {%q: "new"}}}]}`, labels, gitops.StepsAnnotation)
				}
			})
			shop := Cluster{Key: "shop", Delivery: gitops.ByArgoCD, GitOps: &addon.Set{}}
			rows := Fleet{Stack: "dev", Hub: hub, Clusters: []Cluster{shop}}.readHub(t.Context()).rows(t.Context(), shop, newLook(hub))
			if (len(rows) == 0) != (tt.want == "") || !strings.Contains(fmt.Sprint(rows), tt.want) {
				t.Errorf("got %v", rows)
			}
		})
	}
}
