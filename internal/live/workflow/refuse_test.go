package workflow

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/engine"
)

func TestUpNeedsANameForWhatCannotBeBroughtBack(t *testing.T) {
	const (
		cluster = "keelson:cluster:Cluster$eks:index:Cluster$aws:eks/cluster:Cluster::shop-eksCluster"
		key     = "keelson:cluster:Cluster$aws:kms/key:Key::shop"
		vpc     = "keelson:network:Network$aws:ec2/vpc:Vpc::network"
		zone    = "keelson:dns:Zone$aws:route53/zone:Zone::dns"
		release = "keelson:helm:Release$kubernetes:helm.sh/v3:Release::shop/kyverno/release"
	)
	for name, c := range map[string]struct {
		ops           map[string]string
		allowed, want string
		production    bool
	}{
		"other changes pass":       {ops: map[string]string{cluster: "update", vpc: "create", release: "delete", "aws:ec2/subnet:Subnet::a": "replace"}},
		"a cluster covers its key": {ops: map[string]string{cluster: "delete", key: "delete"}, allowed: "cluster/shop"},
		"a key does not cover its cluster": {ops: map[string]string{cluster: "delete", key: "delete"}, allowed: "key/shop",
			want: "this would delete cluster/shop: if that is meant, pass --allow-delete cluster/shop"},
		"a key alone": {ops: map[string]string{key: "replace"}, allowed: "cluster/hub",
			want: "this would replace key/shop: if that is meant, pass --allow-delete key/shop"},
		"the flag is whole": {ops: map[string]string{cluster: "replace", vpc: "replace", zone: "delete"}, allowed: "vpc",
			want: "this would delete zone, replace cluster/shop: if that is meant, pass --allow-delete cluster/shop,vpc,zone"},
		"a team's own are not the stack's": {allowed: "cluster/shop,vpc,zone",
			ops:  map[string]string{"aws:kms/key:Key::shop": "delete", "aws:ec2/vpc:Vpc::a, b": "delete", "aws:route53/zone:Zone::dns": "delete"},
			want: "this would delete key/shop, delete vpc/a--b, delete zone/dns: if that is meant, pass --allow-delete key/shop,vpc/a--b,zone/dns"},
		"production asks for both flags at once": {ops: map[string]string{cluster: "delete", release: "delete"}, production: true,
			want: "this would delete cluster/shop: if that is meant, pass --allow-delete cluster/shop\n" +
				"this would uninstall kyverno in production: if that is meant, pass --remove-addon keda,kyverno"},
	} {
		var changes []engine.Change
		for urn, op := range c.ops {
			changes = append(changes, engine.Change{Op: op, URN: "urn:pulumi:dev::keelson::" + urn})
		}
		got, allowed := "", Allowed{Addons: []string{"keda"}, Deletions: strings.Split(c.allowed, ",")}
		if err := refuse(allowed.refusals(changes, c.production)); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAllowDeleteTakesOnlyNames(t *testing.T) {
	for name, fine := range map[string]bool{"cluster/shop": true, "vpc": true, "zone/mail": true, "shop": false, "cluster": false, "*": false, "": false} {
		if err := (Allowed{Deletions: []string{name}}).Check(); (err == nil) != fine {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
