package gitops

// Delivery is what puts add-ons on a cluster. Stack files, the label DeliveryLabel and reports all spell it this way.
type Delivery string

// The deliveries.
const (
	ByHelm   Delivery = "helm"
	ByArgoCD Delivery = "argocd"
	ByFlux   Delivery = "flux"
)
