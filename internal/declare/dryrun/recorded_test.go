package dryrun

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func TestAStateMustHaveEveryOptionThatAPreviewDoesNotShow(t *testing.T) {
	const prefix = "urn:pulumi:dev::renamed::test:index:Thing::"
	const release = "urn:pulumi:dev::renamed::kubernetes:helm.sh/v3:Release::gone"
	state := []apitype.ResourceV3{{URN: prefix + "first"}, {URN: prefix + "second", Dependencies: []resource.URN{prefix + "gone"}}}
	type option = pulumi.ResourceOption
	transform := func(change func(*pulumi.ResourceOptions)) option {
		return pulumi.Transforms([]pulumi.ResourceTransform{func(_ context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
			change(&r.Opts)
			return &pulumi.ResourceTransformResult{Props: r.Props, Opts: r.Opts}
		}})
	}
	for want, optionOf := range map[string]func(*pulumi.Context, pulumi.Resource) option{
		"<nil>": func(*pulumi.Context, pulumi.Resource) option { return transform(func(*pulumi.ResourceOptions) {}) },
		"lacks": func(_ *pulumi.Context, first pulumi.Resource) option { return pulumi.Parent(first) },
		"dependencies": func(_ *pulumi.Context, first pulumi.Resource) option {
			return pulumi.DependsOn([]pulumi.Resource{first})
		},
		"deletedWith":    func(_ *pulumi.Context, first pulumi.Resource) option { return pulumi.DeletedWith(first) },
		"secret outputs": func(*pulumi.Context, pulumi.Resource) option { return pulumi.AdditionalSecretOutputs([]string{"key"}) },
		"timeouts": func(*pulumi.Context, pulumi.Resource) option {
			return pulumi.Timeouts(&pulumi.CustomTimeouts{Delete: "1h"})
		},
		"ignoreChanges": func(*pulumi.Context, pulumi.Resource) option {
			return transform(func(o *pulumi.ResourceOptions) { o.IgnoreChanges = []string{"tags"} })
		},
		"transformed": func(_ *pulumi.Context, first pulumi.Resource) option {
			return transform(func(o *pulumi.ResourceOptions) { o.DeletedWith = first })
		},
		"hooks": func(ctx *pulumi.Context, _ pulumi.Resource) option {
			hook, err := ctx.RegisterResourceHook("clear", func(*pulumi.ResourceHookArgs) error { return nil }, nil)
			if err != nil {
				t.Error(err)
			}
			return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeDelete: []*pulumi.ResourceHook{hook}})
		},
	} {
		result, err := Setting{Stack: "dev", DefaultProviders: true}.Run(func(ctx *pulumi.Context) error {
			var first, second pulumi.CustomResourceState
			if err := ctx.RegisterResource("test:index:Thing", "first", nil, &first); err != nil {
				return err
			}
			return ctx.RegisterResource("test:index:Thing", "second", nil, &second, optionOf(ctx, &first))
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(result.CheckRecorded(state)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		tied := []apitype.ResourceV3{{URN: prefix + "first", PropertyDependencies: map[resource.PropertyKey][]resource.URN{"metadata": {release}}}, state[1]}
		if got := fmt.Sprint(result.CheckRecorded(tied)); want == "<nil>" && !strings.Contains(got, "ties") {
			t.Errorf("with a tie that the program has undone: got %s", got)
		}
	}
}
