package fleet

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestOnlyTheAggregatedRolesOfALeavingReleaseAreFrozen(t *testing.T) {
	role := func(name, release, rest string) string {
		return fmt.Sprintf(`{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole",
			"metadata": {"name": %q, "annotations": {"meta.helm.sh/release-name": %q}}%s}`, name, release, rest)
	}
	const aggregated = `, "aggregationRule": {"clusterRoleSelectors": []}`
	roles := []string{role("whole", "kyverno", aggregated), role("part", "kyverno", ""), role("other", "keda", aggregated), role("synced", "", aggregated)}
	var patches []string
	client := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "ClusterRoleList", "items": [%s]}`, strings.Join(roles, ","))
			return
		}
		body, _ := io.ReadAll(r.Body)
		patches = append(patches, path.Base(r.URL.Path)+" "+string(body))
		_, _ = io.WriteString(w, roles[0])
	})
	err := FreezeRoles(t.Context(), client, func(release string) bool { return release != "keda" })
	if want := []string{`whole {"aggregationRule":null}`}; err != nil || !slices.Equal(patches, want) {
		t.Errorf("got %q, %v; want %q", patches, err, want)
	}
}
