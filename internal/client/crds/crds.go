// Package crds puts CustomResourceDefinitions on a cluster.
package crds

import (
	"context"
	"fmt"
	"time"

	"github.com/keelson-platform/keelson/internal/base/poll"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

const (
	// FieldManager owns what Establish applies.
	FieldManager = "keelson"
	timeout      = 5 * time.Minute
)

// Name returns a CRD's name.
func Name(definition map[string]any) string { return tree.Get[string](definition, "metadata", "name") }

// Establish applies CRDs server-side, where no annotation limits their size, and waits until each is served.
func Establish(ctx context.Context, client *kube.Client, definitions []map[string]any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, definition := range definitions {
		if err := client.Apply(ctx, kube.CRDs.Named(Name(definition)), FieldManager, definition); err != nil {
			return fmt.Errorf("apply CRD %s: %w", Name(definition), err)
		}
	}
	for _, definition := range definitions {
		if err := poll.Until(ctx, 200*time.Millisecond, func() (bool, error) { return established(ctx, client, Name(definition)) }); err != nil {
			return fmt.Errorf("wait for CRD %s: %w", Name(definition), err)
		}
	}
	return nil
}

func established(ctx context.Context, client *kube.Client, name string) (bool, error) {
	var live struct {
		Status struct {
			Conditions []struct{ Type, Status, Message string }
		}
	}
	if err := client.Get(ctx, kube.CRDs.Named(name), &live); err != nil {
		return false, err
	}
	done := false
	for _, condition := range live.Status.Conditions {
		if condition.Type == "NamesAccepted" && condition.Status == "False" {
			return false, fmt.Errorf("its names were not accepted: %s", condition.Message)
		}
		done = done || condition.Type == "Established" && condition.Status == "True"
	}
	return done, nil
}
