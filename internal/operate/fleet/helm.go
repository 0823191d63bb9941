package fleet

import (
	"context"
	"fmt"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/helmstate"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// helmRow asks Helm's own record, since after a rollback Pulumi's state holds the inputs that failed.
func (c Cluster) helmRow(ctx context.Context, r *addon.Resolved) Row {
	row := Row{Cluster: c.Key, Addon: r.Addon.Name, Delivery: gitops.ByHelm, Sync: Unknown, Health: Unknown}
	if err := c.readRelease(ctx, r, &row); err != nil {
		row.Reason = err.Error()
	}
	return row
}

func (c Cluster) readRelease(ctx context.Context, r *addon.Resolved, row *Row) error {
	history, err := helmstate.Read(ctx, c.Client, r.Addon.Namespace, r.Addon.Name)
	if err != nil {
		return err
	}
	row.Sync = OutOfSync
	if history.Deployed == 0 {
		row.Health, row.Reason = Missing, "not installed"
		return history.Stuck()
	}
	record, err := history.Record(ctx, c.Client)
	if err != nil {
		return err
	}
	row.Version = record.Chart.Metadata.Version
	if row.Health, row.Reason, err = c.workloadHealth(ctx, r); err != nil {
		return err
	}
	switch {
	case history.Revision != history.Deployed:
		row.Reason = fmt.Sprintf("revision %d is %s", history.Revision, history.Status)
	case strings.HasPrefix(record.Info.Description, "Rollback"):
		row.Reason = "the last upgrade was rolled back"
	case strings.TrimPrefix(row.Version, "v") != strings.TrimPrefix(r.Chart.Version, "v"):
		row.Reason = "the stack file asks for " + r.Chart.Version
	default:
		row.Sync = Synced
	}
	return history.Stuck()
}

type workload struct {
	Metadata kube.Meta
	Spec     struct{ Replicas int }
	Status   struct{ ReadyReplicas, DesiredNumberScheduled, NumberReady int }
}

func (c Cluster) workloadHealth(ctx context.Context, r *addon.Resolved) (health, reason string, err error) {
	for _, kind := range []string{"deployments", "statefulsets", "daemonsets"} {
		workloads, err := kube.List[workload](ctx, c.Client, kube.Resource("apps/v1", kind).In(r.Addon.Namespace))
		if err != nil {
			return Unknown, "", err
		}
		for _, w := range workloads {
			ready, wanted := w.Status.ReadyReplicas+w.Status.NumberReady, w.Spec.Replicas+w.Status.DesiredNumberScheduled
			if w.Metadata.Annotations["meta.helm.sh/release-name"] == r.Addon.Name && ready < wanted {
				return Degraded, fmt.Sprintf("%s has %d of %d pods ready", w.Metadata.Name, ready, wanted), nil
			}
		}
	}
	return Healthy, "", nil
}
