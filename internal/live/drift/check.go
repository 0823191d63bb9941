// Package drift compares what a stack last deployed with what is there now, and puts back what an update does not.
//
// What is expected comes from the state, from Helm's records and from Argo CD's Applications, and not from the stack
// file. So an edit that has yet to be deployed is no drift. A check only reads.
package drift

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/fluxcd"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/limit"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

const concurrentReads = 8

// Stack is a deployed stack.
type Stack struct {
	Name, Region string
	Outputs      engine.Outputs
	Resources    []engine.Resource
	// Addons holds the stack file's add-ons by cluster. They say which fields are unstable, and which CRDs a chart has.
	Addons map[string][]*addon.Resolved
	// Helm is the path of the program that renders charts. If it is empty, that is the one on PATH.
	Helm string
	// Pulumi reads the resources in AWS.
	Pulumi *engine.Stack
	// NoFlux says that Flux's controllers may be absent, as in the sandbox.
	NoFlux bool
	// Renames give a report the keys that the stack file has for its clusters.
	Renames stackfile.Renames
	// Limit, if set, leaves out the other clusters and all that is shared.
	Limit *limit.Limit
}

// cluster is one of the stack's clusters, or the hub that it has joined.
type cluster struct {
	key, kubeconfig string
	// client is nil if the cluster cannot be reached.
	client *kube.Client
	// viewOnly is set on a hub that the caller reaches through a member's view role.
	viewOnly bool
	addons   []*addon.Resolved
	// resources are those that Pulumi keeps on it.
	resources []engine.Resource
}

func (c *cluster) addon(name string) *addon.Resolved {
	for _, r := range c.addons {
		if r.Addon.InstalledName() == name {
			return r
		}
	}
	return &addon.Resolved{Selection: addon.Selection{Addon: &addon.Addon{}}}
}

// Check reads all layers.
func (s Stack) Check(ctx context.Context) Report {
	return inParallel([]func(*Report){
		func(r *Report) { s.checkAWS(ctx, r) },
		func(r *Report) { *r = s.CheckRest(ctx) },
	}).withKeys(s.Renames)
}

// CheckRest reads what a refresh does not: the clusters, the security group rules that were added, and the access
// entries that have outlived their principals.
func (s Stack) CheckRest(ctx context.Context) Report {
	clusters, hub := s.clusters()
	checks := []func(*Report){func(r *Report) { s.checkRules(ctx, r) }, func(r *Report) { *r = s.checkEntries(ctx) }}
	for _, c := range clusters {
		checks = append(checks, func(r *Report) {
			kubeconfig := c.kubeconfig
			if view := s.Outputs.Hub.ViewKubeconfig; c == hub && view != kubeconfig && s.deniedRole(ctx, kubeconfig) != "" {
				c.viewOnly, kubeconfig = true, view
			}
			if err := c.connect(ctx, kubeconfig); err != nil {
				r.cannotTell(Subject{Cluster: c.key}, "the cluster is unreachable: "+err.Error())
			}
		})
	}
	connected := inParallel(checks)

	checks = nil
	for _, c := range clusters {
		for _, deployed := range c.resources {
			if c.client != nil && s.Limit.Covers(deployed.URN) {
				checks = append(checks, func(r *Report) { s.checkResource(ctx, r, c, deployed) })
			}
		}
	}
	if hub == nil {
		connected.cannotTell(Subject{Layer: layerArgoCD}, "the state lacks the hub of the last update that finished: run up")
	} else if hub.client != nil {
		checks = append(checks, func(r *Report) { *r = s.checkArgoCD(ctx, hub, clusters) })
	}
	return Join(connected, inParallel(checks)).withKeys(s.Renames)
}

func (s Stack) checkResource(ctx context.Context, r *Report, c *cluster, deployed engine.Resource) {
	if deployed.Type == urns.HelmRelease {
		c.checkRelease(ctx, r, deployed)
		return
	}
	// An update leaves this field to flux suspend, and a destroy that was given up leaves it set.
	running := tree.Nest("spec.suspend", false)
	switch id := addon.ObjectID(deployed.Inputs); {
	case addon.KindOf(deployed.Inputs).String() == "HelmRelease.helm.toolkit.fluxcd.io":
		c.checkFlux(ctx, r, deployed.Inputs, s.NoFlux)
		deployed.Inputs = tree.Merge(running, deployed.Inputs)
	case id == "Kustomization.kustomize.toolkit.fluxcd.io/"+fluxcd.OwnID:
		c.checkFluxPath(ctx, r, s.NoFlux)
		deployed.Inputs = tree.Merge(running, deployed.Inputs)
	}
	c.checkOwnObject(ctx, r, deployed)
}

// clusters goes by the state's Kubernetes providers. Each of Keelson's is named after its cluster.
func (s Stack) clusters() (all []*cluster, hub *cluster) {
	byProvider := map[resource.URN]*cluster{}
	for _, r := range s.Resources {
		if r.Type == urns.KubernetesProvider {
			c := &cluster{key: r.URN.Name(), kubeconfig: tree.Get[string](r.Inputs, "kubeconfig"), addons: s.Addons[r.URN.Name()]}
			byProvider[r.URN], all = c, append(all, c)
			if c.kubeconfig == s.Outputs.Hub.Kubeconfig && hub == nil {
				hub = c
			}
		} else if c := byProvider[engine.ProviderOf(r.ResourceV3)]; c != nil {
			c.resources = append(c.resources, r)
		}
	}
	// pulumi-eks makes providers of its own, which nothing uses.
	return slices.DeleteFunc(all, func(c *cluster) bool {
		checked := slices.ContainsFunc(c.resources, func(r engine.Resource) bool { return s.Limit.Covers(r.URN) })
		chosen := s.isCluster(c, c.key) && s.Limit.Has(c.key)
		return !checked && !chosen
	}), hub
}

func (s Stack) isCluster(c *cluster, key string) bool {
	return c.key == key && c.kubeconfig == s.Outputs.Clusters[key].Kubeconfig
}

func (c *cluster) connect(ctx context.Context, kubeconfig string) error {
	client, err := kube.Connect(kubeconfig)
	if err == nil {
		err = client.Ping(ctx)
	}
	if err == nil {
		c.client = client
	}
	return err
}

func inParallel(checks []func(*Report)) Report {
	reports := make([]Report, len(checks))
	var group errgroup.Group
	group.SetLimit(concurrentReads)
	for i, check := range checks {
		group.Go(func() error {
			check(&reports[i])
			return nil
		})
	}
	_ = group.Wait() // none fails
	return Join(reports...)
}
