// Package plan runs a stack's program under Pulumi's mocks, and reports what it declares.
package plan

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/declare/dryrun"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// Plan is what a stack declares. A value that only AWS can give stands in parentheses, and a secret as [secret].
type Plan struct {
	// Resources are sorted by URN.
	Resources []Resource         `json:"resources"`
	Clusters  map[string]Cluster `json:"clusters"`
	// Rollout is nil for a stack without rings.
	Rollout *Rollout `json:"rollout,omitempty"`

	lateTransform bool
}

// Resource is one resource or component.
type Resource = dryrun.Resource

// Cluster is the order in which a cluster's add-ons are installed.
type Cluster struct {
	Waves [][]string `json:"waves"`
	// Ring is the number of the ring in which it gets them.
	Ring int `json:"ring,omitempty"`
}

// Rollout is the order in which a change reaches the clusters. It has them under their keys in the stack file.
type Rollout struct {
	Rings []rollout.Ring `json:"rings"`
	Soak  string         `json:"soak"`
}

// Of plans a stack. It needs no credentials, network or Pulumi CLI.
func Of(stack *stacks.Stack) (*Plan, error) {
	p, err := run(dryrun.SettingOf(stack), stack.Declare)
	if err != nil {
		return nil, err
	}
	rings := rollout.PlanOf(stack)
	if len(rings.Rings) > 0 {
		p.Rollout = &Rollout{Rings: rings.Shown(stackfile.RenamesOf(stack).FileKeys).Rings, Soak: rings.Soak.String()}
	}
	for _, c := range stack.Clusters {
		waves := [][]string{}
		for _, wave := range c.Waves() {
			var steps []string
			for _, step := range wave {
				steps = append(steps, step.String())
			}
			waves = append(waves, steps)
		}
		p.Clusters[c.Key] = Cluster{Waves: waves, Ring: rings.RingOf(c.Key)}
	}
	return p, nil
}

// OfProgram plans any Pulumi program, with default providers and its configuration by NAMESPACE:KEY.
func OfProgram(program pulumi.RunFunc, stack string, account names.Account, config map[string]string) (*Plan, error) {
	return run(dryrun.Setting{Stack: stack, Account: account, DefaultProviders: true, Config: config}, program)
}

// Check returns what keeps the extensions of a stack from being planned, if nothing else is wrong with it.
func Check(stack *stacks.Stack) []stacks.Problem {
	if stack.Err() != nil || len(stack.Extensions()) == 0 {
		return nil
	}
	problem := stackfile.KeyAt(stack, "extensions").Place()
	switch p, err := Of(stack); {
	case err != nil:
		problem.Message, problem.Fix = err.Error(), "correct the extension's settings or its Go code"
	case p.lateTransform:
		problem.Message = "an extension calls RegisterResourceTransform, which reaches other resources in each run, and none in a plan"
		problem.Fix, problem.Warning = "add the transform to the program's Transforms", true
	default:
		return nil
	}
	return []stacks.Problem{problem}
}

func run(setting dryrun.Setting, program pulumi.RunFunc) (*Plan, error) {
	result, err := setting.Run(program)
	if err != nil {
		return nil, err
	}
	return &Plan{Resources: result.Resources, Clusters: map[string]Cluster{}, lateTransform: result.LateTransform}, nil
}
