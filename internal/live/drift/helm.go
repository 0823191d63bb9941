package drift

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/manifest"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/helmstate"
	"github.com/keelson-platform/keelson/internal/declare/upgrades"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

// checkRelease compares Helm's record of a release with the state, and its objects with that record.
func (c *cluster) checkRelease(ctx context.Context, r *Report, deployed engine.Resource) {
	name, namespace := tree.Get[string](deployed.Inputs, "name"), tree.Get[string](deployed.Inputs, "namespace")
	of := Subject{Layer: layerHelm, Cluster: c.key, Owner: name, Resource: "release"}
	history, record, err := c.readRelease(ctx, namespace, name)
	if err != nil {
		r.cannotTell(of, err)
		return
	}
	upgrade := upgrades.Releases{deployed.URN.Name(): history.Revision}
	if history.Deployed == 0 {
		f := Finding{Subject: of, Change: deleted, Repair: "install it again", Upgrade: upgrade}
		if history.Status == "uninstalled" { // with --keep-history, which Pulumi would take for a release to upgrade
			f.Fix = func(ctx context.Context) error { return history.Forget(ctx, c.client) }
		}
		r.found(f)
		return
	}
	version := tree.Get[string](deployed.Inputs, "version")
	fields := valueChanges([]string{"values"}, deployed.Inputs["values"], record.Config, deployed.HasSecret)
	if !sameVersion(version, record.Chart.Metadata.Version) {
		fields = append(fields, Field{Path: "version", Expected: version, Actual: record.Chart.Metadata.Version})
	}
	if revision := int(tree.Get[float64](deployed.Outputs, "status", "revision")); revision != history.Deployed {
		fields = append(fields, Field{Path: "revision", Expected: revision, Actual: history.Deployed})
	}
	if len(fields) > 0 {
		r.found(Finding{Subject: of, Change: edited, Fields: fields, Note: "Helm says: " + record.Info.Description, Repair: "upgrade the release", Upgrade: upgrade})
	}
	c.checkManifest(ctx, r, of, history, record, deployed.HasSecret)
	if declared := c.addon(name); sameVersion(declared.Chart.Version, version) { // another version may have other kinds
		for _, kind := range declared.Addon.Provides {
			c.checkCRD(ctx, r, of, kind, upgrade)
		}
	}
}

func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

func (c *cluster) readRelease(ctx context.Context, namespace, name string) (history helmstate.Release, record helmstate.Record, err error) {
	if history, err = helmstate.Read(ctx, c.client, namespace, name); err == nil {
		err = history.Stuck()
	}
	if err == nil && history.Deployed > 0 {
		record, err = history.Record(ctx, c.client)
	}
	return history, record, err
}

// valueChanges compares Helm values. The state keeps no nulls, so a null is the same as no value.
func valueChanges(path []string, expected, actual any, secret bool) (fields []Field) {
	expectedMap, wantsMap := expected.(object)
	actualMap, isMap := actual.(object)
	expectedList, _ := expected.([]any)
	actualList, _ := actual.([]any)
	switch {
	case (wantsMap || expected == nil) && (isMap || actual == nil):
		for _, key := range slices.Sorted(maps.Keys(tree.Merge(expectedMap, actualMap))) {
			fields = append(fields, valueChanges(child(path, key), expectedMap[key], actualMap[key], secret)...)
		}
	case len(expectedList) > 0 && len(expectedList) == len(actualList):
		for i := range expectedList {
			fields = append(fields, valueChanges(child(path, fmt.Sprintf("[%d]", i)), expectedList[i], actualList[i], secret)...)
		}
	case show(expected) != show(actual) && (expected != nil || show(actual) != "[]"):
		// A value that was set by hand may be a password, and the state cannot say so.
		field := target{secret: true}.mask(Field{Path: pathOf(path), Expected: expected, Actual: actual})
		if !secret {
			field.Expected = expected
		}
		fields = append(fields, field)
	}
	return fields
}

// checkManifest compares a release's objects with its deployed revision.
func (c *cluster) checkManifest(ctx context.Context, r *Report, of Subject, release helmstate.Release, record helmstate.Record, secret bool) {
	documents, problem := manifest.ParseRendered("its manifest", []byte(record.Manifest))
	if problem != nil {
		r.cannotTell(of, fmt.Sprintf("cannot read line %d of its manifest", problem.Line))
	}
	ownership := object{"metadata": object{ // Helm adds these as it writes
		"labels":      object{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": object{"meta.helm.sh/release-name": release.Name, "meta.helm.sh/release-namespace": release.Namespace},
	}}
	for _, document := range documents {
		t := target{cluster: c, expected: tree.Merge(document.Object, ownership), namespace: release.Namespace, unstable: c.addon(of.Owner).Unstable, secret: secret}
		o, err := t.observe(ctx)
		r.skipFilled(of.about(t.id(o)), o)
		expired := o.live == nil && tree.Get[any](t.expected, "spec", "ttlSecondsAfterFinished") != nil
		if f, drifted := t.finding(of, o); err != nil {
			r.cannotTell(f.Subject, err)
		} else if drifted && !expired {
			f.Fix = t.restore
			r.found(f)
		}
	}
}
