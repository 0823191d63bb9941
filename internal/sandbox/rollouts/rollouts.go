// Package rollouts stands in for Argo Rollouts' controller. It runs no steps, and makes no pods.
package rollouts

import (
	"context"
	"errors"
	"log/slog"
	"strconv"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

const crd = "rollouts.argoproj.io"

var collection = kube.Resource("argoproj.io/v1alpha1", "rollouts")

type object struct {
	mirror.Meta `json:"metadata"`
	Status      struct {
		// ObservedGeneration is text in a Rollout.
		ObservedGeneration any `json:"observedGeneration"`
	} `json:"status"`
}

// Run marks each generation of every Rollout as healthy, from when their CRD exists until ctx ends. It does
// nothing where the real controller runs.
func Run(ctx context.Context, client *kube.Client, owned kubelet.Owned, log *slog.Logger) {
	changed := mirror.NewSignal()
	definitions := mirror.Start[object](ctx, client, kube.CRDs.Where("metadata.name="+crd), changed)
	var rollouts *mirror.Mirror[object]
	changed.Drive(ctx, log, func(round context.Context) (errs error) {
		if _, defined := definitions.Get("", crd); !defined || owned(crd) {
			return nil
		}
		if rollouts == nil {
			rollouts = mirror.Start[object](ctx, client, collection, changed)
		}
		for _, r := range rollouts.List() {
			generation := strconv.FormatInt(r.Generation, 10)
			if r.Status.ObservedGeneration == generation || r.Annotations[kubelet.HoldAnnotation] == "true" {
				continue
			}
			status := map[string]string{
				"phase": "Healthy", "observedGeneration": generation, "workloadObservedGeneration": r.Annotations["rollout.argoproj.io/workload-generation"],
			}
			if err := client.MergePatch(round, r.In(collection).Sub("status"), map[string]any{"status": status}); !kube.IsNotFound(err) {
				errs = errors.Join(errs, err)
			}
		}
		return errs
	})
}
