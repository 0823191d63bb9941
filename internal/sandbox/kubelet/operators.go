package kubelet

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// verdict is the condition that a kind's controller reports when all is well.
type verdict struct {
	condition, reason string
	// perParent reports it for each Gateway that a route names.
	perParent bool
}

var (
	ready    = verdict{condition: "Ready", reason: "Succeeded"}
	attached = verdict{condition: "Accepted", reason: "Accepted", perParent: true}
)

// verdicts covers, by CRD, the add-ons' kinds that Argo CD holds for progressing until their controller speaks.
// Flux's kinds are absent on purpose: a ready HelmRelease would claim that a chart is installed.
var verdicts = map[string]verdict{
	"certificates.cert-manager.io":               ready,
	"clusterissuers.cert-manager.io":             ready,
	"issuers.cert-manager.io":                    ready,
	"clusterexternalsecrets.external-secrets.io": ready,
	"clustersecretstores.external-secrets.io":    ready,
	"externalsecrets.external-secrets.io":        ready,
	"pushsecrets.external-secrets.io":            ready,
	"secretstores.external-secrets.io":           ready,
	"ec2nodeclasses.karpenter.k8s.aws":           ready,
	"nodepools.karpenter.sh":                     ready,
	"clusterpolicies.kyverno.io":                 ready,
	"policies.kyverno.io":                        ready,
	"scaledjobs.keda.sh":                         ready,
	"scaledobjects.keda.sh":                      ready,
	"grpcroutes.gateway.networking.k8s.io":       attached,
	"httproutes.gateway.networking.k8s.io":       attached,
	"gateways.gateway.networking.k8s.io":         {condition: "Programmed", reason: "Programmed"},
	"prometheuses.monitoring.coreos.com":         {condition: "Available", reason: "Succeeded"},
}

type definition struct {
	mirror.Meta `json:"metadata"`
	Spec        struct {
		Group string `json:"group"`
		Names struct {
			Plural string `json:"plural"`
		} `json:"names"`
		Versions []struct {
			Name         string `json:"name"`
			Storage      bool   `json:"storage"`
			Subresources struct {
				Status *struct{} `json:"status"`
			} `json:"subresources"`
		} `json:"versions"`
	} `json:"spec"`
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

type resource struct{ apiVersion, plural string }

func (r resource) collection() kube.Ref { return kube.Resource(r.apiVersion, r.plural) }

// subject is an object that gets a verdict.
type subject struct {
	mirror.Meta `json:"metadata"`
	Spec        struct {
		ParentRefs []fields `json:"parentRefs"`
	} `json:"spec"`
}

// operator gives every object of one resource its verdict.
type operator struct {
	verdict verdict
	objects *mirror.Mirror[subject]
	stop    context.CancelFunc
	// judged holds, by UID, the generation that has its verdict.
	judged map[string]int64
}

func runOperators(ctx context.Context, client *kube.Client, owned Owned, log *slog.Logger) {
	changed := mirror.NewSignal()
	definitions := mirror.Start[definition](ctx, client, kube.CRDs, changed)
	namespaces := mirror.Start[object](ctx, client, kube.Namespaces, changed)
	operators := map[resource]*operator{}

	changed.Drive(ctx, log, func(ctx context.Context) error {
		wanted := operated(definitions.List(), owned)
		for r, o := range operators {
			if _, ok := wanted[r]; !ok {
				o.stop()
				delete(operators, r)
			}
		}
		var errs []error
		for r, v := range wanted {
			if operators[r] == nil {
				ctx, stop := context.WithCancel(ctx)
				operators[r] = &operator{v, mirror.Start[subject](ctx, client, r.collection(), changed), stop, map[string]int64{}}
			}
			errs = append(errs, operators[r].judge(ctx, client, r, namespaces)...)
		}
		return failures(errs)
	})
}

func operated(definitions []definition, owned Owned) map[resource]verdict {
	wanted := map[resource]verdict{
		{"autoscaling/v2", "horizontalpodautoscalers"}: {condition: "AbleToScale", reason: "SucceededGetScale"},
	}
	for _, d := range definitions {
		v, known := verdicts[d.Name]
		if !known || owned(d.Spec.Group) || !slices.Contains(d.Status.Conditions, condition{"Established", "True"}) {
			continue
		}
		for _, version := range d.Spec.Versions {
			if version.Storage && version.Subresources.Status != nil {
				wanted[resource{d.Spec.Group + "/" + version.Name, d.Spec.Names.Plural}] = v
			}
		}
	}
	return wanted
}

func (o *operator) judge(ctx context.Context, client *kube.Client, r resource, namespaces *mirror.Mirror[object]) (errs []error) {
	for _, obj := range o.objects.List() {
		if generation, ok := o.judged[obj.UID]; ok && generation == obj.Generation || held(obj.Meta, namespaces) {
			continue
		}
		if err := setStatus(ctx, client, r.collection(), obj.Meta, o.verdict.on(obj)); err != nil {
			errs = append(errs, err)
		} else {
			o.judged[obj.UID] = obj.Generation
		}
	}
	return errs
}

// on returns the status that says the verdict.
func (v verdict) on(obj subject) fields {
	conditions := []fields{{
		"type": v.condition, "status": "True", "reason": v.reason,
		"message":            "Ready", // The health check of Kyverno's policies wants this very word.
		"observedGeneration": obj.Generation, "lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
	}}
	if !v.perParent {
		return fields{"conditions": conditions}
	}
	parents := []fields{}
	for _, parent := range obj.Spec.ParentRefs {
		parents = append(parents, fields{"parentRef": parent, "controllerName": "sandbox.keelson.dev/gateway", "conditions": conditions})
	}
	return fields{"parents": parents}
}
