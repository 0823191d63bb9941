package engine

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
)

// rewrites reports whether an event of a preview shows anything that an update would do, or write to the state. That is
// more than its changes: it includes providers' settings, outputs, and options such as protect.
func rewrites(event events.EngineEvent) bool {
	switch {
	case event.ResourcePreEvent != nil:
		step := event.ResourcePreEvent.Metadata
		if step.Op != apitype.OpSame && step.Op != apitype.OpRead || step.Old == nil || step.New == nil {
			return true
		}
		old, now := step.Old, step.New
		return old.URN != now.URN || old.Parent != now.Parent || old.Provider != now.Provider || old.Protect != now.Protect ||
			old.RetainOnDelete != now.RetainOnDelete || !sameInputs(old.Inputs, now.Inputs)
	case event.ResOutputsEvent != nil:
		step := event.ResOutputsEvent.Metadata
		if step.Old == nil || step.New == nil || !sameFields(step.Old.Outputs, step.New.Outputs) {
			return true
		}
		// All secrets look alike here, and other stacks may read this one's.
		return step.Type == urns.Stack && strings.Contains(fmt.Sprint(step.New.Outputs), "[secret]")
	}
	return false
}

// sameInputs passes over the namespace that the Kubernetes provider gives an object of the whole cluster while it does not
// know the object's kind yet. It drops that in its next run, and it has no effect.
func sameInputs(old, now map[string]any) bool {
	return sameFields(old, now) || tree.Get[any](now, "metadata", "namespace") == nil && sameFields(old, tree.Merge(now, tree.Nest("metadata.namespace", "default")))
}

func sameFields(a, b map[string]any) bool { return len(a)+len(b) == 0 || reflect.DeepEqual(a, b) }
