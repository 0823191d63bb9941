package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/sandbox"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
)

func (a *app) sandboxCommand() *cobra.Command {
	onSandbox := func(use, short string, run func(context.Context, *sandbox.Sandbox) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: usageArgs(0), RunE: func(cmd *cobra.Command, _ []string) error {
			box, err := sandbox.Open(a.dir)
			if err != nil {
				return err
			}
			return run(cmd.Context(), box)
		}}
	}
	return group("sandbox", "Look into the sandbox, or end it",
		a.withJSON(onSandbox("status", "Show what the sandbox runs", a.sandboxStatus)),
		onSandbox("down", "End the sandbox's processes, and delete all that is in it", func(ctx context.Context, box *sandbox.Sandbox) error {
			return box.Down(ctx)
		}),
		a.withJSON(a.withPrincipal(a.withControllers(a.stackCommand("env", `Print the variables for plain pulumi: eval "$(keelson sandbox env STACK)"`, a.sandboxEnv)))),
		a.sandboxLogsCommand(),
		a.onSandboxCluster("kubeconfig", "Print an administrator's kubeconfig that works on its own", a.sandboxKubeconfig),
		a.onSandboxCluster("stop", "Stop a cluster's API server, to rehearse an outage", setServing(false)),
		a.onSandboxCluster("start", "Start a cluster's API server again", setServing(true)),
		a.plainPulumiCommand(), languageHostCommand())
}

func (a *app) sandboxStatus(ctx context.Context, box *sandbox.Sandbox) error {
	status, err := box.Status(ctx)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(status)
	case !status.Running && len(status.Processes) > 0:
		a.print("The sandbox has crashed and left %d processes: run `keelson sandbox down`.", len(status.Processes))
	case !status.Running:
		a.print("The sandbox is not running.")
	default:
		a.print("The sandbox runs %d processes, with its logs under %s.\nAWS        %s", len(status.Processes), status.Dir, status.AWSEndpoint)
		for _, c := range status.Clusters {
			a.print("cluster    %s  %s in %s", c.Endpoint, c.Name, c.Account)
			a.printPods(c.Pods)
		}
		if len(status.StandIns) > 0 {
			a.print("stand-ins  %s", strings.Join(status.StandIns, ", "))
		}
		for _, denial := range status.Denials {
			a.print("denied     %s", denial.Message)
		}
	}
	return nil
}

func (a *app) printPods(pods []sandbox.Pod) {
	for _, pod := range pods {
		switch {
		case pod.Gone:
		case pod.Problem != "":
			a.print("  failing  %s: %s", pod.Name, strings.ReplaceAll(pod.Problem, "\n", "\n           "))
		case pod.Ready:
			a.print("  ready    %s", pod.Name)
		default:
			a.print("  starting %s", pod.Name)
		}
	}
}

type clusterAction func(context.Context, *sandbox.Sandbox, cloud.ClusterID) error

func (a *app) onSandboxCluster(name, short string, run clusterAction) *cobra.Command {
	cmd := &cobra.Command{Use: name + " STACK CLUSTER", Short: short, Example: "  keelson sandbox " + name + " dev shop", Args: usageArgs(2)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stack, err := a.load(args[0])
		if err != nil {
			return err
		}
		c, err := findCluster(stack, args[1])
		if err != nil {
			return err
		}
		box, err := sandbox.Open(a.dir)
		if err != nil {
			return err
		}
		if err := run(cmd.Context(), box, cloud.ClusterID{Account: stack.Spec.Account, Region: stack.Spec.Region, Name: c.Name}); err != nil {
			return fmt.Errorf("cluster %s: %w", c.FileKey, err)
		}
		return nil
	}
	return cmd
}

func (a *app) sandboxKubeconfig(ctx context.Context, box *sandbox.Sandbox, id cloud.ClusterID) error {
	kubeconfig, err := box.Kubeconfig(ctx, id)
	if err == nil {
		_, err = a.out.Write(kubeconfig)
	}
	return err
}

func setServing(on bool) clusterAction {
	return func(ctx context.Context, box *sandbox.Sandbox, id cloud.ClusterID) error {
		return box.SetServing(ctx, id, on)
	}
}
