package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

const selfHeal = "wait for Argo CD to sync it, and restart a sync that has failed"

// checkArgoCD goes through the stack's Applications, apart from pull requests' previews, which come and go.
func (s Stack) checkArgoCD(ctx context.Context, hub *cluster, clusters []*cluster) (r Report) {
	all, err := kube.List[argo.Application](ctx, hub.client, argo.Applications.Labelled(gitops.StackLabel+"="+s.Name+",!"+gitops.PreviewLabel))
	if err != nil {
		r.cannotTell(Subject{Layer: layerArgoCD}, err)
		return r
	}
	for _, wanted := range s.generated(hub) {
		if !slices.ContainsFunc(all, func(a argo.Application) bool { return a.Metadata.Name == wanted }) {
			of := Subject{Layer: layerArgoCD, Cluster: hub.key, Resource: "Application/" + gitops.Namespace + "/" + wanted}
			r.found(Finding{Subject: of, Change: deleted, Repair: "wait for its ApplicationSet to make it again"})
		}
	}
	var checks []func(*Report)
	charts := &renderer{helm: s.Helm, logins: hub.chartLogins()}
	for _, a := range all {
		labels := a.Metadata.Labels
		of := Subject{Layer: layerArgoCD, Cluster: labels[gitops.ClusterLabel], Owner: labels[gitops.AddonLabel] + labels[gitops.AppLabel]}
		i := slices.IndexFunc(clusters, func(c *cluster) bool { return s.isCluster(c, of.Cluster) })
		if i < 0 || clusters[i].client == nil || !s.Limit.Has(of.Cluster) { // it has left the stack, is reported as unreachable, or is left out
			continue
		}
		d := delivery{Application: a, of: of, hub: hub, on: clusters[i]}
		if of.Owner == "" { // a parent, whose objects are the children
			d.on = hub
		}
		d.rendered = sync.OnceValues(func() ([]object, error) { return charts.render(ctx, d) })
		checks = append(checks, func(r *Report) { d.check(ctx, r) })
	}
	return Join(r, inParallel(checks))
}

// generated returns the names of the Applications that the stack's ApplicationSets must have made.
func (s Stack) generated(hub *cluster) (names []string) {
	for _, deployed := range hub.resources {
		labels := tree.Get[object](deployed.Inputs, "metadata", "labels")
		if deployed.Inputs["kind"] == "Secret" && labels[gitops.DeliveryLabel] == string(gitops.ByArgoCD) && s.Limit.Covers(deployed.URN) {
			names = append(names, gitops.ParentName(s.Name, tree.Get[string](labels, gitops.ClusterLabel)))
		}
		for _, generator := range tree.Get[[]any](deployed.Inputs, "spec", "generators") {
			for _, element := range tree.Get[[]any](generator, "list", "elements") {
				if app := tree.Get[string](element, "app"); app != "" && s.Limit.Has(tree.Get[string](element, "cluster")) {
					names = append(names, apps.ApplicationName(s.Name, tree.Get[string](element, "cluster"), app))
				}
			}
		}
	}
	return names
}

// delivery is an Application, with the cluster that its objects are on.
type delivery struct {
	argo.Application
	of       Subject
	hub, on  *cluster
	rendered func() ([]object, error)
}

func (d delivery) check(ctx context.Context, r *Report) {
	whole := d.of.about("Application " + d.Metadata.Name)
	last, current := d.LastSynced()
	switch {
	case d.Paused() && last.Source == argo.Source{}:
		r.skip(whole, "it was paused before its first sync")
		return
	case doubt(d.Application) != "":
		r.cannotTell(whole, doubt(d.Application))
		return
	case !d.Paused() && !current && d.Operation != nil && d.Status.Sync.Status == argo.OutOfSync && last.Revision != d.Status.Sync.Revision:
		r.skip(whole, "Argo CD is syncing a new revision")
		return
	}
	var toSync []argo.Resource
	for _, m := range d.Status.Resources {
		f, drifted := d.checkObject(ctx, r, m, d.Paused() && !current)
		if !drifted {
			continue
		}
		if m.Status == argo.OutOfSync && d.Paused() {
			toSync = append(toSync, m)
			f.Repair = "sync it once, as it was last synced; the add-on stays paused"
			direct := f.Fix
			f.Fix = func(ctx context.Context) error {
				return errors.Join(direct(ctx), syncOnce(ctx, d.hub.client, d.Application, toSync))
			}
		}
		r.found(f)
	}
}

