package dryrun

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func TestARunWithAHookLeavesNothingInMemory(t *testing.T) {
	var run weak.Pointer[pulumi.Context]
	_, err := Setting{Stack: "dev"}.Run(func(ctx *pulumi.Context) error {
		run = weak.Make(ctx)
		hook, err := ctx.RegisterResourceHook("hook", func(*pulumi.ResourceHookArgs) error { return ctx.Context().Err() }, nil)
		if err != nil {
			return err
		}
		hooks := pulumi.ResourceHooks(&pulumi.ResourceHookBinding{AfterCreate: []*pulumi.ResourceHook{hook}})
		return ctx.RegisterResource("test:index:Thing", "a", nil, &pulumi.CustomResourceState{}, hooks)
	})
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(30 * time.Second); run.Value() != nil; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the run is still in memory: adapt stopCallbacks to the SDK")
		}
	}
}
