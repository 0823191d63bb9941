package workflow

import (
	"slices"
	"testing"

	"github.com/keelson-platform/keelson/internal/declare/upgrades"
	"github.com/keelson-platform/keelson/internal/live/drift"
	"github.com/keelson-platform/keelson/internal/operate/teardown"
)

func TestTheOrderOfRepair(t *testing.T) {
	var (
		object      = drift.Finding{Subject: drift.Subject{Layer: "helm", Resource: "object"}}
		other       = drift.Finding{Subject: drift.Subject{Layer: "helm", Resource: "other"}}
		release     = drift.Finding{Subject: drift.Subject{Layer: "helm", Resource: "release"}, Upgrade: upgrades.Releases{"web": 2}}
		addedRule   = drift.Finding{Subject: drift.Subject{Layer: "aws", Resource: "rule"}}
		deletedRule = drift.Finding{Subject: drift.Subject{Layer: "aws", Resource: "entry"}, URN: "entry"}
	)
	finds := func(findings ...drift.Finding) drift.Report { return drift.Report{Drift: findings} }
	cutOff := func(findings ...drift.Finding) drift.Report {
		return drift.Report{Drift: findings, Unknown: []drift.Gap{{Subject: drift.Subject{Cluster: "shop"}, Reason: "the cluster is unreachable"}}}
	}
	const (
		asks       = "guard check preview[force] ask"
		awsFirst   = "guard check preview[force,entry] ask up[force,entry] check"
		everyOne   = "the repair needs every cluster"
		fixesFirst = asks + " guard fix[object] up[force] recheck"
	)
	for name, c := range map[string]struct {
		fake
		update Update
		steps  string
		errors []string
	}{
		"without drift it is an update with a refresh": {steps: "guard check preview[force] up[force] recheck" + settles},
		"objects are put back before the update":       {fake: fake{drift: []drift.Report{finds(object)}}, steps: fixesFirst + settles},
		"a release is upgraded in the preview too": {
			fake: fake{drift: []drift.Report{finds(release)}}, steps: "guard check preview[force,web] ask guard up[force,web] recheck" + settles,
		},
		"an added rule goes only after the update": {
			fake: fake{drift: []drift.Report{finds(addedRule), finds(addedRule)}}, steps: asks + " guard up[force] recheck fix[rule]" + settles + " recheck",
		},
		"a fix that fails is tried again after the update": {
			fake: fake{drift: []drift.Report{finds(object), finds(object)}, fails: []string{"fix#1"}}, steps: fixesFirst + " fix[object]" + settles + " recheck",
		},
		"and then counts": {
			fake:  fake{drift: []drift.Report{finds(object), finds(object)}, fails: []string{"fix"}},
			steps: fixesFirst + " fix[object]" + settles, errors: []string{"fix failed"},
		},
		"drift that the user was not shown is reported, and not touched": {
			fake:  fake{drift: []drift.Report{finds(object), finds(other), finds(other)}},
			steps: fixesFirst + settles + " recheck", errors: []string{"this is left", "helm other"},
		},
		"unless nothing is waited for": {fake: fake{drift: []drift.Report{finds(object), finds(other)}}, update: Update{NoWait: true}, steps: fixesFirst + settles},
		"a no repairs nothing":         {fake: fake{drift: []drift.Report{finds(object)}, fails: []string{"ask"}}, steps: asks, errors: []string{"ask failed"}},
		"nor does a run that began during the question": {
			fake: fake{drift: []drift.Report{finds(object)}, fails: []string{"guard#2"}}, steps: asks + " guard", errors: []string{"guard failed"},
		},
		"a locked stack is not checked":   {fake: fake{fails: []string{"guard"}}, steps: "guard", errors: []string{"guard failed"}},
		"an unreachable cluster stops it": {fake: fake{drift: []drift.Report{cutOff(object)}}, steps: "guard check", errors: []string{everyOne}},
		"AWS is repaired first if that may be the cause": {
			fake:  fake{changes: edit, drift: []drift.Report{cutOff(deletedRule), finds(object)}},
			steps: awsFirst + " preview[force] ask guard fix[object] up[force] recheck" + settles,
		},
		"a dead access entry is deleted for that update to create": {
			fake:  fake{drift: []drift.Report{cutOff(object, drift.Finding{Subject: deletedRule.Subject, Remakes: []string{"entry"}}), {}}},
			steps: "guard check preview[force,entry] ask guard fix[entry] up[force,entry] check preview[force] up[force] recheck" + settles,
		},
		"and only once": {fake: fake{changes: edit, drift: []drift.Report{cutOff(deletedRule), cutOff(deletedRule)}}, steps: awsFirst, errors: []string{everyOne}},
		"a cluster that is gone is forgotten, and built again": {
			fake: fake{changes: edit, gone: []teardown.Gone{{Name: "dev-shop"}}}, steps: "guard ask guard[change] unregister forget guard preview[force] ask up[force]" + settles + " check",
		},
		"but not after a no": {fake: fake{gone: []teardown.Gone{{Name: "dev-shop"}}, fails: []string{"ask"}}, steps: "guard ask", errors: []string{"ask failed"}},
		"another stack's hub is forgotten only if it is named": {
			fake: fake{gone: []teardown.Gone{{Joined: true}}, drift: []drift.Report{cutOff(object)}}, steps: "guard check", errors: []string{everyOne},
		},
		"a cluster is cleared after the repairs": {
			fake: fake{changes: replacement, drift: []drift.Report{finds(object)}}, update: shopMayGo,
			steps: "guard check preview[force] show survey[shop] members ask guard fix[object] guard clear[shop] reread[shop] abandon[shop] up[force] recheck" + settles,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, ctx := c.stack(t)
			_, err := s.Repair(ctx, c.update)
			c.want(t, c.steps, err, c.errors...)
			if slices.Contains(c.fake.steps, "fix[object]") && len(c.question.Repairs.Drift) != 1 {
				t.Errorf("the question was %+v", c.question)
			}
		})
	}
}
