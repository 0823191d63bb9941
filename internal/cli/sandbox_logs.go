package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/sandbox"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
)

func (a *app) sandboxLogsCommand() *cobra.Command {
	var pod string
	cmd := a.onSandboxCluster("logs", "Print the logs of the pods whose names start with POD", func(ctx context.Context, box *sandbox.Sandbox, id cloud.ClusterID) error {
		return a.sandboxLogs(ctx, box, id, pod)
	})
	cmd.Use, cmd.Example, cmd.Args = "logs STACK CLUSTER [NAMESPACE/]POD", "  keelson sandbox logs dev hub external-dns", usageArgs(3)
	cmd.PreRun = func(_ *cobra.Command, args []string) { pod = args[2] }
	return cmd
}

// sandboxLogs names each pod on standard error, so that standard output holds the logs alone.
func (a *app) sandboxLogs(ctx context.Context, box *sandbox.Sandbox, id cloud.ClusterID, wanted string) error {
	pods, err := box.Pods(ctx, id)
	if err != nil {
		return err
	}
	var names, printed []string
	for _, pod := range pods {
		names = append(names, pod.Name)
		name := pod.Name
		if !strings.Contains(wanted, "/") {
			name = path.Base(name)
		}
		// Argo CD's replicas share one process, and so one log.
		if !strings.HasPrefix(name, wanted) || slices.Contains(printed, pod.Log) {
			continue
		}
		printed = append(printed, pod.Log)
		a.say("==> %s <==", pod.Name)
		if err := a.printLog(pod); err != nil {
			return err
		}
	}
	if len(printed) == 0 {
		return fmt.Errorf("no pod whose name starts with %q has had a process; these have: %s", wanted, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return nil
}

func (a *app) printLog(pod sandbox.Pod) error {
	log, err := os.Open(pod.Log)
	if os.IsNotExist(err) {
		a.say("Its process has not started: %s", cmp.Or(pod.Problem, "it is about to"))
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	_, err = io.Copy(a.out, log)
	return err
}
