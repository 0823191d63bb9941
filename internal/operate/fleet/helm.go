package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/client/helmstate"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// helmRow asks Helm's own record, since after a rollback Pulumi's state holds the inputs that failed.
func (c Cluster) helmRow(ctx context.Context, l *look, r *addon.Resolved) Row {
	row, err := l.releaseRow(ctx, r)
	if err == nil && row.Health == Healthy && r.Addon.Name == catalog.ArgoCD.Name {
		if row.lostKeys, err = hasLostItsKeys(ctx, c.Client); row.lostKeys {
			row.Health, row.Reason = Degraded, reasons(row.Reason, keysLost)
		}
	}
	if err == nil && row.Health == Healthy {
		var reason string
		if reason, err = l.firstUnready(ctx, expected(r.Addon.Namespace, r.Objects)); reason != "" {
			row.Health, row.Reason, row.unawaited = Degraded, reasons(row.Reason, reason), true
		}
	}
	if err != nil {
		row = Row{Sync: Unknown, Health: Unknown, Reason: err.Error()}
	}
	row.Cluster, row.Addon, row.Delivery = c.Key, r.Addon.Name, gitops.ByHelm
	return row
}

func (l *look) releaseRow(ctx context.Context, r *addon.Resolved) (Row, error) {
	if !r.HasChart() {
		return l.compare(ctx, expected(r.Addon.Namespace, r.Objects))
	}
	history, err := helmstate.Read(ctx, l.client, r.Addon.Namespace, r.Addon.InstalledName())
	if err != nil {
		return Row{}, err
	}
	row, record, err := l.deployedRow(ctx, history, r.Objects)
	if err != nil {
		return Row{}, err
	}
	switch {
	case history.Revision != history.Deployed:
		attempt := fmt.Sprintf("revision %d is %s", history.Revision, history.Status)
		if stuck := history.Stuck(); stuck != nil {
			attempt, row.needsRepair = stuck.Error(), false
		}
		row.Sync, row.Reason = OutOfSync, reasons(attempt, l.troubleOfLatest(ctx, history))
	case strings.HasPrefix(record.Info.Description, "Rollback"):
		row.Sync, row.Reason = OutOfSync, reasons("the last upgrade was rolled back", row.Reason)
	case history.Deployed > 0 && strings.TrimPrefix(row.Version, "v") != strings.TrimPrefix(r.Chart.Version, "v"):
		row.Sync, row.Reason = OutOfSync, reasons("the stack file asks for "+r.Chart.Version, row.Reason)
	}
	return row, nil
}

// deployedRow compares the cluster with a release's deployed revision, and with the objects that are declared beside it.
func (l *look) deployedRow(ctx context.Context, history helmstate.Release, declared []addon.Object) (Row, helmstate.Record, error) {
	if history.Deployed == 0 {
		return Row{Sync: OutOfSync, Health: Missing, Reason: "not installed"}, helmstate.Record{}, nil
	}
	record, err := history.Record(ctx, l.client)
	if err != nil {
		return Row{}, record, err
	}
	rendered, err := record.Objects()
	if err != nil {
		return Row{}, record, err
	}
	row, err := l.compare(ctx, expected(history.Namespace, slices.Concat(rendered, declared)))
	row.Version = record.Chart.Metadata.Version
	return row, record, err
}

// troubleOfLatest looks among the pods of a release's latest revision, which may never have been deployed.
func (l *look) troubleOfLatest(ctx context.Context, history helmstate.Release) string {
	if history.Revision == 0 {
		return ""
	}
	record, err := history.Latest(ctx, l.client)
	if err != nil {
		return ""
	}
	rendered, _ := record.Objects() // Those before an unreadable one may still tell.
	return l.trouble(ctx, slices.DeleteFunc(expected(history.Namespace, rendered), func(o object) bool { return !o.isWorkload() }))
}
