package kubelet

import (
	"context"
	"log/slog"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

var volumeClaims = kube.Resource("v1", "persistentvolumeclaims")

// exposed is a Service or an Ingress.
type exposed struct {
	mirror.Meta `json:"metadata"`
	Spec        struct {
		Type string `json:"type"`
	} `json:"spec"`
	Status struct {
		LoadBalancer struct {
			Ingress []struct{} `json:"ingress"`
		} `json:"loadBalancer"`
	} `json:"status"`
}

type claim struct {
	mirror.Meta `json:"metadata"`
	Status      struct {
		Phase string `json:"phase"`
	} `json:"status"`
}

// runInfrastructure reports what AWS would provision: load balancers and volumes.
func runInfrastructure(ctx context.Context, client *kube.Client, log *slog.Logger) {
	changed := mirror.NewSignal()
	services := mirror.Start[exposed](ctx, client, kube.Services, changed)
	ingresses := mirror.Start[exposed](ctx, client, kube.Ingresses, changed)
	claims := mirror.Start[claim](ctx, client, volumeClaims, changed)

	changed.Drive(ctx, log, func(ctx context.Context) error {
		var errs []error
		expose := func(collection kube.Ref, e exposed) {
			if len(e.Status.LoadBalancer.Ingress) == 0 {
				address := []fields{{"hostname": e.Name + "." + e.Namespace + ".elb.invalid"}}
				errs = append(errs, setStatus(ctx, client, collection, e.Meta, fields{"loadBalancer": fields{"ingress": address}}))
			}
		}
		for _, service := range services.List() {
			if service.Spec.Type == "LoadBalancer" {
				expose(kube.Services, service)
			}
		}
		for _, ingress := range ingresses.List() {
			expose(kube.Ingresses, ingress)
		}
		for _, c := range claims.List() {
			if c.Status.Phase == "Pending" {
				errs = append(errs, setStatus(ctx, client, volumeClaims, c.Meta, fields{"phase": "Bound"}))
			}
		}
		return failures(errs)
	})
}
