// Package fleet reads the live state of a stack's add-ons and applications, and helps Argo CD where it would get stuck.
package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

const concurrentReads = 8

// Fleet is a stack as its file describes it, with the means to reach what is deployed.
type Fleet struct {
	Stack    string
	Hub      *kube.Client
	Clusters []Cluster
	Apps     []*apps.App
	// Limited says that the stack has further clusters, whose applications are of no interest.
	Limited bool
	// Renames are for what Await says. Rows have the keys that the clusters are deployed under.
	Renames stackfile.Renames
}

// Cluster is one of a fleet's clusters.
type Cluster struct {
	Key      string
	Delivery gitops.Delivery
	// Client is nil for a cluster that has not been deployed.
	Client       *kube.Client
	Helm, GitOps *addon.Set
	// Set is the name of the ApplicationSet that the stack file gives it, if Argo CD delivers to it.
	Set string
	// FluxPath is the folder of manifests that Flux applies to it, if it has one.
	FluxPath string
}

// The states of a Row. Argo CD adds its own, such as Suspended.
const (
	Synced      = argo.Synced
	OutOfSync   = argo.OutOfSync
	Paused      = "Paused"
	Healthy     = "Healthy"
	Progressing = "Progressing"
	Degraded    = "Degraded"
	Missing     = "Missing"
	Unknown     = "Unknown"
	Unreachable = "Unreachable"
)

// Row is the state of one add-on or application on one cluster. With neither, it is about the cluster as a whole.
type Row struct {
	Cluster string `json:"cluster"`
	Addon   string `json:"addon,omitempty"`
	App     string `json:"app,omitempty"`
	// Preview is the number of an application's pull request, or * for all of them.
	Preview  string          `json:"preview,omitempty"`
	Delivery gitops.Delivery `json:"delivery"`
	// Version is that of the deployed chart, or an application's revision.
	Version string `json:"version,omitempty"`
	Sync    string `json:"sync"`
	Health  string `json:"health"`
	Reason  string `json:"reason,omitempty"`

	// needsRepair is set if something is gone that no controller brings back.
	needsRepair bool
	// lostKeys is set if Argo CD's server needs a restart.
	lostKeys bool
	// unawaited is set for what no wait would mend: a tenant's Kustomization, an object that Flux skips, or one that its
	// controller calls not ready, and that may need something that comes only after the update.
	unawaited bool
}

// Fine reports whether there is nothing to wait for or to repair. A preview is its author's concern, and a suspended
// application, such as a canary at a pause, waits for a person or a timer.
func (r Row) Fine() bool {
	return r.Sync == Paused || r.Preview != "" || r.Sync == Synced && (r.Health == Healthy || r.App != "" && r.Health == "Suspended")
}

// Settled reports whether there is nothing to wait for. No wait makes a Helm release synced.
func (r Row) Settled() bool {
	return r.Fine() || r.unawaited || r.Delivery == gitops.ByHelm && r.Health == Healthy
}

// Subject names what the row is about, on its cluster.
func (r Row) Subject() string {
	if r.Preview != "" {
		return r.App + "#" + r.Preview
	}
	return r.Addon + r.App
}

func (r Row) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s, %s: %s", strings.TrimSuffix(r.Cluster+"/"+r.Subject(), "/"), r.Sync, r.Health, r.Reason), ": ")
}

// reasons joins those that are not empty.
func reasons(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(reason string) bool { return reason == "" }), "; ")
}

// Status reads every add-on's state. What cannot be reached is a row, not an error.
func (f Fleet) Status(ctx context.Context) []Row {
	hub := f.readHub(ctx)
	return f.eachCluster(func(c Cluster) []Row { return c.status(ctx, hub) })
}

// eachCluster reads several clusters at once, and returns their rows in order.
func (f Fleet) eachCluster(read func(Cluster) []Row) []Row {
	rows := make([][]Row, len(f.Clusters))
	var reads errgroup.Group
	reads.SetLimit(concurrentReads)
	for i, c := range f.Clusters {
		reads.Go(func() error {
			rows[i] = read(c)
			return nil
		})
	}
	_ = reads.Wait() // none fails
	return slices.Concat(rows...)
}

func (c Cluster) status(ctx context.Context, hub hubState) []Row {
	whole := Row{Cluster: c.Key, Delivery: c.Delivery, Sync: Unknown, Health: Missing, Reason: "not deployed yet"}
	if c.Client == nil {
		return []Row{whole}
	}
	if err := c.Client.Ping(ctx); err != nil {
		whole.Health, whole.Reason = Unreachable, err.Error()
		return []Row{whole}
	}
	var rows []Row
	l := newLook(c.Client)
	for _, r := range c.Helm.Addons {
		rows = append(rows, c.helmRow(ctx, l, r))
	}
	switch c.Delivery {
	case gitops.ByArgoCD:
		rows = append(rows, hub.rows(ctx, c, l)...)
	case gitops.ByFlux:
		rows = append(rows, c.fluxRows(ctx, l)...)
	case gitops.ByHelm: // All of its add-ons are releases.
	}
	if len(rows) == 0 {
		whole.Sync, whole.Health, whole.Reason = Synced, Healthy, "no add-ons"
		return []Row{whole}
	}
	return rows
}

// perAddon returns, for each add-on that a GitOps controller delivers, the row of its first step that is not fine.
func (c Cluster) perAddon(ofStep func(*addon.Step) Row) []Row {
	var rows []Row
	for _, r := range c.GitOps.Addons {
		var row Row
		for _, step := range c.GitOps.Steps {
			if step.Of != r {
				continue
			}
			if next := ofStep(step); step.Phase == addon.Release || !r.HasChart() {
				row = next
			} else if row.Fine() && !next.Fine() {
				row.Sync, row.Health, row.Reason = next.Sync, next.Health, "its objects: "+next.Reason
			}
		}
		row.Cluster, row.Addon, row.Delivery = c.Key, r.Addon.Name, c.Delivery
		rows = append(rows, row)
	}
	return rows
}
