//go:build full

package tests

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// cutOff writes the checkpoint that a kill leaves between the creation of some objects and its record.
func (d *stateDrill) cutOff(suffixes ...string) {
	t := d.t
	t.Helper()
	out, err := d.bucket.GetObject(t.Context(), &s3.GetObjectInput{Bucket: drillBucket, Key: drillKey})
	must(t, err)
	unzipped, err := gzip.NewReader(out.Body)
	must(t, err)
	var file object
	must(t, cmp.Or(json.NewDecoder(unzipped).Decode(&file), out.Body.Close()))

	isCut := func(urn any) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(tree.Get[string](urn), suffix) })
	}
	latest := tree.Get[object](file, "checkpoint", "latest")
	var kept, pending []any
	for _, listed := range tree.Get[[]any](latest, "resources") {
		r := tree.Get[object](listed)
		r["dependencies"] = slices.DeleteFunc(tree.Get[[]any](r, "dependencies"), isCut)
		if !isCut(r["urn"]) {
			kept = append(kept, r)
			continue
		}
		delete(r, "id")
		delete(r, "outputs")
		pending = append(pending, object{"type": "creating", "resource": r})
	}
	if len(pending) != len(suffixes) {
		t.Fatalf("the state has %d of %q", len(pending), suffixes)
	}
	latest["resources"], latest["pending_operations"] = kept, pending

	var content bytes.Buffer
	zipped := gzip.NewWriter(&content)
	must(t, cmp.Or(json.NewEncoder(zipped).Encode(file), zipped.Close()))
	_, err = d.bucket.PutObject(t.Context(), &s3.PutObjectInput{Bucket: drillBucket, Key: drillKey, Body: bytes.NewReader(content.Bytes())})
	must(t, err)
}

func TestUpSettlesTheObjectsThatAKilledRunWasCreating(t *testing.T) {
	const (
		set     = argoAPI + "applicationsets/dev.infra-charts"
		secret  = argoSecrets + "dev.cluster.hub"
		binding = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/keelson-infra"
		record  = "/api/v1/namespaces/kube-system/configmaps/keelson-addons-dev"
	)
	p := newSandbox(t)
	p.set("dev", `clusters: {hub: {version: "1.35", delivery: argocd}}`, "addons: {metrics-server: {values: {note: first}}}")
	p.up("dev")
	env := p.env
	d := newStateDrill(p)
	p.env = env
	hub := d.hub

	p.step("those that exist are taken in, and one that does not is created", func(t *testing.T) {
		same := hub.identities(set, secret, binding)
		hub.delete(record)
		d.cutOff("ApplicationSet::infra-charts", "Secret::hub/registration", "/keelson-infra", "/keelson-addons-dev")
		p.startUp("dev", "--yes=false").exits(1, "Edit the state of dev", "nothing was changed")
		p.startUp("dev").exits(0, "has made argocd/dev.infra-charts", "has made keelson-infra,", "keelson-addons-dev has left nothing")
		d.settled()
		same(t)
		hub.uid(record)
		p.wantNoChanges("dev")
	})
	p.step("their next update meets no conflict", func(t *testing.T) {
		p.set("dev", "addons: {metrics-server: {values: {note: second}}}", `clusters: {hub: {version: "1.35", delivery: argocd, addons: {metrics-server: {values: {own: true}}}}}`)
		if p.up("dev"); hub.values("kube-system", "metrics-server")["note"] != "second" {
			t.Error("the edit has not arrived")
		}
	})
	p.step("an object that differs, or that someone else has made, stays outside", func(t *testing.T) {
		theirs := hub.get(binding)
		theirs["metadata"] = object{"name": "keelson-infra"}
		hub.delete(binding)
		hub.apply(binding, theirs)
		hub.patch(record, "metadata.labels", object{"keelson.dev/delivery": "hand"})
		d.cutOff("/keelson-infra", "/keelson-addons-dev")
		p.startUp("dev").exits(1, "is not as this stack would have left it", "has another metadata.labels", "already exists")
		if pending := d.checkpoint().Pending; len(pending) != 2 {
			t.Errorf("still pending: %v", pending)
		}
	})
}
