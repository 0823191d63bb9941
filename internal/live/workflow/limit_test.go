package workflow

import (
	"slices"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/operate/limit"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
)

func TestALimitedUpdateKeepsToItsClusters(t *testing.T) {
	onlyShop := limit.New("dev", []string{"shop"}, nil)
	vpc := engine.Change{Op: "update", URN: prefix + "keelson:network:Network$aws:ec2/vpc:Vpc::network"}

	f := &fake{limit: onlyShop, changes: edit, shared: append(slices.Clone(edit), vpc)}
	s, ctx := f.stack(t)
	_, err := s.Up(ctx, Update{})
	f.want(t, "guard preview preview[widened] show ask up await", err)
	if !f.wait.Excused(fleet.Row{App: "web"}) || f.wait.Excused(fleet.Row{Addon: "kyverno"}) {
		t.Error("it must wait for add-ons, and not for the applications that it leaves out")
	}
	if p, _ := s.Preview(ctx, Update{}); !slices.Equal(p.LeftOut.Lines(), []string{"update Vpc network, which is shared"}) {
		t.Errorf("it leaves out %q", p.LeftOut.Lines())
	}

	f = &fake{limit: onlyShop, changes: edit, fails: []string{"preview#2"}}
	s, ctx = f.stack(t)
	if p, err := s.Preview(ctx, Update{}); err != nil || p.LeftOut.Unknown != "preview failed" {
		t.Errorf("a failure of what is shared gave %v, and %+v", err, p.LeftOut)
	}

	f = &fake{limit: onlyShop, changes: []engine.Change{vpc}}
	s, ctx = f.stack(t)
	_, err = s.Up(ctx, Update{})
	f.want(t, "guard preview", err, "this would update Vpc network, which --cluster never does")

	f = &fake{limit: onlyShop, gone: []teardown.Gone{{Key: "shop", Name: "dev-shop"}}}
	s, ctx = f.stack(t)
	if _, err = s.Repair(ctx, Update{}); err == nil || f.calls["forget"]+f.calls["up"] > 0 {
		t.Errorf("a repair of a cluster that is gone took the steps %q, and gave %v", f.steps, err)
	}
}

func TestPendingCreationsAreSettledBeforeThePreview(t *testing.T) {
	settled := []statestore.Settlement{{URN: prefix + "kubernetes:core/v1:Secret::made", ID: "argocd/made"}, {URN: prefix + "kubernetes:core/v1:Secret::absent"}}
	f := &fake{settled: settled}
	s, ctx := f.stack(t)
	_, err := s.Up(ctx, Update{})
	f.want(t, "guard ask settle reread["+string(settled[0].URN)+"] preview up"+settles, err)

	f = &fake{settled: settled, fails: []string{"ask"}}
	s, ctx = f.stack(t)
	_, err = s.Up(ctx, Update{})
	f.want(t, "guard ask", err, "ask failed")
}
