package stacks

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
)

// declareTeardown gives each cluster a marker that depends on all that runs there, so that Pulumi deletes it first.
// Its hook then clears the cluster, whether that leaves the stack file or the stack is destroyed. Plain pulumi destroy
// refuses a state with such a hook, unless it may run the program.
func (d *deployment) declareTeardown() error {
	hook, err := d.ctx.RegisterResourceHook(teardown.Hook, d.clearCluster, &pulumi.ResourceHookOptions{OnDryRun: true})
	if err != nil {
		return err
	}
	zone := pulumi.String("").ToStringOutput()
	if d.Spec.DNS != nil {
		zone = d.late[lateZone]
	}
	var markers []pulumi.Resource
	// The hub's marker comes last and so goes first: its refusal of a shared hub precedes any other cluster's clearing.
	for _, hub := range []bool{false, true} {
		for _, c := range d.Clusters {
			if c.Hub != hub {
				continue
			}
			declared := d.targets[c.Key].Cluster
			after := slices.Concat(d.delivered[c.Key], declared.Ready)
			if hub {
				after = append(after, markers...)
			}
			var marker struct{ pulumi.ResourceState }
			if err := d.ctx.RegisterComponentResourceV2(teardown.Marker, teardown.MarkerName(c.Key), pulumi.Map{
				"key": pulumi.String(c.Key), "name": pulumi.String(c.Name), "region": pulumi.String(d.Spec.Region), "zone": zone,
				"kubeconfig": declared.Kubeconfig, "hubKubeconfig": d.hub.Kubeconfig,
				"hub": pulumi.Bool(hub), "created": pulumi.Bool(c.Existing == ""), "protect": pulumi.Bool(d.Spec.Protect),
			}, &marker, pulumi.DependsOn(after), pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeDelete: []*pulumi.ResourceHook{hook}})); err != nil {
				return err
			}
			markers = append(markers, &marker)
		}
	}
	return nil
}

// clearCluster goes by the marker's inputs, since the stack file may no longer have the cluster.
func (d *deployment) clearCluster(args *pulumi.ResourceHookArgs) error {
	// An inline program's context has ended by the time that Pulumi deletes, and so has its connection to the engine.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	say := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); d.ctx.Log.Info(line, nil) != nil {
			_, _ = fmt.Fprintln(os.Stderr, line)
		}
	}
	inputs := args.OldInputs.Mappable()
	text, flag := func(key string) string { return tree.Get[string](inputs, key) }, func(key string) bool { return tree.Get[bool](inputs, key) }
	c := teardown.Cluster{
		Stack: d.Name, Key: text("key"), Name: text("name"), Kubeconfig: text("kubeconfig"), HubKubeconfig: text("hubKubeconfig"),
		Zone: teardown.Zone{ID: text("zone"), Region: text("region")},
	}
	if flag("hub") {
		if err := teardown.RefuseSharedHub(ctx, c.Kubeconfig, d.Name); err != nil {
			return err
		}
	}
	switch {
	case !flag("created"):
		return nil
	case flag("protect"): // Pulumi would notice only when it comes to the cluster itself
		return fmt.Errorf("cluster %s is protected: to delete it, first set keelson:protect to false and run up with the cluster still listed", c.Key)
	}
	lines, err := c.Survey(ctx)
	if len(lines) > 0 {
		say("%s", strings.Join(lines, "\n"))
	}
	if err != nil || d.ctx.DryRun() {
		return err
	}
	timeout, err := envvar.Wait()
	if err != nil {
		return err
	}
	return c.Clear(ctx, timeout, say)
}
