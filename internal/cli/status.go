package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := a.stackCommand("status", "Show every add-on and application on every cluster", func(ctx context.Context, stack *stacks.Stack) error {
		s, state, err := a.readState(ctx, stack)
		if err != nil {
			return err
		}
		f, err := fleetOf(s.Stack, state.Outputs, state.Outputs.Hub.ViewKubeconfig)
		if err != nil {
			return err
		}
		rows := append(f.Status(ctx), f.AppStatus(ctx)...)
		switch err := a.printStatus(stack, state.Outputs, rows); {
		case err != nil:
			return err
		case slices.ContainsFunc(rows, func(r fleet.Row) bool { return r.Health == fleet.Unreachable }):
			return errReported
		case slices.ContainsFunc(rows, func(r fleet.Row) bool { return !r.Fine() }):
			return errDifferences
		}
		return nil
	})
	cmd.Long = cmd.Short + ".\n\nIt exits with 2 if one is not synced and healthy, and with 1 if a cluster is unreachable."
	return a.withJSON(a.withSandbox(cmd))
}

// clientFor returns nil for what has not been deployed.
func clientFor(kubeconfig string) (*kube.Client, error) {
	if kubeconfig == "" {
		return nil, nil
	}
	return kube.FromKubeconfig([]byte(kubeconfig), nil)
}

func fleetOf(stack *stacks.Stack, outputs engine.Outputs, hubKubeconfig string) (f fleet.Fleet, err error) {
	f.Stack, f.Apps = stack.Name, stack.Apps
	if f.Hub, err = clientFor(hubKubeconfig); err != nil {
		return f, err
	}
	for _, c := range stack.Clusters {
		client := f.Hub
		if kubeconfig := outputs.Clusters[c.Key].Kubeconfig; kubeconfig != hubKubeconfig {
			if client, err = clientFor(kubeconfig); err != nil {
				return f, err
			}
		}
		f.Clusters = append(f.Clusters, fleet.Cluster{Key: c.Key, Delivery: string(c.Delivery), Client: client, Helm: c.Helm, GitOps: c.GitOps})
	}
	return f, nil
}

func (a *app) printStatus(stack *stacks.Stack, outputs engine.Outputs, rows []fleet.Row) error {
	addons, apps := []fleet.Row{}, []fleet.Row{}
	for _, r := range rows {
		if r.App == "" {
			addons = append(addons, r)
		} else {
			apps = append(apps, r)
		}
	}
	if a.json {
		type cluster struct {
			Name     string `json:"name"`
			Endpoint string `json:"endpoint"`
		}
		clusters := map[string]cluster{}
		for key, c := range outputs.Clusters {
			clusters[key] = cluster{c.Name, c.Endpoint}
		}
		return a.printJSON(struct {
			Stack    string             `json:"stack"`
			Clusters map[string]cluster `json:"clusters"`
			Addons   []fleet.Row        `json:"addons"`
			Apps     []fleet.Row        `json:"apps"`
		}{stack.Name, clusters, addons, apps})
	}
	a.printRows("ADD-ON\tVERSION", addons)
	if len(apps) > 0 {
		a.print("")
		a.printRows("APPLICATION\tREVISION", apps)
	}
	return nil
}

func (a *app) printRows(headings string, rows []fleet.Row) {
	var cells [][]string
	for _, r := range rows {
		cells = append(cells, []string{r.Cluster, cmp.Or(r.Subject(), "-"), cmp.Or(r.Version, "-"), r.Delivery, r.Sync, r.Health, r.Reason})
	}
	a.printTable("CLUSTER\t"+headings+"\tDELIVERY\tSYNC\tHEALTH\t", cells)
}

func (a *app) printNextSteps(stack *stacks.Stack, outputs engine.Outputs) {
	if dns := stack.Spec.DNS; !a.sandbox && dns != nil && dns.Parent == nil && !dns.Delegated {
		a.print("\nDelegate %s to these name servers, then set keelson:dns.delegated: %s", dns.Zone, strings.Join(outputs.NameServers, " "))
	}
	a.print("\nTo reach the clusters with kubectl:")
	for _, c := range stack.Clusters {
		if a.sandbox {
			a.print("  keelson sandbox kubeconfig %s %s > %s.kubeconfig && kubectl --kubeconfig %[3]s.kubeconfig get pods -A", stack.Name, c.Key, c.Name)
		} else {
			a.print("  aws eks update-kubeconfig --region %s --name %s", stack.Spec.Region, c.Name)
		}
	}
}
