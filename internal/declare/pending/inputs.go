package pending

import (
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// ForCustom marks an option that is not for components. See FillInputs.
type ForCustom struct{ pulumi.ResourceOption }

// FillInputs is the option that fills the marks in the inputs of a resource and of its children, also in JSON text.
// It also gives each of forCustom to those that are no components, and takes it from those that are. A transformation
// of its own could not do that, since Pulumi keeps only the options that the last one returns.
func (v Values) FillInputs(forCustom ...ForCustom) pulumi.ResourceOption {
	return pulumi.Transformations([]pulumi.ResourceTransformation{
		func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
			opts := slices.DeleteFunc(slices.Clone(args.Opts), func(o pulumi.ResourceOption) bool { _, is := o.(ForCustom); return is })
			if _, isCustom := args.Resource.(pulumi.CustomResource); isCustom {
				for _, o := range forCustom {
					opts = append(opts, o)
				}
			}
			return &pulumi.ResourceTransformationResult{Props: tree.Rewrite(args.Props, v.fillInput), Opts: opts}
		},
	})
}

func (v Values) fillInput(_ []string, part reflect.Value) (filled reflect.Value, stop bool) {
	if part.Kind() != reflect.Interface || part.IsNil() {
		return filled, false
	}
	if _, isResource := part.Interface().(pulumi.Resource); isResource || !reflect.TypeFor[pulumi.StringOutput]().AssignableTo(part.Type()) {
		return filled, isResource
	}
	known := late.Known(func(name string) bool { _, has := v[name]; return has })
	fill := func(text string) pulumi.StringOutput { return v.Text(known.Restore(text)) }
	if output, isOutput := part.Interface().(pulumi.StringOutput); isOutput && output.OutputState != nil { // It may come from pulumi.Sprintf.
		return reflect.ValueOf(output.ApplyT(fill)), true
	}
	if text := reflect.Indirect(part.Elem()); text.Kind() == reflect.String && len(late.Names(known.Restore(text.String()))) > 0 {
		return reflect.ValueOf(fill(text.String())), true
	}
	return filled, false
}
