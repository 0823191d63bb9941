package cli

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/live/doctor"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/live/plugins"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := a.stackCommand("doctor", "Check tools, plugins, credentials, backend, reachability and quotas", func(ctx context.Context, stack *stacks.Stack) error {
		checks, err := a.examine(ctx, stack)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		fine := !slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Failed || c.Status == doctor.Unknown })
		if a.json {
			err = a.printJSON(struct {
				Stack  string         `json:"stack"`
				OK     bool           `json:"ok"`
				Checks []doctor.Check `json:"checks"`
			}{stack.Name, fine, checks})
		} else {
			a.printChecks(checks)
		}
		if err == nil && !fine {
			return errReported
		}
		return err
	})
	cmd.Long = cmd.Short + ".\n\nIt changes nothing. It exits with 1 if a check fails or cannot be made."
	cmd.Example = "  keelson doctor prod\n  keelson doctor prod --json"
	return a.withJSON(a.withSandbox(cmd))
}

func (a *app) printChecks(checks []doctor.Check) {
	width := 0
	for _, c := range checks {
		width = max(width, len(c.Name))
	}
	for _, c := range checks {
		a.print("%-7s  %-*s  %s", c.Status, width, c.Name, oneLine(c.Detail))
		if c.Fix != "" {
			a.print("%*s  fix: %s", width+9, "", oneLine(c.Fix))
		}
	}
}

// examine fails only on flags that do not fit, or if the sandbox does not run.
func (a *app) examine(ctx context.Context, stack *stacks.Stack) ([]doctor.Check, error) {
	b, signInErr := a.reachBackend(ctx, stack, false)
	if signInErr != nil && (a.sandbox || a.principal != "") {
		return nil, signInErr
	}
	repo := stack.Spec.GitOps.Repo
	if a.sandbox {
		r, err := a.openRehearsal(stack)
		if err != nil {
			return nil, err
		}
		status, err := r.Sandbox.Status(ctx)
		if err != nil {
			return nil, err
		}
		repo = status.GitURL
	}
	checks := append(toolChecks(ctx), pluginChecks(ctx, b.workDir)...)
	checks = append(checks, doctor.Judge("credentials and account", b.caller, signInErr, "sign in to account "+stack.Spec.Account+" as one of keelson:access.admins"))
	repository := doctor.Repository(stack, a.dir, repo)
	if signInErr != nil {
		for _, name := range []string{"backend", "clusters and hub", "quotas"} {
			checks = append(checks, doctor.Check{Name: name, Status: doctor.Unknown, Detail: "not checked without credentials for the account", Fix: "sign in"})
		}
		return append(checks, repository(ctx)), nil
	}

	inBackend, state, known := backendChecks(ctx, stack, b)
	checks = slices.Concat(checks, inBackend, doctor.Run(ctx, append(doctor.Reachability(stack, state), repository)))
	quotas, err := doctor.Quotas(stack, state)
	if err == nil && !known {
		err = errors.New("without the checkpoint there is no telling what the stack still needs")
	}
	if err != nil {
		return append(checks, doctor.Check{Name: "quotas", Status: doctor.Unknown, Detail: err.Error(), Fix: "mend that first"}), nil
	}
	for _, check := range doctor.Run(ctx, quotas) {
		if a.sandbox && check.Status == doctor.Unknown {
			check = doctor.Skip(check.Name, "the sandbox does not emulate it")
		}
		checks = append(checks, check)
	}
	return checks, nil
}

func toolChecks(ctx context.Context) []doctor.Check {
	version, err := engine.Version(ctx)
	checks := []doctor.Check{doctor.Judge("pulumi", version, err, "install Pulumi's latest release")}
	for _, program := range append(slices.Clone(deployTools), "git") {
		args := []string{"--version"}
		if program == "kubectl" {
			args = []string{"version", "--client"}
		}
		out, err := exec.CommandContext(ctx, program, args...).Output()
		line, _, _ := strings.Cut(string(out), "\n")
		checks = append(checks, doctor.Judge(program, line, err, "install "+program+", and put it on PATH"))
	}
	return checks
}

func pluginChecks(ctx context.Context, dir string) []doctor.Check {
	found, err := plugins.Find(dir)
	if err != nil {
		return []doctor.Check{{Name: "plugins", Status: doctor.Unknown, Detail: err.Error(), Fix: "correct Pulumi.yaml"}}
	}
	var probes []doctor.Probe
	for _, p := range found {
		probes = append(probes, func(ctx context.Context) doctor.Check {
			name, err := "plugin "+p.Name, p.Verify(ctx)
			if err == nil && p.Path == "" {
				return doctor.Check{Name: name, Status: doctor.Warning, Detail: p.Pinned + " is not installed, so Pulumi will download it", Fix: p.Fix}
			}
			return doctor.Judge(name, p.Pinned, err, p.Fix)
		})
	}
	return doctor.Run(ctx, probes)
}
