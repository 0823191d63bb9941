package kubelet

import (
	"context"
	"log/slog"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// The load balancer controller's names for itself: in an IngressClass, and as a Service's class.
const (
	ALB = "ingress.k8s.aws/alb"
	NLB = "service.k8s.aws/nlb"
)

var (
	volumeClaims   = kube.Resource("v1", "persistentvolumeclaims")
	ingressClasses = kube.Resource("networking.k8s.io/v1", "ingressclasses")
)

// exposed is a Service or an Ingress.
type exposed struct {
	mirror.Meta `json:"metadata"`
	Spec        struct {
		Type              string `json:"type"`
		LoadBalancerClass string `json:"loadBalancerClass"`
		IngressClassName  string `json:"ingressClassName"`
	} `json:"spec"`
	Status struct {
		LoadBalancer struct {
			Ingress []struct{} `json:"ingress"`
		} `json:"loadBalancer"`
	} `json:"status"`
}

// wantsNLB reports whether a Service is the load balancer controller's, by its class or by the older annotation.
func (e exposed) wantsNLB() bool {
	kind := e.Annotations["service.beta.kubernetes.io/aws-load-balancer-type"]
	return e.Spec.LoadBalancerClass == NLB || kind == "external" || kind == "nlb-ip"
}

type ingressClass struct {
	mirror.Meta `json:"metadata"`
	Spec        struct {
		Controller string `json:"controller"`
	} `json:"spec"`
}

type claim struct {
	mirror.Meta `json:"metadata"`
	Status      struct {
		Phase string `json:"phase"`
	} `json:"status"`
}

// runInfrastructure reports what AWS would provision: load balancers and volumes.
func runInfrastructure(ctx context.Context, client *kube.Client, owned Owned, log *slog.Logger) {
	changed := mirror.NewSignal()
	services := mirror.Start[exposed](ctx, client, kube.Services, changed)
	ingresses := mirror.Start[exposed](ctx, client, kube.Ingresses, changed)
	classes := mirror.Start[ingressClass](ctx, client, ingressClasses, changed)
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
			if service.Spec.Type == "LoadBalancer" && (!owned(NLB) || !service.wantsNLB()) {
				expose(kube.Services, service)
			}
		}
		for _, ingress := range ingresses.List() {
			// A class that does not exist yet may turn out to be the real controller's.
			if class, exists := classes.Get("", ingress.Spec.IngressClassName); !owned(ALB) || exists && class.Spec.Controller != ALB {
				expose(kube.Ingresses, ingress)
			}
		}
		for _, c := range claims.List() {
			if c.Status.Phase == "Pending" {
				errs = append(errs, setStatus(ctx, client, volumeClaims, c.Meta, fields{"phase": "Bound"}))
			}
		}
		return failures(errs)
	})
}
