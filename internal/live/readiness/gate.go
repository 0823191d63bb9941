package readiness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
	"github.com/keelson-platform/keelson/stacks"
)

const (
	skipFlag   = "--skip-upgrade-check"
	everyCheck = "all"
)

// Skips name the checks that an update leaves out, each as CHECK or CLUSTER/CHECK.
type Skips []string

// Check refuses a name that is no check of the stack's.
func (s Skips) Check(stack *stacks.Stack) error {
	known := []string{everyCheck}
	for _, k := range checks {
		if !k.advice {
			known = append(known, k.name)
		}
	}
	for _, skip := range s {
		key, name, scoped := strings.Cut(skip, "/")
		if !scoped {
			name = skip
		}
		if !slices.Contains(known, name) || scoped && stack.Cluster(key) == nil {
			return fmt.Errorf("%s takes CHECK or CLUSTER/CHECK, with a cluster of %s, and not %q: the checks are %s", skipFlag, stack.Name, skip, strings.Join(known, ", "))
		}
	}
	return nil
}

func (s Skips) has(c *stacks.Cluster, name string) bool {
	return slices.ContainsFunc(s, func(skip string) bool {
		skip = strings.TrimPrefix(strings.TrimPrefix(skip, c.FileKey+"/"), c.Key+"/")
		return skip == name || skip == everyCheck
	})
}

// Gate makes the checks that can block, on the clusters where an update raises the version of the control plane or of a
// node group. It takes them from the update's changes, so req needs no To.
func Gate(ctx context.Context, req Request, changes []engine.Change, skips Skips, say func(string, ...any)) []ledger.Refusal {
	req.To = rising(req.Stack, changes)
	s := newSurvey(ctx, req, awscli.Call)
	for _, c := range s.clusters {
		say("Checking whether %s is ready for Kubernetes %s.", c.FileKey, c.Version)
	}
	if len(s.clusters) > 0 && len(skips) > 0 {
		say("warning: these upgrade checks are skipped: %s", strings.Join(skips, ", "))
	}
	return refusalsOf(s.examine(ctx, func(c *stacks.Cluster, k check) bool { return !k.advice && !skips.has(c, k.name) }), say)
}

// rising includes a cluster that is being imported, whose version only EKS knows.
func rising(stack *stacks.Stack, changes []engine.Change) map[string]eksversion.Version {
	to, replaced := map[string]eksversion.Version{}, []string{}
	for _, change := range changes {
		urn := resource.URN(change.URN)
		key, _, _ := strings.Cut(urns.KeyOfControlPlane(urn.Name()), "/")
		c := stack.Cluster(key)
		if c == nil || urn.Type() != urns.EKSCluster && urn.Type() != urns.NodeGroup || !rollout.PlanOf(stack).Reaches(c.Key) {
			continue
		}
		switch op := apitype.OpType(change.Op); {
		case op == apitype.OpReplace && urn.Type() == urns.EKSCluster:
			replaced = append(replaced, c.Key)
		case op == apitype.OpImport, op == apitype.OpUpdate && raises(change.Step):
			to[c.Key], _ = eksversion.Parse(c.Version)
		}
	}
	for _, key := range replaced {
		delete(to, key)
	}
	return to
}

func raises(step *apitype.StepEventMetadata) bool {
	version := func(properties map[string]any) eksversion.Version {
		parsed, _ := eksversion.Parse(tree.Get[string](properties, "version"))
		return parsed
	}
	// A failed update may have left the new version in either half of the state.
	wanted, was, is := version(step.New.Inputs), version(step.Old.Inputs), version(step.Old.Outputs)
	return was > 0 && wanted > was || is > 0 && wanted > is
}

// refusalsOf also says what does not stop the update.
func refusalsOf(reports []*Report, say func(string, ...any)) (refusals []ledger.Refusal) {
	for _, report := range reports {
		for _, r := range report.Checks {
			lenient := slices.ContainsFunc(checks, func(k check) bool { return k.name == r.Name && k.lenient })
			for _, f := range r.Findings {
				text := fmt.Sprintf("%s: %s: %s", r.Name, f.Object, f.Message)
				if report.Done || f.Status == Warning || f.Status == Unknown && lenient {
					say("warning: upgrade of %s: %s", report.Cluster, text)
					continue
				}
				refusals = append(refusals, ledger.Refusal{
					Reason: fmt.Sprintf("%s is not ready for %s: %s", report.Cluster, report.To, text),
					Fix:    f.Fix, Flag: skipFlag + " " + report.Cluster + "/" + r.Name, Risk: true,
				})
			}
		}
	}
	return refusals
}
