package rings

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Turn is the place of some resources in a rollout. With the zero value, they wait for nothing.
type Turn struct {
	stage *stage
	// wait is nil for resources that need not wait for their ring.
	wait func() error
}

// Turn returns the place of resources that serve these clusters in a ring. A preview changes nothing, so it never waits.
func (r *Rollout) Turn(ring int, keys ...string) Turn {
	if r == nil {
		return Turn{}
	}
	s := r.stages[slices.IndexFunc(r.stages, func(s *stage) bool { return s.Number == ring })]
	if r.ctx.DryRun() || !slices.ContainsFunc(keys, r.Runs) {
		return Turn{stage: s}
	}
	return Turn{stage: s, wait: func() error {
		<-s.opened
		return s.err
	}}
}

// Waits reports whether the turn's resources are held back. The program must not block on their outputs before Start.
func (t Turn) Waits() bool { return t.wait != nil }

// Then returns a turn that also waits for a function, which runs once the ring has started. A nil one is left out.
func (t Turn) Then(first func() error) Turn {
	if t.wait == nil || first == nil {
		return t
	}
	return Turn{stage: t.stage, wait: func() error {
		if err := t.wait(); err != nil {
			return err
		}
		return first()
	}}
}

// Hold is the option that makes a resource, and so its children, wait for the turn.
func (t Turn) Hold() pulumi.ResourceOption {
	if t.wait == nil {
		return pulumi.Composite()
	}
	nothing := pulumi.String("").ToStringOutput().ApplyT(func(string) ([]pulumi.Resource, error) { return nil, t.wait() })
	return pulumi.DependsOnInputs(nothing.(pulumi.ResourceArrayOutput))
}

// delayed is a resource whose URN resolves later than its own.
type delayed struct {
	pulumi.CustomResource
	urn pulumi.URNOutput
}

func (d *delayed) URN() pulumi.URNOutput { return d.urn }

// After is Hold for where only a list of dependencies can be given. It takes a resource that the dependants need anyway.
func (t Turn) After(needed pulumi.CustomResource) []pulumi.Resource {
	if t.wait == nil {
		return nil
	}
	urn := needed.URN().ApplyT(func(urn pulumi.URN) (pulumi.URN, error) { return urn, t.wait() })
	return []pulumi.Resource{&delayed{needed, urn.(pulumi.URNOutput)}}
}

// Add makes the ring's gate come after these resources.
func (t Turn) Add(members ...pulumi.Resource) {
	if t.stage == nil {
		return
	}
	t.stage.mu.Lock()
	defer t.stage.mu.Unlock()
	t.stage.members = append(t.stage.members, members...)
}

// Receives notes a value that a cluster gets in the ring, and that only a run knows. It must not come from a resource
// that waits for a ring.
func (t Turn) Receives(key, name string, value pulumi.StringInput) {
	if t.stage == nil {
		return
	}
	t.stage.mu.Lock()
	defer t.stage.mu.Unlock()
	if t.stage.resolved[key] == nil {
		t.stage.resolved[key] = pulumi.StringMap{}
	}
	t.stage.resolved[key][name] = value
}

// Whole is Hold for a resource of a cluster, and Add for it and for all of its children. It also notes the versions of
// EKS add-ons, since EKS moves its defaults on while the stack file stays as it is.
func (t Turn) Whole(key string) pulumi.ResourceOption {
	if t.stage == nil {
		return pulumi.Composite()
	}
	return pulumi.Composite(t.Hold(), pulumi.Transformations([]pulumi.ResourceTransformation{
		func(r *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
			t.Add(r.Resource)
			if args, isAddon := r.Props.(*eks.AddonArgs); isAddon {
				t.Receives(key, r.Name, cmp.Or[pulumi.StringPtrInput](args.AddonVersion, pulumi.String("")).ToStringPtrOutput().Elem())
			}
			return nil
		},
	}))
}
