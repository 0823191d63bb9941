package tests

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/internal/operate/fleet"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// declaredFleet is what the program declares on the hub for clusters that Argo CD delivers to.
type declaredFleet struct {
	// sets holds one ApplicationSet for each ring.
	projects, sets []object
	// secrets are by the cluster's key.
	secrets map[string]object
	// children is how many Applications each cluster's parent makes.
	children int
}

// declare plans the stack with these clusters. AWS's ids are placeholders, which no stand-in minds.
func (h *hubBench) declare(b *testing.B, keys []string, note string) declaredFleet {
	b.Helper()
	setBenchStack(h.planner, keys, note)
	planned := decode[plan.Plan](b, h.planner.ok("plan", "dev", "--json"))
	d := declaredFleet{secrets: map[string]object{}, children: len(slices.Concat(planned.Clusters[keys[0]].Waves...))}
	for _, r := range planned.Resources {
		labels := tree.Get[object](r.Inputs, "metadata", "labels")
		switch kind := r.Inputs["kind"]; {
		case kind == "AppProject" && labels != nil:
			d.projects = append(d.projects, r.Inputs)
		case kind == "ApplicationSet":
			d.sets = append(d.sets, r.Inputs)
		case kind == "Secret" && labels[gitops.DeliveryLabel] == "argocd":
			d.secrets[tree.Get[string](labels, gitops.ClusterLabel)] = r.Inputs
		}
	}
	return d
}

func (h *hubBench) applyOnHub(objects ...object) {
	h.p.t.Helper()
	for _, o := range objects {
		collection := argoAPI + strings.ToLower(tree.Get[string](o, "kind")) + "s/"
		if o["kind"] == "Secret" {
			collection = argoSecrets
		}
		h.hub.apply(collection+tree.Get[string](o, "metadata", "name"), o)
	}
}

// nudge does what `up` does while it waits, until stop is called. Without it, an Application whose pods are ready before
// Argo CD has seen its CRDs established waits minutes for the next periodic refresh.
func (h *hubBench) nudge(b *testing.B, clusters int) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	var nudging sync.WaitGroup
	nudging.Go(func() {
		for nudger := (&fleet.Nudger{Hub: h.hub.client, Stack: "dev"}); ctx.Err() == nil; time.Sleep(fleet.PollInterval(clusters)) {
			if err := nudger.Nudge(ctx); err != nil && ctx.Err() == nil {
				b.Errorf("nudging: %v", err)
			}
		}
	})
	return func() { cancel(); nudging.Wait() }
}

// secretFor returns a cluster's Secret with the two fields that a plan cannot know.
func (d declaredFleet) secretFor(key, server, config string) object {
	return tree.Merge(d.secrets[key], object{"stringData": object{"server": server, "config": config}})
}

// empty unregisters the nth live cluster, and deletes all that Argo CD put on it but the namespaces.
func (h *hubBench) empty(b *testing.B, n int) {
	b.Helper()
	c, key := h.live[n], h.keys[n]
	var paths []string
	for _, child := range h.apps.children(key) {
		for _, o := range child.Status.Resources {
			paths = append(paths, c.pathOf(o))
		}
	}
	h.hub.delete(argoSecrets + gitops.SecretName("dev", key))
	eventually(b, key+" has no Applications", func() bool {
		parentGone, children := !h.hub.has(applications+gitops.ParentName("dev", key)), h.apps.children(key)
		for _, child := range children {
			h.hub.deleteIfThere(applications + child.Metadata.Name)
		}
		return parentGone && len(children) == 0
	})
	for _, path := range paths {
		c.deleteIfThere(path)
	}
	eventually(b, key+" is empty", func() bool {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !c.has(path) })
		return len(paths) == 0 && len(tree.Get[[]any](c.get("/api/v1/pods?labelSelector=app.kubernetes.io/instance"), "items")) == 0
	})
}

func (c cluster) deleteIfThere(path string) {
	c.p.t.Helper()
	if err := c.client.Delete(c.p.t.Context(), kubetest.At(path)); !kube.IsNotFound(err) {
		must(c.p.t, err)
	}
}

func (c cluster) pathOf(o argo.Resource) string {
	c.p.t.Helper()
	root, apiVersion := "/apis", path.Join(o.Group, o.Version)
	if o.Group == "" {
		root = "/api"
	}
	at, err := c.client.Locate(c.p.t.Context(), apiVersion, o.Kind, o.Namespace, o.Name)
	must(c.p.t, err)
	plural := at.String()[:strings.IndexAny(at.String(), "./")]
	if at.Namespace != "" {
		plural = path.Join("namespaces", at.Namespace, plural)
	}
	return path.Join(root, apiVersion, plural, o.Name)
}
