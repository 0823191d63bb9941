package engine

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Resource is a resource of the state, with its secrets in plain text.
type Resource struct {
	apitype.ResourceV3
	// HasSecret says that one of its inputs is a secret.
	HasSecret bool
}

// Reveal returns the resources that the stack manages, and their providers. It keeps their secrets off the disk.
func (s *Stack) Reveal(ctx context.Context) ([]Resource, error) {
	deployment, err := s.export(ctx, "--show-secrets")
	var all []Resource
	for _, r := range deployment.Resources {
		if r.Custom && !r.External && !r.Delete {
			revealed := Resource{ResourceV3: r}
			reveal(r.Inputs, &revealed.HasSecret)
			reveal(r.Outputs, new(bool))
			all = append(all, revealed)
		}
	}
	return all, err
}

// InFlight returns the state's resources and its pending operations, with the secrets of their inputs in plain text.
func (s *Stack) InFlight(ctx context.Context) ([]apitype.ResourceV3, []apitype.OperationV2, error) {
	deployment, err := s.export(ctx, "--show-secrets")
	for _, r := range deployment.Resources {
		reveal(r.Inputs, new(bool))
	}
	for _, o := range deployment.PendingOperations {
		reveal(o.Resource.Inputs, new(bool))
	}
	return deployment.Resources, deployment.PendingOperations, err
}

func (s *Stack) export(ctx context.Context, flags ...string) (apitype.DeploymentV3, error) {
	var exported struct{ Deployment apitype.DeploymentV3 }
	text, err := s.cli.output(ctx, s.dir, append([]string{"stack", "export", "--stack", s.name}, flags...)...)
	if err == nil {
		err = json.Unmarshal([]byte(text), &exported)
	}
	return exported.Deployment, err
}

// reveal replaces each secret below a node by its value, in place.
func reveal(node any, found *bool) any {
	switch node := node.(type) {
	case map[string]any:
		if node[resource.SigKey] == resource.SecretSig {
			*found = true
			var value any
			encoded, _ := node["plaintext"].(string)
			_ = json.Unmarshal([]byte(encoded), &value) // Pulumi has just encoded it
			return reveal(value, found)
		}
		for key, value := range node {
			node[key] = reveal(value, found)
		}
	case []any:
		for i, value := range node {
			node[i] = reveal(value, found)
		}
	}
	return node
}

// ProviderOf returns the URN of a resource's provider, which the state writes as URN::ID.
func ProviderOf(r apitype.ResourceV3) resource.URN {
	return resource.URN(r.Provider[:max(0, strings.LastIndex(r.Provider, "::"))])
}
