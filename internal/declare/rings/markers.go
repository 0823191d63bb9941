package rings

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

// markers writes the start and the gate of one ring.
type markers struct {
	*Rollout
	stage *stage
	later []*stage

	clusters pulumi.Map
	// started says that this run has written the start, and moved that a running cluster's digests changed with that.
	started, moved atomic.Bool
}

func (m *markers) writeStart() error {
	m.clusters = m.digests()
	hook, err := m.hook("start", true, func(args *pulumi.ResourceHookArgs) error {
		m.started.Store(true)
		m.moved.Store(m.changesWhatRuns(args))
		if m.ctx.DryRun() || !m.moved.Load() {
			return nil
		}
		return m.ctx.Log.Info(fmt.Sprintf("The change goes to %s.", m.stage), nil)
	})
	if err != nil {
		return err
	}
	return m.write(urns.RingStart, pulumi.Map{rollout.ClustersInput: m.clusters}, hook)
}

// writeGate counts a round whenever the ring has started anew. So a revert, which brings back the digests that the gate
// holds already, is waited for like any change.
func (m *markers) writeGate(check Check) error {
	m.stage.mu.Lock()
	members := slices.Clone(m.stage.members)
	m.stage.mu.Unlock()
	for _, member := range members {
		if _, err := pending.Await(m.ctx.Context(), member.URN().ToStringOutput()); err != nil {
			return err
		}
	}
	round := m.Deployed.Gate(m.stage.Number).Round
	if m.started.Load() || m.Deployed.Unfinished(m.stage.Number) {
		round++
	}
	hook, err := m.hook("wait for its health", false, func(args *pulumi.ResourceHookArgs) error {
		if !m.mustSoak(args) {
			return nil
		}
		return check(m.stage.Ring)
	})
	if err != nil {
		return err
	}
	return m.write(urns.RingGate, pulumi.Map{rollout.ClustersInput: m.clusters, rollout.RoundInput: pulumi.Int(round)}, hook)
}

// mustSoak is false for the write of a gate that only records, such as that of the last ring.
func (m *markers) mustSoak(args *pulumi.ResourceHookArgs) bool {
	return m.guardsOthers() && (m.changesWhatRuns(args) || m.moved.Load() || m.Deployed.Unfinished(m.stage.Number) || m.triesForOthers())
}

// guardsOthers reports whether a running cluster comes after the ring.
func (m *markers) guardsOthers() bool {
	return slices.ContainsFunc(m.later, func(s *stage) bool { return slices.ContainsFunc(s.Clusters, m.Runs) })
}

// triesForOthers reports whether a new cluster of the ring is the first to get a change that running ones get later.
func (m *markers) triesForOthers() bool {
	return slices.ContainsFunc(m.stage.Clusters, func(key string) bool { return !m.Runs(key) }) &&
		slices.ContainsFunc(m.later, func(s *stage) bool {
			return slices.ContainsFunc(s.Clusters, func(key string) bool {
				return m.Runs(key) && m.Digests[s.Number][key] != m.Deployed.Gate(s.Number).Planned[key]
			})
		})
}

// changesWhatRuns is false if clusters only arrive in the stack or leave it.
func (m *markers) changesWhatRuns(args *pulumi.ResourceHookArgs) bool {
	before, after := args.OldInputs.Mappable(), args.NewInputs.Mappable()
	return slices.ContainsFunc(m.stage.Clusters, func(key string) bool {
		return m.Runs(key) && !reflect.DeepEqual(tree.Get[any](before, rollout.ClustersInput, key), tree.Get[any](after, rollout.ClustersInput, key))
	})
}

// digests returns the markers' input. A digest of a secret is a secret too.
func (m *markers) digests() pulumi.Map {
	m.stage.mu.Lock()
	defer m.stage.mu.Unlock()
	clusters := pulumi.Map{}
	for _, key := range m.stage.Clusters {
		resolved := m.stage.resolved[key].ToStringMapOutput().ApplyT(func(values map[string]string) string {
			var text strings.Builder
			for _, name := range slices.Sorted(maps.Keys(values)) {
				fmt.Fprintf(&text, "%q=%q\n", name, values[name])
			}
			return Digest(text.String())
		})
		clusters[key] = pulumi.Map{rollout.PlannedInput: pulumi.String(m.Digests[m.stage.Number][key]), rollout.ResolvedInput: resolved}
	}
	return clusters
}

// Digest is short enough to read in a preview.
func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func (m *markers) hook(task string, inPreviews bool, run pulumi.ResourceHookFunction) (*pulumi.ResourceHook, error) {
	return m.ctx.RegisterResourceHook(urns.HookName(urns.RingName(m.stage.Number), task), run, &pulumi.ResourceHookOptions{OnDryRun: inPreviews})
}

// write returns once Pulumi has the marker in its state.
func (m *markers) write(token string, inputs pulumi.Map, before *pulumi.ResourceHook) error {
	var marker struct{ pulumi.ResourceState }
	hooks := []*pulumi.ResourceHook{before}
	if err := m.ctx.RegisterComponentResourceV2(token, urns.RingName(m.stage.Number), inputs, &marker,
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: hooks, BeforeUpdate: hooks})); err != nil {
		return err
	}
	_, err := pending.Await(m.ctx.Context(), marker.URN().ToStringOutput())
	return err
}
