// Package teardown removes what a cluster's controllers made in AWS, while they still run. Pulumi knows of none of it,
// and it would go on costing money and keep the VPC and the zone from being deleted.
//
// It never removes a finalizer: a controller clears its own once the load balancer or the instance is really gone.
package teardown

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
)

// Cluster is a cluster that a stack created and is about to delete.
type Cluster struct {
	// Key is its key in the stack file, and Name its name in EKS.
	Stack, Key, Name string
	// Kubeconfig is empty once nothing of the stack is left in the cluster, and HubKubeconfig likewise for the hub.
	Kubeconfig, HubKubeconfig string
	Zone                      Zone
	// Addons are all that the program knows, since the stack file may no longer say which the cluster has.
	Addons []*addon.Addon
}

// Progress takes a line on what is under way.
type Progress func(format string, args ...any)

type clearing struct {
	Cluster
	declared declared
	client   *kube.Client
	say      Progress
}

// Clear empties the cluster. It can be run again after any failure.
func (c Cluster) Clear(ctx context.Context, timeout time.Duration, say Progress) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	d := declaredBy(c.Addons)
	w := &clearing{Cluster: c, declared: d, say: func(format string, args ...any) { say("%s: %s", c.Key, fmt.Sprintf(format, args...)) }}
	steps := []func(context.Context) error{w.unregister}
	if c.Kubeconfig != "" {
		if w.client, err = kube.Connect(c.Kubeconfig); err != nil {
			return err
		}
		// The second pass over the load balancers catches a sync that was under way during the first.
		steps = append(steps, w.stage(d.syncs), w.retainVolumes,
			w.stage(d.beforeLoadBalancers), w.removeLoadBalancers, w.stage(d.afterLoadBalancers),
			w.stage(d.nodes), w.stage(d.afterNodes), w.removeLoadBalancers, w.freezeRoles)
	}
	for _, step := range append(steps, w.removeRecords, w.forgetAddons) {
		if err := step(ctx); err != nil {
			return fmt.Errorf("cluster %s: %w", c.Key, err)
		}
	}
	return nil
}

// unregister stops every Application of the cluster, teams' own included, and uninstalls none.
func (w *clearing) unregister(ctx context.Context) error {
	if w.HubKubeconfig == "" {
		return nil
	}
	hub, err := kube.Connect(w.HubKubeconfig)
	if err != nil {
		return err
	}
	w.say("stopping Argo CD's syncs")
	return fleet.Unregister(ctx, hub, w.Stack, w.Key)
}

// freezeRoles readies the add-ons' releases for their uninstall.
func (w *clearing) freezeRoles(ctx context.Context) error {
	return fleet.FreezeRoles(ctx, w.client, func(release string) bool {
		return slices.ContainsFunc(slices.Concat(w.Addons, catalog.All()), func(a *addon.Addon) bool { return a.Name == release })
	})
}

// forgetAddons deletes the Applications of its add-ons, which would call a new cluster of the same name healthy. It
// comes last, since until Argo CD has seen the cluster go, it would make them again.
func (w *clearing) forgetAddons(ctx context.Context) error {
	if w.HubKubeconfig == "" {
		return nil
	}
	hub, err := kube.Connect(w.HubKubeconfig)
	if err != nil {
		return err
	}
	return fleet.ForgetAddons(ctx, hub, w.Stack, w.Key)
}

// retainVolumes keeps the data of a claim that goes along with its Helm release or its pod.
func (w *clearing) retainVolumes(ctx context.Context) error {
	doomed := volumes
	doomed.only = func(o object) bool {
		return o.text("spec", "persistentVolumeReclaimPolicy") == "Delete" && o.text("status", "phase") != "Released"
	}
	return w.patch(ctx, fields{"spec": fields{"persistentVolumeReclaimPolicy": "Retain"}}, doomed)
}

func (w *clearing) removeLoadBalancers(ctx context.Context) error {
	return w.remove(ctx, nil, exposing...)
}

// vacate deletes the pods of a node that is going. Its controller would evict them, and with no node to move to, a
// disruption budget would hold that up for ever.
func (w *clearing) vacate(ctx context.Context, node string) error {
	if node == "" {
		return nil
	}
	running, err := list(ctx, w.client, kind{name: "Pod", in: kube.Pods.Where("spec.nodeName=" + node)})
	if err != nil {
		return err
	}
	for _, pod := range running {
		if !pod.ownedBy("DaemonSet", "Node") {
			if err := pod.delete(ctx, w.client); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *clearing) removeRecords(ctx context.Context) error {
	records, err := w.Zone.records(ctx)
	if err != nil {
		return err
	}
	owned := w.declared.ownedBy(records, w.Name)
	if len(owned) > 0 {
		w.say("deleting %s", some(owned))
	}
	return w.Zone.delete(ctx, owned)
}
