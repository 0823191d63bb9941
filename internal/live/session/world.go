package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/declare/dryrun"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/workflow"
	"github.com/keelson-platform/keelson/internal/operate/adoption"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/limit"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// world is the workflow's World: the stack's clusters and its account.
type world struct{ *Session }

func (w world) Account(ctx context.Context, state engine.State) *ledger.Account {
	account := ledger.CompareWithin(ledger.Deployed(w.Name, state.All), ledger.Declared(w.Stack), w.limit(state))
	account.Knock(ctx)
	for _, silent := range account.Silent { // The survey may wait for it much longer.
		w.project.say("warning: the cluster %s does not answer: %v", silent.Name, silent.Reason)
	}
	account.Survey(ctx)
	return account
}

func (w world) Recorded(state engine.State, account *ledger.Account) bool {
	// An update clears what a killed run has left. An extension may do in an update what no preview shows.
	if w.guard.state == nil || w.guard.state.Interrupted() != "" || len(w.Extensions()) > 0 {
		return false
	}
	declared, err := dryrun.SettingOf(w.Stack).Run(func(ctx *pulumi.Context) error { return w.Declare(accounted.With(ctx, account)) })
	return err == nil && declared.CheckRecorded(state.All) == nil
}

func (w world) Teardown(state engine.State, keys []string) workflow.Teardown {
	if l := w.limit(state); l != nil {
		return w.teardown(state).Without(l.Others).Of(keys)
	}
	return w.teardown(state).Of(keys)
}

func (w world) Remains(earlier, left engine.State) workflow.Teardown {
	return w.teardown(left).Since(earlier.All)
}

func (w world) teardown(state engine.State) *teardown.Stack {
	var hubKey, zoneID string
	if !w.Spec.Hub.Joins() {
		hubKey = w.Spec.Hub.Cluster
	}
	if w.Spec.DNS != nil {
		zoneID = w.Spec.DNS.ZoneID
	}
	return teardown.Read(w.Name, w.Spec.Region, hubKey, zoneID, state.All, w.project.Program.Addons...)
}

func (w world) Adoptions(account *ledger.Account) workflow.Adoptions {
	batch := adoption.Batch{Adoptions: account.Taken()}
	if hubs := account.Before.Hubs; len(hubs) > 0 {
		batch.Hub = hubs[0].Kubeconfig
	}
	return batch
}

func (w world) Fleet(outputs engine.Outputs) (workflow.Fleet, error) {
	return w.fleet(outputs, outputs.Hub.Kubeconfig)
}

func (w world) Progress(state engine.State) ([]rollout.Progress, error) {
	rings := w.rollout().Rings
	if len(rings) == 0 {
		return nil, nil
	}
	wanted, err := rollout.DigestsOf(w.Stack)
	if err != nil {
		return nil, err
	}
	return rollout.Read(state.All).Progress(rings, wanted), nil
}

// rollout returns the stack's rings, with the clusters under their keys in the stack file. A session that is
// limited to some clusters has none.
func (s *Session) rollout() rollout.Plan {
	if len(s.Site.Options.Clusters) > 0 {
		return rollout.Plan{}
	}
	return rollout.PlanOf(s.Stack).Shown(stackfile.RenamesOf(s.Stack).FileKeys)
}

func (w world) Deployed(ctx context.Context) (workflow.Deployed, error) {
	state, err := w.pulumi.State(ctx)
	if err != nil {
		return nil, err
	}
	outputs := state.Outputs
	if outputs.Hub.Kubeconfig == "" {
		return nil, fmt.Errorf("no update of %s has finished, so there is nothing to compare with: run `keelson up %[1]s`", w.Name)
	}
	d := drift.Stack{
		Name: w.Name, Region: w.Spec.Region, Outputs: outputs, Addons: map[string][]*addon.Resolved{},
		Pulumi: w.pulumi, Helm: w.Site.Helm, NoFlux: w.Site.Emulated, Renames: stackfile.RenamesOf(w.Stack), Limit: w.limit(state),
	}
	for _, c := range w.Clusters {
		d.Addons[c.Key] = c.Addons()
	}
	d.Resources, err = w.pulumi.Reveal(ctx)
	return d, err
}

func (s *Session) fleet(outputs engine.Outputs, hubKubeconfig string) (f fleet.Fleet, err error) {
	f.Stack, f.Apps, f.Renames = s.Name, s.Apps, stackfile.RenamesOf(s.Stack)
	f.Limited = len(s.Site.Options.Clusters) > 0
	if f.Hub, err = connect(hubKubeconfig); err != nil {
		return f, fmt.Errorf("reach the hub: %w", err)
	}
	sets := gitops.SetsOf(s.Stack)
	for _, c := range s.Chosen() {
		client, err := connect(outputs.Clusters[c.Key].Kubeconfig)
		if err != nil {
			return f, fmt.Errorf("reach cluster %s: %w", c.Key, err)
		}
		f.Clusters = append(f.Clusters, fleet.Cluster{
			Key: c.Key, Delivery: c.Delivery, Client: client, Helm: c.Helm, GitOps: c.GitOps, Set: sets[c.Key], FluxPath: c.Flux.Path,
		})
	}
	return f, nil
}

// limit returns nil unless the options choose some clusters.
func (s *Session) limit(state engine.State) *limit.Limit {
	return limit.New(s.Name, s.Site.Options.Clusters, state.All)
}

// Chosen returns the clusters that the options choose, or else all.
func (s *Session) Chosen() []*stacks.Cluster {
	keys := s.Site.Options.Clusters
	return slices.DeleteFunc(slices.Clone(s.Clusters), func(c *stacks.Cluster) bool { return len(keys) > 0 && !slices.Contains(keys, c.Key) })
}

// connect returns nil for what has not been deployed.
func connect(kubeconfig string) (*kube.Client, error) {
	if kubeconfig == "" {
		return nil, nil
	}
	return kube.Connect(kubeconfig)
}
