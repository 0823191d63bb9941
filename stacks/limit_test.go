package stacks

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/limit"
)

func TestALimitedUpdateRefusesAnotherClusterThatWasRebuilt(t *testing.T) {
	const cluster = "urn:pulumi:dev::keelson::" + urns.ExistingCluster
	s := newProject(t).valid(validDraft("dev").with(`clusters: {hub: {version: "1.35"}, shop: {existing: shop}}`))
	declare := func(endpoint string) (found string, err error) {
		account := &ledger.Account{Limit: limit.New("dev", []string{"hub"}, []apitype.ResourceV3{
			{Type: urns.ExistingCluster, URN: cluster + "::shop"},
			{
				Type: urns.KubernetesProvider, URN: cluster + "$" + urns.KubernetesProvider + "::shop", Parent: cluster + "::shop",
				Inputs: map[string]any{"clusterIdentifier": endpoint},
			},
		})}
		account.Limit.Widened = true
		result, err := s.dryRunSetting().Run(func(ctx *pulumi.Context) error { return s.Declare(accounted.With(ctx, account)) })
		for _, r := range result.Resources {
			if r.Type == urns.KubernetesProvider && r.Name == "shop" {
				found = fmt.Sprint(r.Inputs["clusterIdentifier"])
			}
		}
		return found, err
	}
	running, _ := declare("")
	if _, err := declare(running); err != nil || running == "" {
		t.Errorf("the cluster at %q is refused: %v", running, err)
	}
	if _, err := declare("https://before.example.com"); !strings.Contains(fmt.Sprint(err), "EKS no longer has the cluster shop") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingImageStopsOnlyAWholeUpdate(t *testing.T) {
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	image := strings.Replace(pinnedImage, "r.example.com", registry.Listener.Addr().String(), 1)
	for _, clusters := range [][]string{nil, {"hub"}} {
		s := newProject(t).valid(validDraft("dev").with(shopTeam, webApp(helmApp+"images: {a: "+image+"}")))
		s.options.Clusters, s.options.ImagesLoopbackOnly = clusters, true
		if _, err := s.dryRunSetting().Run(func(ctx *pulumi.Context) error { return s.offline(ctx).pinImages() }); (err == nil) != (clusters != nil) {
			t.Errorf("limited to %q: got %v", clusters, err)
		}
	}
}
