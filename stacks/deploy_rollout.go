package stacks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/hooks"
	"github.com/keelson-platform/keelson/internal/declare/rings"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

// checkLastRing refuses a ring that the stack does not have, since going on without it would change every cluster.
func (d *deployment) checkLastRing() error {
	const asked = "--through-ring or " + options.ThroughRingVariable
	switch through, last := d.rollout.Through, len(d.Spec.Rollout.Rings)+1; {
	case through == nil:
	case len(d.rollout.Rings) == 0:
		d.file.At("rollout", "rings").Refuse("add rings, or leave that out", "%s asks to stop after a ring, and the stack has none", asked)
	case *through > last || *through < d.rollout.Rings[0].Number:
		d.file.At("rollout", "rings").Refuse(fmt.Sprintf("name one from %d to %d", d.rollout.Rings[0].Number, last), "%s names ring %d", asked, *through)
	case len(d.options.Clusters) > 0:
		return fmt.Errorf("--cluster skips the rings, so it does not go with %s: leave one out", asked)
	}
	return nil
}

// prepareRings leaves a run that is limited to some clusters without rings. That is how a fix skips them in an incident.
func (d *deployment) prepareRings() (err error) {
	if len(d.options.Clusters) > 0 {
		return nil
	}
	for _, urn := range d.ledger.Replacing() {
		if key := urns.KeyOfControlPlane(resource.URN(urn).Name()); !d.rollout.Reaches(key) {
			d.file.At("clusters", key).Refuse("take that edit back for this run, or do not stop before its ring",
				"would be replaced, which waits for no ring, though the update is to stop after ring %d", *d.rollout.Through)
			return nil
		}
	}
	args := rings.Args{Rings: d.rollout.Rings, Deployed: d.ledger.Before.Rollout, Through: d.rollout.Through}
	args.Runs = func(key string) bool { // One that has just been adopted runs too.
		return d.ledger.Runs(key) && (args.Deployed.Complete[key] || d.ledger.After.Sites[key].Existing)
	}
	if !d.offline {
		if args.Digests, err = d.digestRings(); err != nil {
			return err
		}
	}
	d.rings = rings.New(d.ctx, args)
	return nil
}

// turnOfNodes is that of a cluster's control plane, nodes and EKS add-ons.
func (d *deployment) turnOfNodes(c *Cluster) rings.Turn { return d.rings.Turn(d.ringOfNodes(c), c.Key) }

// turnOfAddons is that of a cluster's add-ons in a ring.
func (d *deployment) turnOfAddons(c *Cluster, ring int) rings.Turn {
	return d.rings.Turn(ring, c.Key).Then(d.laterSearches[c.Key])
}

// startRings follows the declaration of all that the rings receive.
func (d *deployment) startRings() error {
	if d.rings == nil {
		return nil
	}
	for _, c := range d.Clusters {
		for _, step := range slices.Concat(c.Helm.Steps, c.GitOps.Steps) {
			d.noteLateValues(c, d.ringOfStep(c, step), d.contentOfStep(step))
		}
		for _, p := range d.patches {
			d.noteLateValues(c, d.ringOfNodes(c), p.Set)
		}
	}
	d.rings.Start(rings.Checks{
		Soak:   func(ring rollout.Ring) error { return d.awaitRing(ring, fleet.Fleet.Soak) },
		Revert: func(ring rollout.Ring) error { return d.awaitRing(ring, fleet.Fleet.Revert) },
	})
	return nil
}

// noteLateValues keys a ring on the secrets, and on the stack's ids from AWS, that a tree uses. A cluster's own ids never
// change while it runs.
func (d *deployment) noteLateValues(c *Cluster, ring int, content addon.Values) {
	for _, name := range late.NamesIn(content) {
		if value, ofStack := d.late[name]; ofStack {
			d.rings.Turn(ring, c.Key).Receives(c.Key, name, value)
		}
	}
}

func (d *deployment) awaitRing(ring rollout.Ring, wait hooks.RingWait) error {
	var clusters []hooks.Cluster
	for _, key := range ring.Clusters {
		c := d.hooksOf(d.Cluster(key))
		if ring.Number == rollout.HubRing {
			c.Delivery, c.Helm, c.GitOps, c.Set = Helm, argoCDAndItsNeeds(c.Helm), &addon.Set{}, ""
		}
		clusters = append(clusters, c)
	}
	return hooks.Gate(d.ctx, wait, clusters, fleet.Fleet{Stack: d.Name, Renames: d.renames}, fleet.Soak{
		Name: ring.String(), For: d.rollout.Soak, Timeout: cmp.Or(d.options.Wait, options.DefaultWait), NoFlux: options.InSandbox(),
	})
}
