package fleet

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestAParentPassesOnlyToASetThatListsItsCluster(t *testing.T) {
	const early, last = "dev.infra-charts.ring-1", "dev.infra-charts"
	for name, c := range map[string]struct {
		step                         func(Parents, context.Context, string) error
		written, owner, wanted, list string
		newOwner                     string
	}{
		"it leaves a set":              {Parents.Release, early, early, last, "", "dev.cluster.a"},
		"it stays in a set":            {Parents.Release, early, early, early, "", ""},
		"it leaves another set":        {Parents.Release, last, early, last, "", ""},
		"its cluster leaves Argo CD":   {Parents.Release, early, early, "", "", ""},
		"it comes from a later set":    {Parents.Claim, early, last, early, "a", early},
		"it comes from its Secret":     {Parents.Claim, last, "dev.cluster.a", last, "a", last},
		"it is there already":          {Parents.Claim, early, early, early, "a", ""},
		"its set does not list it yet": {Parents.Claim, early, last, early, "b", ""},
	} {
		var wrote string
		hub := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch name := path.Base(r.URL.Path); {
			case r.Method != http.MethodGet:
				body, _ := io.ReadAll(r.Body)
				wrote = string(body)
			case name == "applications":
				_, _ = fmt.Fprintf(w, `{"items": [{"metadata": {"name": "dev.a", "labels": {"keelson.dev/cluster": "a"},
					"ownerReferences": [{"name": %q, "controller": true}]}}]}`, c.owner)
			default:
				_, _ = fmt.Fprintf(w, `{"metadata": {"name": %q},
					"spec": {"generators": [{"clusters": {"selector": {"matchExpressions": [{"values": [%q]}]}}}]}}`, name, c.list)
			}
		})
		err := c.step(Parents{Hub: hub, Stack: "dev", Sets: map[string]string{"a": c.wanted}}, t.Context(), c.written)
		if err != nil || (wrote == "") != (c.newOwner == "") || wrote != "" && !strings.Contains(wrote, `"name":"`+c.newOwner+`"`) {
			t.Errorf("%s: wrote %s, want the owner %q: %v", name, wrote, c.newOwner, err)
		}
	}
}
