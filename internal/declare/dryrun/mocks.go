package dryrun

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/urns"
)

// mocks records what is registered, and answers with placeholders.
type mocks struct {
	Setting
	ctx *pulumi.Context
	// noted holds each resource as the program has passed it, by its type and name.
	noted sync.Map
	// started is set once the program has declared a resource.
	started atomic.Bool
	// prepared holds a stand-in's outputs and an encoding's inputs, by its name.
	prepared  sync.Map
	encodings atomic.Int64

	mu        sync.Mutex
	resources map[string]Resource
	// lineage holds, by URN, the transforms that a resource passes on to its children.
	lineage       map[string][]pulumi.ResourceTransform
	ofStack       []pulumi.ResourceTransform
	lateTransform bool
}

// passed is a resource as the program has passed it. Its inputs are not kept, since those of a large fleet add up.
type passed struct {
	Resource pulumi.Resource
	Args     reflect.Type
	Opts     []pulumi.ResourceOption
}

// note is a transformation, since only that sees a resource's Go types.
func (m *mocks) note(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
	m.started.Store(true)
	m.noted.Store([2]string{args.Type, args.Name}, passed{args.Resource, reflect.TypeOf(args.Props), args.Opts})
	return nil
}

// given returns a resource as the program has passed it. One inside pulumi-eks has no fields.
func (m *mocks) given(token, name string) passed {
	if args, found := m.noted.Load([2]string{token, name}); found {
		return args.(passed)
	}
	return passed{}
}

func (m *mocks) urn(parent, token, name string) resource.URN {
	var parentType tokens.Type
	if parent != "" && resource.URN(parent).QualifiedType() != resource.RootStackType {
		parentType = resource.URN(parent).QualifiedType()
	}
	return resource.NewURN(tokens.QName(m.Stack), project, parentType, tokens.Type(token), name)
}

func (m *mocks) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	id := cmp.Or(args.ID, late.Placeholder("id", args.Name))
	if args.TypeToken == encodingToken {
		m.prepared.Store(args.Name, args.Inputs)
		return "", nil, nil
	}
	if outputs, standIn := m.prepared.Load(args.Name); standIn {
		return id, outputs.(resource.PropertyMap), nil
	}
	r := m.describe(args)
	if r.Custom || r.Read {
		if err := m.needProvider(r.Type, r.Type+" "+r.Name, r.Provider); err != nil {
			return "", nil, err
		}
	}
	inputs, err := m.record(&r, args.Inputs, args.Transforms)
	if err != nil {
		return "", nil, err
	}
	if r.Type == urns.EKSComponent {
		controlPlane, err := m.constructCluster(r)
		return id, resource.PropertyMap{"eksCluster": controlPlane}, err
	}
	outputs := resource.NewPropertyMapFromMap(m.computed(r))
	maps.Copy(outputs, inputs)
	return id, outputs, nil
}

// needProvider refuses what the engine would, with advice.
func (m *mocks) needProvider(token, what, provider string) error {
	pkg, _, _ := strings.Cut(token, ":")
	switch {
	case provider != "" || m.DefaultProviders:
	case pkg == "aws" || pkg == "eks":
		return fmt.Errorf("%s has no provider: pass it the option Platform.Parent or, in an add-on, the options of Provision", what)
	case pkg == "kubernetes":
		return fmt.Errorf("%s has no provider: declare it with Platform.Apply, or pass it its cluster's Provider", what)
	}
	return nil
}

// describe returns all of a resource but its inputs.
func (m *mocks) describe(args pulumi.MockResourceArgs) Resource {
	call, read := args.RegisterRPC, args.ReadRPC // one is nil
	parent := cmp.Or(call.GetParent(), read.GetParent())
	r := Resource{
		URN: string(m.urn(parent, args.TypeToken, args.Name)), Type: args.TypeToken, Name: args.Name,
		Parent: parent, Provider: providerURN(args.Provider), Protect: call.GetProtect(), Retained: call.GetRetainOnDelete(),
		DependsOn:   append([]string{}, slices.Concat(call.GetDependencies(), read.GetDependencies())...),
		DeletedWith: call.GetDeletedWith(),
		Custom:      args.Custom, Ties: call.GetPropertyDependencies()["metadata"].GetUrns(),
		Read: read != nil, Args: m.given(args.TypeToken, args.Name).Args, Ignored: call.GetIgnoreChanges(),
		lasting: lastingOf(call),
	}
	for _, alias := range call.GetAliases() {
		spec, formerParent := alias.GetSpec(), ""
		if !spec.GetNoParent() {
			formerParent = cmp.Or(spec.GetParentUrn(), parent)
		}
		former := m.urn(formerParent, cmp.Or(spec.GetType(), r.Type), cmp.Or(spec.GetName(), r.Name))
		r.Aliases = append(r.Aliases, cmp.Or(alias.GetUrn(), string(former)))
	}
	slices.Sort(r.Aliases)
	r.DependsOn = slices.DeleteFunc(r.DependsOn, func(urn string) bool { return strings.Contains(urn, "::"+standInPrefix) })
	slices.Sort(r.DependsOn)
	return r
}

// providerURN takes the id off a reference to a provider.
func providerURN(reference string) string {
	return reference[:max(0, strings.LastIndex(reference, "::"))]
}

// record adds a resource to the result, and returns its inputs as the transforms have left them.
func (m *mocks) record(r *Resource, inputs resource.PropertyMap, own []pulumi.ResourceTransform) (resource.PropertyMap, error) {
	inputs, err := m.transform(r, inputs, own)
	if err != nil {
		return nil, fmt.Errorf("transform %s %s: %w", r.Type, r.Name, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, taken := m.resources[r.URN]; taken {
		return nil, fmt.Errorf("%s %s is declared twice: give one of them another name", r.Type, r.Name)
	}
	m.resources[r.URN] = *r
	return inputs, nil
}

func readable(value resource.PropertyValue) (any, bool) {
	switch {
	case value.IsSecret():
		return Secret, true
	case value.IsAsset():
		return value.AssetValue().Text, true
	case value.IsResourceReference():
		return string(value.ResourceReferenceValue().URN), true
	}
	return nil, false
}
