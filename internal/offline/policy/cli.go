package policy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// CLI is the path of Kyverno's command.
type CLI string

// Find looks on PATH, for the name that kubectl's plugins have too.
func Find() (CLI, error) {
	for _, name := range []string{"kyverno", "kubectl-kyverno"} {
		if path, err := exec.LookPath(name); err == nil {
			return CLI(path), nil
		}
	}
	return "", errors.New("--manifests needs Kyverno's CLI, 1.17 or later, and kyverno is not on PATH: " +
		"install it with `brew install kyverno` or `micromamba install -c conda-forge kyverno-cli`, " +
		"or from https://github.com/kyverno/kyverno/releases")
}

var (
	applying = regexp.MustCompile(`Applying (\d+) policy rule\(s\) to \d+ resource\(s\)(?: with (\d+) exception)?`)
	colour   = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// loggedError finds the reason for which the CLI dropped a policy.
	loggedError = regexp.MustCompile(`error=("(?:[^"\\]|\\.)*")`)
)

// load proves that the CLI reads and compiles every policy. It counts them only when it writes no report.
func (c CLI) load(ctx context.Context, set policySet) error {
	probe := object{"apiVersion": "v1", "kind": "PodTemplate", "metadata": object{"name": "probe", "namespace": "kube-system"}}
	out, err := c.run(ctx, batch{policySet: set, subjects: []object{probe}}, nil, "-v", "3")
	if err != nil {
		return err
	}
	counts := applying.FindStringSubmatch(out.stdout)
	if counts == nil || strings.Contains(out.stderr, "Error: ") {
		return out.failure("could not load the policies")
	}
	policies, _ := strconv.Atoi(counts[1])
	exceptions, _ := strconv.Atoi(counts[2]) // none are not mentioned
	if policies != len(set.policies) || exceptions != len(set.exceptions) {
		return out.failure(fmt.Sprintf("read only %d of %d policies and exceptions; one is invalid, or too new for it",
			policies+exceptions, len(set.policies)+len(set.exceptions)))
	}
	return nil
}

// verdict is one result of a policy report.
type verdict struct {
	Policy, Result, Message string
	Resources               []struct{ UID string }
}

func (v verdict) uid() string {
	if len(v.Resources) == 0 {
		return ""
	}
	return v.Resources[0].UID
}

// witness names a policy that passes every object, and so shows which ones the CLI evaluated.
const witness = "keelson-witness"

func (c CLI) apply(ctx context.Context, b batch, namespaces []object) ([]verdict, error) {
	b.policies = append(slices.Clip(b.policies), object{
		"apiVersion": "policies.kyverno.io/v1", "kind": "ValidatingPolicy", "metadata": object{"name": witness},
		"spec": object{"matchConstraints": object{"resourceRules": []object{everything()}}, "validations": []object{{"expression": "true"}}},
	})
	out, err := c.run(ctx, b, namespaces, "--policy-report", "--output-format", "json")
	if err != nil {
		return nil, err
	}
	var verdicts []verdict
	seen := map[string]bool{}
	for line := range strings.Lines(out.stdout) {
		var report struct{ Results []verdict }
		if json.Unmarshal([]byte(line), &report) != nil {
			continue // the witness is in the same report as the others, so none can be lost unnoticed
		}
		for _, v := range report.Results {
			if v.Policy == witness {
				seen[v.uid()] = true
			} else {
				verdicts = append(verdicts, v)
			}
		}
	}
	if slices.ContainsFunc(b.subjects, func(s object) bool { return !seen[uidOf(s)] }) {
		return nil, out.failure(fmt.Sprintf("evaluated only %d of %d objects", len(seen), len(b.subjects)))
	}
	return verdicts, nil
}

type output struct{ stdout, stderr string }

func (o output) failure(what string) error {
	var reasons []string
	if _, fatal, found := strings.Cut(o.stderr, "Error: "); found {
		reasons = append(reasons, strings.TrimSpace(fatal))
	}
	for _, match := range loggedError.FindAllStringSubmatch(o.stderr, -1) {
		if reason, err := strconv.Unquote(match[1]); err == nil {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		reasons = append(reasons, fmt.Sprintf("%.2000s", strings.TrimSpace(o.stdout+o.stderr)))
	}
	return errors.New(strings.TrimSpace("the Kyverno CLI " + what + "\n" + strings.Join(reasons, "\n")))
}

// run runs kyverno apply. Its exit code says nothing that its output does not.
func (c CLI) run(ctx context.Context, b batch, namespaces []object, flags ...string) (output, error) {
	dir, err := os.MkdirTemp("", "keelson-check-")
	if err != nil {
		return output{}, err
	}
	defer os.RemoveAll(dir)
	var errs []error
	write := func(name string, objects ...object) string {
		var content []byte
		for _, o := range objects {
			encoded, err := json.Marshal(o)
			content, errs = fmt.Appendf(content, "---\n%s\n", encoded), append(errs, err)
		}
		path := filepath.Join(dir, name+".yaml")
		errs = append(errs, os.WriteFile(path, content, 0o600))
		return path
	}
	args := []string{"apply"}
	for _, p := range b.policies { // a file each, so that the CLI's errors name the policy
		args = append(args, write("policy-"+nameOf(p), p))
	}
	if len(b.exceptions) > 0 {
		args = append(args, "--exception", write("exceptions", b.exceptions...))
	}
	args = append(args, "--resource", write("objects", b.subjects...), "--values-file", write("values", object{
		"apiVersion": "cli.kyverno.io/v1alpha1", "kind": "Values", "metadata": object{"name": "values"},
		"namespaces": namespaces, "subresources": b.disguises,
	}))
	if err := errors.Join(errs...); err != nil {
		return output{}, err
	}

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, string(c), append(args, flags...)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, append(os.Environ(), "KUBECONFIG="+os.DevNull)
	var exited *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exited) || !exited.Exited()) {
		return output{}, fmt.Errorf("running %s: %w", c, err)
	}
	return output{stdout.String(), strings.ReplaceAll(colour.ReplaceAllString(stderr.String(), ""), dir+string(filepath.Separator), "")}, nil
}
