package teardown

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestAClusterIsGoneOnlyIfEKSSaysSoInItsAccount(t *testing.T) {
	const own, other = "111111111111", "222222222222"
	// The state has no authority for this server's certificate, so the cluster does not answer.
	endpoint := kubetest.Server(t, http.NotFound).URL
	fails := func(code string) string { return "echo 'An error occurred (" + code + ")' >&2; exit 254" }
	has := func(endpoint string) string { return `echo '{"cluster": {"endpoint": "` + endpoint + `"}}'` }
	for name, c := range map[string]struct {
		caller, describe, problem string
		// made is the endpoint of the control plane in the state, if that is a new one, and awaited says that it is yet to be made.
		made    string
		awaited bool
		// emptied says that a replacement has begun to delete what is in the cluster.
		emptied bool
		gone    int
	}{
		"deleted":            {caller: own, describe: fails("ResourceNotFoundException"), gone: 1},
		"made again":         {caller: own, describe: has(endpoint + "/new"), gone: 1},
		"half replaced":      {caller: own, describe: has(endpoint + "/new"), made: endpoint + "/new"},
		"being replaced":     {caller: own, describe: fails("ResourceNotFoundException"), awaited: true},
		"being emptied":      {caller: own, describe: fails("AccessDeniedException"), emptied: true},
		"out of reach":       {caller: own, describe: has(endpoint)},
		"may not ask":        {caller: own, describe: fails("AccessDeniedException"), problem: "AccessDeniedException"},
		"in another account": {caller: other, describe: fails("ResourceNotFoundException"), problem: "these credentials are for " + other},
	} {
		t.Run(name, func(t *testing.T) {
			scriptedAWS(t, `case $2 in get-caller-identity) echo '{"Account": "`+c.caller+`"}';; describe-cluster) `+c.describe+`;; *) exit 1;; esac`)
			plane := inState(urns.Cluster, urns.EKSCluster, "shop-eksCluster", map[string]any{"name": "dev-shop"})
			plane.Outputs, plane.PendingReplacement = map[string]any{"endpoint": cmp.Or(c.made, endpoint)}, c.awaited
			provider := inState(urns.Cluster, urns.KubernetesProvider, "shop", map[string]any{
				"kubeconfig": kubeconfig.EKS{Name: "dev-shop", Region: "us-east-1", Endpoint: endpoint}.String(),
			})
			provider.PendingReplacement = c.emptied
			for _, accounts := range []any{[]any{own}, `["` + own + `"]`} {
				stack := Read("dev", "us-east-1", "shop", "", []apitype.ResourceV3{
					plane, provider, inState("", urns.ProviderPrefix+"aws", "aws", map[string]any{"allowedAccountIds": accounts}),
				})
				if cleared := stack.Of([]string{"shop"}).Clusters[0].Kubeconfig == ""; cleared != (c.made != "" || c.awaited || c.emptied) {
					t.Errorf("taken for cleared: %v", cleared)
				}
				gone, err := stack.Gone(t.Context(), false)
				if len(gone) != c.gone || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
					t.Errorf("got %v, %v", gone, err)
				}
			}
		})
	}
}
