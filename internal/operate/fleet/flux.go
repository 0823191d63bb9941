package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/fluxcd"
	"github.com/keelson-platform/keelson/internal/client/helmstate"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/flux"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// Unreported is the reason of a row whose object none of Flux's controllers has taken up.
const Unreported = "Flux has not reported on it"

// LacksFlux reports whether a row is as it would stay if one of Flux's controllers did not run. Without the Helm
// controller, that includes manifests of the add-ons' kinds.
func (r Row) LacksFlux() bool {
	return r.Delivery == gitops.ByFlux && (r.Reason == Unreported || r.App != "" && strings.Contains(r.Reason, "no matches for kind"))
}

type helmRelease struct {
	Metadata kube.Meta
	Spec     struct {
		Suspend                       bool
		ReleaseName, StorageNamespace string
	}
	Status struct {
		fluxcd.Progress
		History []struct{ ChartVersion string }
	}
}

func (c Cluster) fluxRows(ctx context.Context, l *look) []Row {
	releases, err := kube.List[helmRelease](ctx, c.Client, kube.Resource("helm.toolkit.fluxcd.io/v2", "helmreleases").In(flux.Namespace))
	return c.perAddon(func(step *addon.Step) Row {
		i := slices.IndexFunc(releases, func(r helmRelease) bool { return r.Metadata.Name == flux.ReleaseName(step) })
		switch {
		case kube.IgnoreNotFound(err) != nil: // Flux may not be installed yet.
			return Row{Sync: Unknown, Health: Unknown, Reason: err.Error()}
		case i < 0:
			return Row{Sync: OutOfSync, Health: Missing, Reason: "it has no HelmRelease"}
		}
		return l.verify(ctx, releases[i])
	})
}

// verify holds Flux's verdict against the cluster, since Flux looks at a release's health only while it installs or
// upgrades it.
func (l *look) verify(ctx context.Context, r helmRelease) Row {
	row := r.row()
	if row.Sync == Paused || row.Sync == Unknown {
		return row
	}
	history, err := helmstate.Read(ctx, l.client, r.Spec.StorageNamespace, r.Spec.ReleaseName)
	if row.Sync != Synced {
		if err == nil {
			row.Reason = reasons(row.Reason, l.troubleOfLatest(ctx, history))
		}
		return row
	}
	var record helmstate.Record
	if err == nil {
		row, record, err = l.deployedRow(ctx, history, nil)
	}
	if err == nil && row.Fine() {
		row, err = l.withValues(ctx, row, r, record)
	}
	if err != nil {
		return Row{Sync: Unknown, Health: Unknown, Reason: err.Error()}
	}
	row.needsRepair = false // Flux puts it back within minutes.
	return row
}

// withValues notices values that Flux has yet to apply. They are in a ConfigMap, so a change to them gives the HelmRelease
// no new generation, and it goes on saying that it is ready.
func (l *look) withValues(ctx context.Context, row Row, r helmRelease, deployed helmstate.Record) (Row, error) {
	var values struct{ Data map[string]string }
	if err := l.client.Get(ctx, kube.Resource("v1", "configmaps").In(flux.Namespace).Named(r.Metadata.Name), &values); err != nil {
		return row, kube.IgnoreNotFound(err) // Flux reports that itself.
	}
	var wanted, given map[string]any
	encoded, _ := json.Marshal(deployed.Config) // It was decoded from JSON. Decoding both alike makes their numbers comparable.
	if err := errors.Join(json.Unmarshal([]byte(values.Data[flux.ValuesKey]), &wanted), json.Unmarshal(encoded, &given)); err != nil {
		return row, fmt.Errorf("read the values of %s: %w", r.Metadata.Name, err)
	}
	if len(wanted)+len(given) > 0 && !reflect.DeepEqual(wanted, given) {
		row.Sync, row.Reason = OutOfSync, "Flux has not applied its new values yet"
	}
	return row, nil
}

func (r helmRelease) row() Row {
	row := Row{Sync: Unknown, Health: Unknown, Reason: Unreported}
	if len(r.Status.History) > 0 {
		row.Version = r.Status.History[0].ChartVersion
	}
	switch ready, message := r.Status.Ready(); {
	case r.Status.Current(r.Metadata):
		row.Sync, row.Health, row.Reason = Synced, Healthy, ""
	case ready == "False":
		row.Sync, row.Health, row.Reason = OutOfSync, Degraded, message
	case ready == "True": // Its message tells of an earlier success.
		row.Sync, row.Health, row.Reason = OutOfSync, Progressing, "Flux has not finished with it"
	case ready != "":
		row.Sync, row.Health, row.Reason = OutOfSync, Progressing, message
	}
	if r.Spec.Suspend {
		row.Sync = Paused
	}
	return row
}
