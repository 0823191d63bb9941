package dryrun

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/declare/pending"
)

// encodingToken is the type of the component through which the SDK encodes what a transform has returned.
const encodingToken = "keelson:dryrun:Encoding"

// RegisterTransform takes a transform for the whole stack.
func (m *mocks) RegisterTransform(t pulumi.ResourceTransform) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.started.Load() {
		m.lateTransform = true
		return
	}
	m.ofStack = append(m.ofStack, t)
}

// RegisterInvokeTransform drops the transform, since lookups give placeholders whatever their arguments.
func (*mocks) RegisterInvokeTransform(pulumi.InvokeTransform) {}

// transform follows the engine's order: the resource's own transforms, those of its parents, and then the stack's.
func (m *mocks) transform(r *Resource, inputs resource.PropertyMap, own []pulumi.ResourceTransform) (_ resource.PropertyMap, err error) {
	m.mu.Lock()
	declared, ofStack := slices.Concat(own, m.lineage[r.Parent]), m.ofStack
	if len(declared) > 0 {
		m.lineage[r.URN] = declared
	}
	m.mu.Unlock()
	r.Inputs = inputs.MapRepl(nil, readable)
	if r.Read { // The engine transforms only what it manages.
		declared, ofStack = nil, nil
	}
	if inputs, r.Ignored, err = m.apply(declared, r, inputs); err != nil {
		return nil, err
	}
	r.Unpatched = r.Inputs
	if len(ofStack) > 0 {
		inputs, _, err = m.apply(ofStack, r, inputs)
		r.Patched = difference(r.Unpatched, r.Inputs)
	}
	return inputs, err
}

func difference(before, after fields) fields {
	change := fields{}
	for key := range tree.Merge(before, after) {
		was, wasMap := before[key].(fields)
		now, isMap := after[key].(fields)
		switch {
		case reflect.DeepEqual(before[key], after[key]):
		case wasMap && isMap:
			change[key] = difference(was, now)
		default:
			change[key] = after[key]
		}
	}
	return change
}

// apply changes a resource by each transform in turn. It returns the inputs, and the paths whose changes are ignored.
func (m *mocks) apply(transforms []pulumi.ResourceTransform, r *Resource, inputs resource.PropertyMap) (resource.PropertyMap, []string, error) {
	if len(transforms) == 0 {
		return inputs, r.Ignored, nil
	}
	opts, err := pulumi.NewResourceOptions(m.given(r.Type, r.Name).Opts...)
	if err != nil {
		return nil, nil, err
	}
	parent := resource.URN(r.Parent)
	opts.Protect, opts.RetainOnDelete, opts.IgnoreChanges = r.Protect, r.Retained, slices.Clone(r.Ignored)
	opts.Parent = m.given(string(parent.Type()), parent.Name()).Resource
	for _, t := range transforms {
		props := toInput(resource.NewProperty(inputs)).(pulumi.Map)
		result := t(m.ctx.Context(), &pulumi.ResourceTransformArgs{Custom: r.Custom, Type: r.Type, Name: r.Name, Props: props, Opts: *opts})
		if result == nil {
			continue
		}
		if inputs, err = m.encode(result.Props); err != nil {
			return nil, nil, err
		}
		r.lasting.transformed = r.lasting.transformed || !sameLasting(opts, &result.Opts)
		opts, r.Inputs = &result.Opts, inputs.MapRepl(nil, readable)
	}
	r.Protect, r.Retained, r.lasting.ignored = opts.Protect, opts.RetainOnDelete, opts.IgnoreChanges
	return inputs, opts.IgnoreChanges, nil
}

// toInput returns a value in the types that the SDK gives to a transform.
func toInput(value resource.PropertyValue) pulumi.Input {
	switch {
	case value.IsObject():
		object := pulumi.Map{}
		for key, field := range value.ObjectValue() {
			object[string(key)] = toInput(field)
		}
		return object
	case value.IsArray():
		list := pulumi.Array{}
		for _, item := range value.ArrayValue() {
			list = append(list, toInput(item))
		}
		return list
	case value.IsSecret():
		return pulumi.ToSecret(toInput(value.SecretValue().Element))
	case value.IsBool():
		return pulumi.Bool(value.BoolValue())
	case value.IsNumber():
		return pulumi.Float64(value.NumberValue())
	case value.IsString():
		return pulumi.String(value.StringValue())
	case value.IsAsset():
		return pulumi.NewStringAsset(value.AssetValue().Text)
	case value.IsResourceReference():
		return pulumi.String(value.ResourceReferenceValue().URN)
	}
	return nil
}

// encode registers a component with the inputs, which is the only way to have the SDK await and encode them as it does
// for the engine.
func (m *mocks) encode(props pulumi.Map) (resource.PropertyMap, error) {
	var carrier pulumi.ResourceState
	name := fmt.Sprint(standInPrefix, m.encodings.Add(1))
	if err := m.ctx.RegisterResource(encodingToken, name, props, &carrier); err != nil {
		return nil, err
	}
	if _, err := pending.Await(m.ctx.Context(), carrier.URN().ToStringOutput()); err != nil {
		return nil, err
	}
	encoded, _ := m.prepared.LoadAndDelete(name)
	return encoded.(resource.PropertyMap), nil
}
