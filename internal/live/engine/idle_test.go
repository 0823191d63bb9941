package engine

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

func TestAPreviewIsIdleOnlyIfAnUpdateWouldWriteNothing(t *testing.T) {
	type step = apitype.StepEventMetadata
	isIdle := func(change func(*step)) bool {
		state := func() *apitype.StepEventStateMetadata {
			return &apitype.StepEventStateMetadata{URN: "a", Inputs: map[string]any{"size": 1}, Outputs: map[string]any{"id": "b"}}
		}
		s := step{Op: apitype.OpSame, Type: "pulumi:providers:aws", Old: state(), New: state()}
		change(&s)
		found := Findings{Idle: true}
		found.add(events.EngineEvent{EngineEvent: apitype.EngineEvent{ResourcePreEvent: &apitype.ResourcePreEvent{Metadata: s}}})
		found.add(events.EngineEvent{EngineEvent: apitype.EngineEvent{ResOutputsEvent: &apitype.ResOutputsEvent{Metadata: s}}})
		return found.Idle
	}
	guessed := func(s *step) { s.Old.Inputs["metadata"] = map[string]any{"namespace": "default"} }
	if !isIdle(func(*step) {}) || !isIdle(guessed) || !isIdle(func(s *step) { s.Op = apitype.OpRead }) {
		t.Error("a step that leaves all as it is counts as work")
	}
	for name, change := range map[string]func(*step){
		"a provider's update": func(s *step) { s.Op = apitype.OpUpdate },
		"a first read":        func(s *step) { s.Op, s.Old = apitype.OpRead, nil },
		"an alias":            func(s *step) { s.New.URN = "b" },
		"a parent":            func(s *step) { s.New.Parent = "b" },
		"a provider":          func(s *step) { s.New.Provider = "b" },
		"protect":             func(s *step) { s.Old.Protect = true },
		"retainOnDelete":      func(s *step) { s.Old.RetainOnDelete = true },
		"an input":            func(s *step) { s.New.Inputs = nil },
		"a secret that is exported": func(s *step) {
			s.Type, s.Old.Outputs["id"], s.New.Outputs["id"] = "pulumi:pulumi:Stack", "[secret]", "[secret]"
		},
		"an output": func(s *step) { s.New.Outputs["id"] = "c" },
	} {
		if isIdle(change) {
			t.Errorf("%s would not be written", name)
		}
	}
}
