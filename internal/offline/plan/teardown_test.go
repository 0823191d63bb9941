package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/urns"
)

// Pulumi deletes a resource only after all that depend on it.
func TestWhatControllersNeedOutlivesTheClearingOfTheirCluster(t *testing.T) {
	p := awsPlanOf(t, "dev", awsEverything())
	needed := []string{
		"Release", "Secret", "Role", "RolePolicy", "RolePolicyAttachment", "PodIdentityAssociation", "InstanceProfile", "Queue", "AccessEntry",
		"NodeGroup", "Addon", "NodePool", "EC2NodeClass", "NatGateway", "Route", "RouteTableAssociation", "Zone",
	}
	for _, key := range []string{"hub", "shop"} {
		outlives, checked := p.before(p.one(urns.Teardown, key+"/teardown")), 0
		for _, r := range p.Resources {
			ours := strings.HasPrefix(r.Name, key+"/") || strings.HasPrefix(r.Name, "network/") || r.Name == "dns"
			if !ours || !slices.Contains(needed, awsKind(r)) || strings.Contains(r.Name, "flow") || strings.HasSuffix(r.Name, "-preview") {
				continue
			}
			if checked++; !outlives[r.URN] {
				t.Errorf("%s may go before %s is cleared", r.URN, key)
			}
		}
		if checked < 30 {
			t.Errorf("only %d resources of %s were checked", checked, key)
		}
	}
}
