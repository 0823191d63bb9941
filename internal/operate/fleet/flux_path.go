package fleet

import (
	"context"
	"regexp"

	"github.com/keelson-platform/keelson/internal/client/fluxcd"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// longHash matches the end of a revision such as main@sha1:HASH, and captures as much of it as is worth showing.
var longHash = regexp.MustCompile(`(:[0-9a-f]{8})[0-9a-f]+$`)

// fluxPathRows has a row for each Kustomization that comes from flux.path. They count as applications.
func (c Cluster) fluxPathRows(ctx context.Context) []Row {
	if c.FluxPath == "" || c.Client == nil {
		return nil
	}
	own := Row{Cluster: c.Key, App: fluxcd.OwnID, Delivery: gitops.ByFlux, Sync: OutOfSync, Health: Missing, Reason: "not deployed yet"}
	all, err := fluxcd.Read(ctx, c.Client)
	if err != nil {
		own.Sync, own.Health, own.Reason = Unknown, Unknown, err.Error()
	}
	if len(all) == 0 {
		return []Row{own}
	}
	var rows []Row
	l := newLook(c.Client)
	for _, k := range all {
		row := l.kustomizationRow(ctx, k)
		row.Cluster, row.App, row.Delivery = c.Key, k.ID(), gitops.ByFlux
		row.unawaited = row.unawaited || k.ID() != fluxcd.OwnID
		row.Version = longHash.ReplaceAllString(k.Status.LastAppliedRevision, "$1")
		rows = append(rows, row)
	}
	return rows
}

// kustomizationRow looks at the objects too, since Flux calls a folder ready as soon as it has applied it.
func (l *look) kustomizationRow(ctx context.Context, k fluxcd.Kustomization) Row {
	switch ready, _ := k.Status.Ready(); {
	case k.Spec.Suspend || k.Source.Spec.Suspend:
		return Row{Sync: Paused, Health: Unknown, Reason: "it or its source is suspended"}
	case k.Failure() != "":
		return Row{Sync: OutOfSync, Health: Degraded, Reason: k.Failure()}
	case ready == "" && len(k.Metadata.Finalizers) == 0: // Adding its finalizer is the first thing that Flux does.
		return Row{Sync: Unknown, Health: Unknown, Reason: Unreported}
	case !k.Source.Status.Current(k.Source.Metadata):
		return Row{Sync: Unknown, Health: Unknown, Reason: "reading its repository"}
	case !k.Applied():
		return Row{Sync: OutOfSync, Health: Progressing, Reason: "Flux is applying it"}
	}
	var objects []object
	for _, o := range k.Objects() {
		objects = append(objects, object{apiVersion: o.APIVersion, kind: o.Kind, namespace: o.Namespace, name: o.Name})
	}
	row, err := l.compare(ctx, objects)
	if err != nil {
		return Row{Sync: Unknown, Health: Unknown, Reason: err.Error()}
	}
	row.needsRepair = false // Flux puts it back within minutes.
	// Flux also lists the objects that their manifests tell it to skip.
	row.unawaited = row.Health == Missing
	return row
}
