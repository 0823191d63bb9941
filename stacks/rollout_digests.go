package stacks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/dryrun"
	"github.com/keelson-platform/keelson/internal/declare/rings"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// digestRings sums up what each cluster gets in each ring. It goes by the planned resources, so that whatever changes
// them counts: a patch, a transform, or a new release of Keelson.
func (s *Stack) digestRings() (rollout.Digests, error) {
	if len(s.rollout.Rings) == 0 || s.ringDigests != nil {
		return s.ringDigests, nil
	}
	planned, err := s.dryRunSetting().Run(func(ctx *pulumi.Context) error {
		d := s.offline(ctx)
		return d.run(d.readSecrets, d.registerPatches, d.declareProviders, d.joinHub, d.declareNetwork, d.declareZone, d.declareClusters, d.declareAddons)
	})
	if err != nil {
		return nil, fmt.Errorf("plan what each ring receives: %w", err)
	}
	byCluster := map[string][]dryrun.Resource{}
	for _, r := range planned.Resources {
		if key := keyOfResource(r); key != "" && countsForRing(r) {
			byCluster[key] = append(byCluster[key], r)
		}
	}
	digests, throughHub := rollout.Digests{}, s.receivedThroughHub()
	for _, ring := range s.rollout.Rings {
		digests[ring.Number] = map[string]string{}
		for _, key := range ring.Clusters {
			all := s.received(s.Cluster(key), ring.Number, byCluster[key])
			if throughHub[key] != nil && ring.Number == s.rollout.RingOf(key) {
				all["hub"] = throughHub[key]
			}
			text, err := tree.JSON(all)
			if err != nil {
				return nil, fmt.Errorf("sum up what %s receives: %w", key, err)
			}
			digests[ring.Number][key] = rings.Digest(text)
		}
	}
	s.ringDigests = digests
	return digests, nil
}

// keyOfResource returns the first part of a resource's name, which is the key of the cluster that it belongs to, if any.
func keyOfResource(r dryrun.Resource) string {
	if parent := resource.URN(r.Parent); parent.IsValid() && parent.Type() == urns.EKSComponent {
		return parent.Name()
	}
	key, _, _ := strings.Cut(r.Name, "/")
	return key
}

// countsForRing leaves out providers and access entries, so that revoking someone's access takes no soak.
func countsForRing(r dryrun.Resource) bool {
	return r.Custom && r.Type != urns.AccessEntry && r.Type != urns.AccessPolicy && !strings.HasPrefix(r.Type, urns.ProviderPrefix)
}

// received returns what a cluster gets in a ring, out of its planned resources and its add-ons.
func (s *Stack) received(c *Cluster, ring int, planned []dryrun.Resource) addon.Values {
	all := addon.Values{}
	for _, r := range planned {
		if s.ringOfResource(c, r.Name) == ring {
			all[r.Type+" "+r.Name] = r.Inputs
		}
	}
	// A plan hides the whole of a text that holds a secret, and what Argo CD delivers is in no resource of the cluster.
	for _, step := range slices.Concat(c.Helm.Steps, c.GitOps.Steps) {
		if s.ringOfStep(c, step) == ring {
			all[step.String()] = s.contentOfStep(step)
		}
	}
	return all
}

// receivedThroughHub returns, for each cluster under Argo CD, where its parent Application reads its chart, and the patches
// of its Secret and of its ApplicationSet. The rest of those two is the add-ons, labels and other clusters.
func (s *Stack) receivedThroughHub() map[string]addon.Values {
	fleet, byCluster := s.gitOpsFleet(), map[string]addon.Values{}
	for key, set := range fleet.Sets() {
		byCluster[key] = addon.Values{"source": fleet.Source()}
		own := []string{set, gitops.SecretName(s.Name, key)}
		for _, r := range s.planned {
			if len(r.Patched) > 0 && slices.Contains(own, tree.Get[string](r.Inputs, "metadata", "name")) {
				byCluster[key][r.Type] = r.Patched
			}
		}
	}
	return byCluster
}

func (s *Stack) contentOfStep(step *addon.Step) addon.Values {
	r := step.Of
	content := addon.Values{"name": r.Addon.InstalledName(), "namespace": r.Addon.Namespace, "paused": r.Paused}
	if step.Phase == addon.Objects {
		for _, o := range r.Objects {
			content[addon.ObjectID(o)] = o
		}
		return content
	}
	content["chart"] = strings.Join([]string{r.Chart.Repo, r.Chart.Name, r.Chart.Version, r.Folder.Path, r.Folder.Digest}, " ")
	if step.Phase == addon.Release {
		content["values"], content["unstable"] = r.Values, fmt.Sprint(r.Unstable)
	}
	return content
}

// ringOfResource tells the hub's two rings apart by the names that package delivery gives. An add-on's roles go with its
// release, or with its objects if it has no chart.
func (s *Stack) ringOfResource(c *Cluster, name string) int {
	if !c.Hub {
		return s.rollout.RingOf(c.Key)
	}
	for _, step := range slices.Concat(c.Helm.Steps, c.GitOps.Steps) {
		chart, phase := urns.ChartName(c.Key, step.Of.Addon.InstalledName()), addon.Release
		if _, _, isObject := urns.ParseObjectName(name); isObject || !step.Of.HasChart() {
			phase = addon.Objects
		} else if name == urns.CRDsName(chart) {
			phase = addon.CRDs
		}
		if step.Phase == phase && strings.HasPrefix(name, chart+"/") {
			return s.ringOfStep(c, step)
		}
	}
	return rollout.HubRing
}
