package teardown

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

// clusterWith serves one object of each of these plurals, and no other kind. It returns the changes so far too.
func clusterWith(t *testing.T, plurals ...string) (Cluster, func() string) {
	var lock sync.Mutex
	var changes []string
	present := map[string]bool{}
	for _, plural := range plurals {
		present[plural] = true
	}
	server := kubetest.Server(t, func(w http.ResponseWriter, r *http.Request) {
		lock.Lock()
		defer lock.Unlock()
		plural := path.Base(strings.TrimSuffix(r.URL.Path, "/one"))
		switch {
		case r.Method != http.MethodGet:
			changes, present[plural] = append(changes, r.Method+" "+plural), r.Method != http.MethodDelete
		case present[plural]:
			// The fields of a team's kind can have any type.
			fmt.Fprint(w, `{"items": [{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "one"},
				"spec": {"type": {}, "replicas": 0, "key": "proof", "persistentVolumeReclaimPolicy": "Delete"}, "status": {"nodeName": "node"}}]}`)
		default:
			http.NotFound(w, r)
		}
	})
	return Cluster{Key: "shop", Kubeconfig: kubetest.Kubeconfig(server, `{"token": "made-up"}`)}, func() string {
		lock.Lock()
		defer lock.Unlock()
		return strings.Join(changes, ", ")
	}
}

func deleting(plural string) []addon.Clearing {
	return []addon.Clearing{{Kinds: []addon.Kind{{Group: "example.com", Version: "v1", Name: plural, Plural: plural}}}}
}

func TestATeamsAddonIsClearedInTheStagesThatItNames(t *testing.T) {
	c, changes := clusterWith(t, "last", "machines", "classes", "queues", "ingresses", "persistentvolumes", "helmreleases", "deployments")
	c.Addons = []*addon.Addon{{Name: "queues", Teardown: &addon.Teardown{
		BeforeLoadBalancers: append(deleting("unserved"), deleting("queues")...), AfterLoadBalancers: deleting("classes"),
		Nodes: deleting("machines"), AfterNodes: deleting("last"),
	}}}
	lines, err := c.Survey(t.Context())
	if want := "add-ons made for them: queues one, classes one\n"; err != nil || !strings.Contains(strings.Join(lines, "\n"), want) || changes() != "" {
		t.Errorf("the survey says %q, %v, and changed %q", lines, err, changes())
	}
	// The Deployment has no replicas already, so it is not patched.
	const want = "PATCH helmreleases, PATCH persistentvolumes, DELETE queues, DELETE ingresses, DELETE classes, DELETE machines, DELETE last"
	if err := c.Clear(t.Context(), time.Minute, t.Logf); err != nil || changes() != want {
		t.Errorf("got %s, %v", changes(), err)
	}
}

func TestTheCataloguesTeardownHoldsUntilAnAddonOfItsNameHasOne(t *testing.T) {
	for want, replacement := range map[string]*addon.Teardown{"DELETE nodeclaims, DELETE ec2nodeclasses": nil, "DELETE nodeclaims": {}} {
		c, changes := clusterWith(t, "ec2nodeclasses", "nodeclaims")
		c.Addons = []*addon.Addon{{Name: "karpenter", Teardown: replacement}}
		lines, err := c.Survey(t.Context())
		if got := strings.Join(lines, "\n"); err != nil || got != "shop: these nodes go, with their disks: NodeClaim one" {
			t.Errorf("the survey says %s, %v", got, err)
		}
		if err := c.Clear(t.Context(), time.Minute, t.Logf); err != nil || changes() != want {
			t.Errorf("got %s, %v, want %s", changes(), err, want)
		}
	}
}
