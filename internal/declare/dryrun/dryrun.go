// Package dryrun runs a Pulumi program under mocks, and reports what it declares. Unlike Pulumi's own mocks, these run
// transforms, and know what pulumi-eks declares inside a cluster of Keelson's.
package dryrun

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/names"
)

const project = "keelson"

// Resource is one resource or component. A value that only AWS can give stands in parentheses, and a secret as [secret].
type Resource struct {
	URN    string         `json:"urn"`
	Type   string         `json:"type"`
	Name   string         `json:"name"`
	Inputs map[string]any `json:"inputs"`
	// DependsOn, Parent and Provider hold URNs.
	DependsOn []string `json:"dependsOn"`
	Parent    string   `json:"parent,omitempty"`
	Provider  string   `json:"provider,omitempty"`
	Protect   bool     `json:"protect,omitempty"`
	// Patched holds the inputs that the stack's transforms have changed. One that they have removed is null.
	Patched map[string]any `json:"patched,omitempty"`
	// Aliases are its former URNs, without those that it inherits from its parent.
	Aliases []string `json:"-"`
	// DeletedWith is the URN of a resource along with which Pulumi forgets this one, and does not delete it.
	DeletedWith string `json:"-"`
	// Retained says that Pulumi never deletes it, and Custom that it is no component.
	Retained bool `json:"-"`
	Custom   bool `json:"-"`
	// Ties are the URNs that its metadata depends on.
	Ties []string `json:"-"`

	// Read says that the program only reads it.
	Read bool `json:"read,omitempty"`
	// Args is the Go type of its inputs.
	Args reflect.Type `json:"-"`
	// Unpatched and Ignored are its inputs, and the paths whose changes Pulumi ignores, before the stack's transforms.
	Unpatched map[string]any `json:"-"`
	Ignored   []string       `json:"-"`

	lasting lasting
}

// Secret stands for a secret in a resource's inputs.
const Secret = "[secret]"

// Setting is where a program believes that it runs.
type Setting struct {
	Stack   string
	Account names.Account
	// Zone is the name that a lookup of a hosted zone finds.
	Zone string
	// DefaultProviders is false for a stack, whose Pulumi.yaml turns them off.
	DefaultProviders bool
	// Config is by NAMESPACE:KEY.
	Config map[string]string
}

// Result is what a program declares.
type Result struct {
	// Resources are sorted by URN.
	Resources []Resource
	// LateTransform says that a transform was registered for the whole stack after its first resource. Which resources
	// the engine would give to it is a matter of chance, so here it gets none.
	LateTransform bool
}

// Run needs no credentials, network or Pulumi CLI. It may be called from within a program that the engine runs.
func (s Setting) Run(program pulumi.RunFunc) (Result, error) {
	m := &mocks{Setting: s, resources: map[string]Resource{}, lineage: map[string][]pulumi.ResourceTransform{}}
	ctx, err := pulumi.NewContext(context.Background(), pulumi.RunInfo{Project: project, Stack: s.Stack, Config: s.Config, Mocks: m})
	if err != nil {
		return Result{}, err
	}
	m.ctx = ctx
	defer stopCallbacks(ctx)
	var returned error // as it was, without the SDK's wrapping
	err = pulumi.RunWithContext(ctx, func(ctx *pulumi.Context) error {
		if returned = ctx.RegisterStackTransformation(m.note); returned == nil {
			returned = program(ctx)
		}
		return returned
	})
	if err := cmp.Or(returned, errors.Unwrap(err), err); err != nil {
		return Result{}, err
	}
	resources := slices.SortedFunc(maps.Values(m.resources), func(a, b Resource) int { return cmp.Compare(a.URN, b.URN) })
	return Result{Resources: resources, LateTransform: m.lateTransform}, nil
}

// SettingOf returns the setting of a *stacks.Stack. Package stacks sets it. A method there would be public, and so could
// never change.
var SettingOf func(stack any) Setting
