package hooks

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
)

// RingWait is one of the ways to wait for a ring, such as fleet.Fleet.Soak.
type RingWait func(fleet.Fleet, context.Context, fleet.Soak) error

// Gate is the body of a ring's gate. An interrupt ends it, since Pulumi would otherwise wait for it to run its course.
func Gate(program *pulumi.Context, wait RingWait, clusters []Cluster, f fleet.Fleet, soak fleet.Soak) error {
	ctx, stop := signal.NotifyContext(program.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := connect(ctx, &f, clusters); err != nil {
		return err
	}
	soak.Say = func(line string) { _ = program.Log.Info(line, nil) } // Progress that is lost is no reason to stop.
	return wait(f, ctx, soak)
}

// connect adds clusters and their hub to a fleet.
func connect(ctx context.Context, f *fleet.Fleet, clusters []Cluster) (err error) {
	if f.Hub, err = pending.Connect(ctx, clusters[0].HubKubeconfig); err != nil {
		return fmt.Errorf("reach the hub: %w", err)
	}
	for _, c := range clusters {
		client, err := pending.Connect(ctx, c.Kubeconfig)
		if err != nil {
			return fmt.Errorf("reach cluster %s: %w", c.Key, err)
		}
		f.Clusters = append(f.Clusters, fleet.Cluster{Key: c.Key, Delivery: c.Delivery, Client: client, Helm: c.Helm, GitOps: c.GitOps, Set: c.Set})
	}
	return nil
}

// MoveParents returns the hooks around the write of an ApplicationSet of add-ons, by which a cluster's parent Application
// passes from one ring's set to another's. The name is the set's on the hub.
func MoveParents(ctx *pulumi.Context, set string, parents fleet.Parents, hubKubeconfig pulumi.StringOutput) (*pulumi.ResourceHookBinding, error) {
	hook := func(task string, run func(fleet.Parents, context.Context, string) error) ([]*pulumi.ResourceHook, error) {
		registered, err := ctx.RegisterResourceHook(urns.HookName(set, task), func(*pulumi.ResourceHookArgs) (err error) {
			if parents.Hub, err = pending.Connect(ctx.Context(), hubKubeconfig); err != nil {
				return err
			}
			return run(parents, ctx.Context(), set)
		}, nil)
		return []*pulumi.ResourceHook{registered}, err
	}
	release, err := hook("let go of parents", fleet.Parents.Release)
	if err != nil {
		return nil, err
	}
	claim, err := hook("take parents over", fleet.Parents.Claim)
	return &pulumi.ResourceHookBinding{BeforeUpdate: release, AfterCreate: claim, AfterUpdate: claim}, err
}
