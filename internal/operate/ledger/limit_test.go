package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/limit"
)

func TestALimitedAccountHasOnlyItsClusters(t *testing.T) {
	const (
		shop = `shop: {version: "1.35"}`
		web  = `web: {version: "1.35"}`
	)
	clusters := func(spokes ...string) string {
		return `clusters: {hub: {version: "1.35"}, ` + strings.Join(spokes, ", ") + "}"
	}
	before := plain.with(clusters(shop, web), "addons: {metrics-server: {}}", "dns: {zone: example.com}",
		`teams: {sales: {repos: ["https://git.example.com/sales.git"], clusters: [shop], namespaces: [sales]}}`,
		`apps: {till: {type: directory, team: sales, namespace: sales, repo: "https://git.example.com/sales.git", path: till}}`)
	state := deployment{}.update(t, before).state()
	// A real state has parents first, and the endpoints that mocks leave out.
	slices.SortStableFunc(state, func(a, b apitype.ResourceV3) int { return len(a.URN.QualifiedType()) - len(b.URN.QualifiedType()) })
	deployed := ledger.Deployed("fleet", state)
	for key, site := range deployed.Sites {
		site.Replacing = false
		deployed.Sites[key] = site
	}
	for name, c := range map[string]struct{ edit, losses, refusal string }{
		"an add-on leaves all clusters":  {edit: "addons", losses: "addon shop metrics-server"},
		"another cluster leaves":         {edit: clusters(shop), refusal: "web has yet to be removed"},
		"the zone leaves":                {edit: "dns"},
		"the VPC is replaced":            {edit: "network: {cidr: 10.20.0.0/16, zones: [us-east-1a, us-east-1b, us-east-1c]}"},
		"another cluster arrives":        {edit: clusters(shop, web, `new: {version: "1.35"}`), refusal: "keelson:clusters.new: this cluster has yet to be created"},
		"an application leaves":          {edit: "apps", losses: "app shop till", refusal: "would lose its rights on shop"},
		"the chosen cluster is replaced": {edit: clusters(`shop: {version: "1.35", serviceCidr: 172.21.0.0/16}`, web), losses: "cluster  shop", refusal: "keelson:clusters.shop: this cluster has yet"},
	} {
		after := read(t, before.with(c.edit))
		must(t, after.Err())
		account := ledger.CompareWithin(deployed, ledger.Declared(after), limit.New("fleet", []string{"shop"}, state))
		var losses string
		for _, l := range account.Losses {
			losses += fmt.Sprintln(l.Kind, l.Cluster, l.Name)
		}
		if !strings.HasPrefix(losses, c.losses) || (losses == "") != (c.losses == "") || strings.Contains(losses, "web") || strings.Contains(losses, "hub") {
			t.Errorf("%s: it loses %q", name, losses)
		}
		err := ledger.Refuse(account.Refusals(ledger.Allowed{Deletions: []string{"cluster/shop"}}))
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALimitedUpdateRefusesARepositoryThatTheSharedProjectLacks(t *testing.T) {
	before := plain.with("addons: {metrics-server: {}}")
	state := deployment{}.update(t, before).state()
	for edit, refusal := range map[string]string{
		"addons: {metrics-server: {values: {replicas: 3}}}": "",
		"addons: {metrics-server: {}, cert-manager: {}}":    "needs the repository",
	} {
		after := read(t, before.with(edit))
		account := ledger.CompareWithin(ledger.Deployed("fleet", state), ledger.Declared(after), limit.New("fleet", []string{"shop"}, state))
		_, err := plan.OfProgram(func(ctx *pulumi.Context) error { return after.Declare(accounted.With(ctx, account)) },
			"fleet", names.Account{ID: after.Spec.Account, Region: after.Spec.Region}, nil)
		if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%s: got %v", edit, err)
		}
	}
}
