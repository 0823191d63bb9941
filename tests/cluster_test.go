package tests

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

const (
	argoAPI      = "/apis/argoproj.io/v1alpha1/namespaces/argocd/"
	applications = argoAPI + "applications/"
	argoSecrets  = "/api/v1/namespaces/argocd/secrets/"
	crds         = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"
	issuer       = "/apis/cert-manager.io/v1/clusterissuers/letsencrypt-production"
)

type object = map[string]any

func deployment(namespace, name string) string {
	return "/apis/apps/v1/namespaces/" + namespace + "/deployments/" + name
}

// cluster is an administrator's view of a cluster in the sandbox.
type cluster struct {
	p      *project
	client *kube.Client
}

func (p *project) cluster(stack, key string) cluster {
	p.t.Helper()
	client, err := kube.Connect(p.ok("sandbox", "kubeconfig", stack, key))
	must(p.t, err)
	return cluster{p, client}
}

// as returns the view of another field manager.
func (c cluster) as(manager string) cluster { return cluster{c.p, c.client.As(manager)} }

// dryRun returns a view whose writes are only validated.
func (c cluster) dryRun() cluster { return cluster{c.p, c.client.DryRun()} }

// get returns nil for an object that does not exist.
func (c cluster) get(path string) object {
	c.p.t.Helper()
	found, err := kubetest.Get(context.Background(), c.client, path)
	must(c.p.t, kube.IgnoreNotFound(err))
	return found
}

func (c cluster) has(path string) bool {
	c.p.t.Helper()
	return c.get(path) != nil
}

func (c cluster) text(path string, field ...string) string {
	c.p.t.Helper()
	return tree.Get[string](c.get(path), field...)
}

// uid tells an object from a later one of its name.
func (c cluster) uid(path string) string {
	c.p.t.Helper()
	uid := c.text(path, "metadata", "uid")
	if uid == "" {
		c.p.t.Fatalf("%s does not exist", path)
	}
	return uid
}

func (c cluster) apply(path string, o object) {
	c.p.t.Helper()
	must(c.p.t, c.client.Apply(context.Background(), kubetest.At(path), "test", o))
}

func (c cluster) patch(path, field string, value any) {
	c.p.t.Helper()
	must(c.p.t, c.client.MergePatch(context.Background(), kubetest.At(path), tree.Nest(field, value)))
}

func (c cluster) delete(path string) {
	c.p.t.Helper()
	must(c.p.t, c.client.Delete(context.Background(), kubetest.At(path)))
}

// lookAgain has the hub's Argo CD compare an Application anew, and waits until it has.
func (c cluster) lookAgain(application string) {
	c.p.t.Helper()
	const refresh = "argocd.argoproj.io/refresh"
	c.patch(applications+application, "metadata.annotations", object{refresh: "normal"})
	eventually(c.p.t, "Argo CD has looked at "+application, func() bool { return c.text(applications+application, "metadata", "annotations", refresh) == "" })
}

// awaitHeldBack waits until a parent's sync says that it is waiting for a child, which is itself waiting for pods.
func (c cluster) awaitHeldBack(parent, child string) {
	c.p.t.Helper()
	eventually(c.p.t, parent+" waits for "+child, func() bool {
		return strings.Contains(c.text(applications+parent, "status", "operationState", "message"), "waiting for healthy state") &&
			c.text(applications+child, "status", "health", "status") == "Progressing"
	})
	c.lookAgain(parent)
}

// hold keeps a namespace's new pods from becoming ready, or lets them.
func (c cluster) hold(namespace string, held bool) {
	c.p.t.Helper()
	annotations := object{kubelet.HoldAnnotation: map[bool]string{true: "true", false: "false"}[held]}
	c.apply("/api/v1/namespaces/"+namespace, object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{"name": namespace, "annotations": annotations}})
}

// values returns what a stand-in chart was rendered with.
func (c cluster) values(namespace, release string) object {
	c.p.t.Helper()
	return decode[object](c.p.t, c.text("/api/v1/namespaces/"+namespace+"/configmaps/"+release+"-values", "data", "values.json"))
}

// useCharts makes the project's commands take charts from a folder.
func (p *project) useCharts(dir string) { p.env = append(p.env, "KEELSON_CHARTS="+dir) }

// useTestCharts gives the project a copy of the charts in testdata, and returns their folder's name in it.
func (p *project) useTestCharts() string {
	p.t.Helper()
	const folder = "test-charts"
	must(p.t, os.CopyFS(filepath.Join(p.dir, folder), os.DirFS("testdata/charts")))
	p.useCharts(filepath.Join(p.dir, folder))
	return folder
}