// checkObject takes Argo CD's word on whether an object differs, and looks for how. Argo CD overlooks what was added by
// hand, so it looks for that too. While a pause holds a new source back, that word is about the wrong source.
func (d delivery) checkObject(ctx context.Context, r *Report, m argo.Resource, held bool) (f Finding, drifted bool) {
	outOfSync := m.Status == argo.OutOfSync
	if m.Hook || m.RequiresPruning && d.Paused() && !held || !outOfSync && (m.Kind == "CustomResourceDefinition" || d.Metadata.Labels[gitops.AddonLabel] == "") {
		return f, false
	}
	t := target{cluster: d.on, expected: stub(m), unstable: d.Spec.IgnoreDifferences, reapplied: true}
	o, err := t.observe(ctx)
	of := d.of.about(t.id(o))
	if err != nil {
		r.cannotTell(of, err)
		return f, false
	}
	if !outOfSync && len(o.differences)+len(o.filled) == 0 { // compared with a stub, all that a hand has written is a difference
		return f, false
	}
	if m.RequiresPruning && !held {
		return Finding{Subject: of, Change: added, Note: "its source no longer has it", Repair: selfHeal}, true
	}
	all, err := d.rendered()
	i := slices.IndexFunc(all, func(e object) bool {
		kind, namespace := addon.KindOf(e), tree.Get[string](e, "metadata", "namespace")
		return kind.Group == m.Group && kind.Name == m.Kind && tree.Get[string](e, "metadata", "name") == m.Name &&
			(m.Namespace == "" || m.Namespace == cmp.Or(namespace, d.Spec.Destination.Namespace))
	})
	if i < 0 {
		if held && err == nil { // only the new source has it
			return f, false
		}
		reason := "the expected values are not known: " + cmp.Or(err, errors.New("its source does not render it here")).Error()
		if held || !outOfSync {
			r.cannotTell(of, reason)
			return f, false
		}
		return t.findingWithoutSource(of, o, reason), true
	}
	t.expected, t.namespace = all[i], m.Namespace
	if o, err = t.observe(ctx); err != nil {
		r.cannotTell(of, err)
		return f, false
	}
	r.skipFilled(of, o)
	byHand := func(d difference) bool { return d.Expected == nil && startsWithAny(d.By, handTools) }
	if !outOfSync {
		o.differences = slices.DeleteFunc(o.differences, func(d difference) bool { return !byHand(d) })
	}
	f, drifted = t.finding(d.of, o)
	f.Fix = func(ctx context.Context) error { return t.rewrite(ctx, byHand) }
	if outOfSync {
		f.Repair = selfHeal
	}
	if outOfSync && !drifted && !held {
		f.Note, drifted = "Argo CD says that it differs, but no field does now", true
	}
	return f, drifted
}

// findingWithoutSource names the fields that others than Argo CD have written.
func (t target) findingWithoutSource(of Subject, o observation, reason string) Finding {
	f := Finding{Subject: of, Change: deleted, Repair: selfHeal, Fix: func(context.Context) error { return nil }}
	if o.live != nil {
		f.Change, f.Note = edited, strings.Join(strings.Fields(reason), " ")
		for _, field := range foreignClaims(o.live).written(nil, o.live) {
			f.Fields = append(f.Fields, t.mask(field))
		}
	}
	return f
}
