package stacks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-eks/sdk/v2/go/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// An update of some clusters declares the whole stack, so that extensions find every cluster. Pulumi answers from the
// state for all that is no target. The steps in this file keep the rest from holding the update up.

// withinLimit returns a step that takes some steps for the chosen clusters alone.
func (d *deployment) withinLimit(steps ...func() error) func() error {
	return func() error {
		whole, narrowed := d.Stack, *d.Stack
		defer func() { d.Stack = whole }()
		narrowed.Clusters = slices.DeleteFunc(slices.Clone(d.Clusters), func(c *Cluster) bool { return !d.ledger.Limit.Has(c.Key) })
		d.Stack = &narrowed
		return d.run(steps...)
	}
}

// spareOtherClusters keeps a limited update from waiting for the other clusters, and for their new resources.
func (d *deployment) spareOtherClusters() error {
	l := d.ledger.Limit
	if l == nil {
		return nil
	}
	// Pulumi takes every provider for a target, and refuses a target that depends on a resource which it does not create.
	// A provider waits for its cluster's access entries and nodes, a marker for the applications' sets, and a cluster's
	// record for the set of a ring that may be new.
	detach := func(ctx context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		r.Opts.DependsOn = slices.DeleteFunc(r.Opts.DependsOn, func(needed pulumi.Resource) bool {
			awaited, _ := internals.UnsafeAwaitOutput(ctx, needed.URN()) // The engine has sent it, so it is known.
			urn := resource.URN(tree.Get[pulumi.URN](awaited.Value))
			return !l.IsDeployed(urn) && !l.Covers(urn)
		})
		return &pulumi.ResourceTransformResult{Props: r.Props, Opts: r.Opts}
	}
	return d.ctx.RegisterStackTransformation(func(r *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		isRecord := strings.HasSuffix(r.Name, "/"+gitops.RecordName(d.Name))
		if r.Type == urns.KubernetesProvider || r.Type == urns.Teardown || isRecord { // The engine lets only a resource's own transform change its dependencies.
			return &pulumi.ResourceTransformationResult{Props: r.Props, Opts: append(slices.Clip(r.Opts), pulumi.Transforms([]pulumi.ResourceTransform{detach}))}
		}
		args, isCluster := r.Props.(*eks.ClusterArgs)
		if !isCluster || !slices.Contains(l.Others, r.Name) {
			return nil
		}
		// pulumi-eks polls a public endpoint for five minutes, target or not. Pulumi discards the inputs of what is no target.
		unpolled := *args
		unpolled.EndpointPublicAccess = pulumi.Bool(false)
		return &pulumi.ResourceTransformationResult{Props: &unpolled, Opts: r.Opts}
	})
}

// refuseRebuilt stands in for checkNoneIsGone, which sees only the chosen clusters. Pulumi would give another existing
// cluster's provider its new endpoint all the same, and no later update could tell that the cluster was rebuilt.
func (d *deployment) refuseRebuilt() error {
	for _, c := range d.Clusters {
		if c.Existing == "" || d.ledger.Limit.Has(c.Key) {
			continue
		}
		endpoint, err := pending.Await(d.ctx.Context(), d.targets[c.Key].Cluster.Endpoint)
		if err != nil {
			return fmt.Errorf("look up cluster %s: %w", c.Name, err)
		}
		if deployed := d.ledger.Limit.Endpoint(c.Key); deployed != "" && deployed != endpoint {
			return teardown.GoneError(d.Name, []string{c.Key})
		}
	}
	return nil
}

// keepOutputs has a limited update export what the state has for the parts that it leaves alone.
func (d *deployment) keepOutputs() {
	l := d.ledger.Limit
	if l == nil {
		return
	}
	d.ctx.Export("images", pulumi.ToMap(tree.Get[map[string]any](l.Outputs, "images")))
	if servers := l.Outputs["nameServers"]; servers != nil {
		d.ctx.Export("nameServers", pulumi.Any(servers))
	}
}
