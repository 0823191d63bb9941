package fluxcd

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestReadFollowsWhatKeelsonsKustomizationHasApplied(t *testing.T) {
	item := func(id, parent string) string {
		namespace, name, _ := strings.Cut(id, "/")
		parentNamespace, parentName, _ := strings.Cut(parent, "/")
		return fmt.Sprintf(`{"metadata": {"namespace": %q, "name": %q, "labels": {%q: %q, %q: %q}}, "spec": {"sourceRef": {"kind": "GitRepository", "name": "own"}}}`,
			namespace, name, group+"/namespace", parentNamespace, group+"/name", parentName)
	}
	items := []string{item("shop/jobs", "shop/shop"), item("shop/shop", OwnID), item("shop/keelson", ""), item("shop/loop", "shop/loop"), item(OwnID, OwnID)}
	answers := map[string]string{
		"/apis/" + group + "/v1/kustomizations":                       `{"items": [` + strings.Join(items, ",") + `]}`,
		"/apis/" + sourceAPI:                                          `{"resources": [{"name": "gitrepositories", "kind": "GitRepository", "namespaced": true}]}`,
		"/apis/" + sourceAPI + "/namespaces/shop/gitrepositories/own": `{"status": {"artifact": {"revision": "main"}}}`,
	}
	found, err := Read(t.Context(), kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if answers[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, answers[r.URL.Path])
	}))
	var got []string
	for _, k := range found {
		got = append(got, k.ID()+"@"+k.Source.Status.Artifact.Revision)
	}
	if want := []string{OwnID + "@", "shop/shop@main", "shop/jobs@main"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestObjectsAreReadFromTheInventory(t *testing.T) {
	var k Kustomization
	if err := json.Unmarshal([]byte(`{"status": {"inventory": {"entries": [{"id": "shop_web__ConfigMap", "v": "v1"}, {"id": "shop_once_batch_Job", "v": "v1"},
		{"id": "_shop__read_only_rbac.authorization.k8s.io_ClusterRole", "v": "v1"}]}}}`), &k); err != nil {
		t.Fatal(err)
	}
	want := []Object{{"v1", "ConfigMap", "shop", "web"}, {"rbac.authorization.k8s.io/v1", "ClusterRole", "", "shop:read_only"}}
	if got := k.Objects(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if k.Spec.KubeConfig = &struct{}{}; k.Objects() != nil {
		t.Error("another cluster's objects would be looked for on this one")
	}
}

func TestAFolderStaysAppliedWhileFluxAppliesItAgain(t *testing.T) {
	for _, test := range []struct {
		ready, revision string
		want            bool
	}{{"True", "new", true}, {"Unknown", "new", true}, {"Unknown", "old", false}, {"False", "new", false}} {
		var k Kustomization
		k.Source.Status.Artifact.Revision = "new"
		text := fmt.Sprintf(`{"status": {"lastAppliedRevision": %q, "conditions": [{"type": "Ready", "status": %q}]}}`, test.revision, test.ready)
		if err := json.Unmarshal([]byte(text), &k); err != nil || k.Applied() != test.want {
			t.Errorf("%+v: got %t, %v", test, k.Applied(), err)
		}
	}
}
