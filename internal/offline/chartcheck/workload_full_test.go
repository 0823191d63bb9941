//go:build full

package chartcheck

import (
	"context"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
)

func TestARealAPIServerRefusesJustTheWorkloadsThatHaveAFlaw(t *testing.T) {
	plane, err := controlplane.Start(context.WithoutCancel(t.Context()), controlplane.Options{Dir: t.TempDir(), Tools: tools(t)})
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })
	client, err := kube.Connect(string(plane.Kubeconfig()))
	must(t, err)
	for _, w := range workloads {
		object := parse(t, w[0])
		kind := addon.KindOf(object)
		collection := kube.Resource(kind.Group+"/"+kind.Version, strings.ToLower(kind.Name)+"s").In("default")
		if err := client.DryRun().Create(t.Context(), collection, object, new(addon.Object)); (err != nil) != (w[1] != "") {
			t.Errorf("%s\nhas the flaw %q, and the server says %v", w[0], w[1], err)
		}
	}
}
