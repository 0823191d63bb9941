package stacks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/sqs"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

// ringed has a canary for each delivery. The hub and shop come last.
func ringed() draft {
	return validDraft("dev").with("rollout: {rings: [{tier: canary}]}", ringedClusters(""),
		"addons: {metrics-server: {}, kube-prometheus-stack: {}, cert-manager: {email: a@example.com}, aws-load-balancer-controller: {}, external-secrets: {}}")
}

func ringedClusters(shop string) string {
	const canary = `{version: "1.35", labels: {tier: canary}, delivery: `
	return `clusters: {hub: {version: "1.35"}, a: ` + canary + `argocd}, f: ` + canary + `flux}, h: ` + canary + `helm}, shop: {version: "1.35", ` + shop + `}}`
}

func TestARolloutIsChecked(t *testing.T) {
	checkEach(t, validDraft("dev").with(withCluster("shop", "labels: {tier: canary}")), [][2]string{
		{"rollout: {rings: [{tier: canary}], soak: 0s}", ""},
		{"rollout: {rings: [{keelson.dev/cluster: hub}]}", ""},
		{"rollout: {rings: [{tier: canary}], soak: soon}", "rollout.soak: …not a duration…like 90s"},
		{"rollout: {rings: [{tier: canary}], soak: -1m}", "rollout.soak: …not a duration"},
		{"rollout: {rings: [{}]}", "rollout.rings[0]: …would take every cluster"},
		{"rollout: {rings: [{tier: canray}]}", "warning: rollout.rings[0]: picks no cluster"},
		{"rollout: {rings: [{tier: canary}, {tier: canary}]}", "warning: rollout.rings[1]: picks no cluster"},
		{"rollout: {soak: 1m}", "warning: rollout.soak: has no effect"},
	})
}

func TestAClusterIsInTheFirstRingThatPicksIt(t *testing.T) {
	s := newProject(t).valid(ringed().with("rollout: {rings: [{tier: canary, keelson.dev/delivery: helm}, {tier: none}, {tier: canary}]}"))
	var got []string
	for _, ring := range s.rollout.Rings {
		got = append(got, fmt.Sprint(ring.Number, ring.Clusters))
	}
	if want := "0 [hub]|1 [h]|3 [a f]|4 [hub shop]"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestARingIsKeyedOnAllThatItReceivesAndNoMore(t *testing.T) {
	before, err := newProject(t).valid(ringed()).digestRings()
	if err != nil {
		t.Fatal(err)
	}
	addons := func(from, to string) string {
		return strings.Replace(ringed().sections[len(ringed().sections)-1], from, to, 1)
	}
	const everyAddon, everyNode = "1/a 1/f 1/h 2/hub 2/shop", "0/hub 1/a 1/f 1/h 2/shop"
	for edit, want := range map[string]string{
		addons("metrics-server: {}", "metrics-server: {values: {replicas: 3}}"):                                                         everyAddon,
		addons("metrics-server: {}", "metrics-server: {version: 3.12.0}"):                                                               everyAddon,
		addons("a@example.com", "b@example.com"):                                                                                        everyAddon,
		addons("kube-prometheus-stack: {}", "kube-prometheus-stack: {values: {x: 1}}"):                                                  everyAddon,
		addons("kube-prometheus-stack: {}", "kube-prometheus-stack: {version: 88.0.0}"):                                                 "0/hub " + everyAddon, // Argo CD needs its CRDs.
		addons("metrics-server: {}", "metrics-server: {}, argo-cd: {values: {x: 1}}"):                                                   "0/hub",
		"nodeGroups: {system: {diskGiB: 77}}":                                                                                           everyNode,
		"eksAddons: {coredns: {values: {replicaCount: 3}}}":                                                                             everyNode,
		"patches: [{type: " + urns.LaunchTemplate + ", name: h/*, set: {ebsOptimized: 'true'}}]":                                        "1/h",
		strings.Replace(ringedClusters(""), `shop: {version: "1.35"`, `shop: {version: "1.36"`, 1):                                      "2/shop",
		`gitops: {repo: "https://git.example.com/platform.git", revision: v2}`:                                                          "1/a 1/f 2/shop",
		`patches: [{type: "kubernetes:argoproj.io/v1alpha1:ApplicationSet", name: infra-charts, set: {spec: {goTemplateOptions: []}}}]`: "2/shop",
		ringedClusters("paused: true"):                                                                                                  "2/shop",
		ringedClusters("labels: {team: web}"):                                                                                           "",
		"rollout: {rings: [{tier: canary}], soak: 1h}":                                                                                  "",
		`access: {admins: ["arn:aws:iam::111111111111:role/other"], publicCidrs: [203.0.113.0/24]}`:                                     "",
	} {
		after, err := newProject(t).valid(ringed().with(edit)).digestRings()
		var changed []string
		for ring, digests := range after {
			for key, digest := range digests {
				if before[ring][key] != digest {
					changed = append(changed, fmt.Sprint(ring, "/", key))
				}
			}
		}
		if slices.Sort(changed); err != nil || strings.Join(changed, " ") != want {
			t.Errorf("%s\nchanges %q, want %s: %v", edit, changed, want, err)
		}
	}
}

// declaredOrder returns the resources of an update as "TYPE NAME", in the order in which Pulumi hears of them.
func declaredOrder(s *Stack, running ...string) (order []string, err error) {
	before := s.inventory()
	before.Rollout = rollout.State{Complete: map[string]bool{}}
	for _, key := range running {
		before.Rollout.Complete[key] = true
	}
	var mu sync.Mutex
	_, err = s.dryRunSetting().Run(func(ctx *pulumi.Context) error {
		if err := ctx.RegisterResourceTransform(func(_ context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
			mu.Lock()
			defer mu.Unlock()
			order = append(order, r.Type[strings.LastIndex(r.Type, ":")+1:]+" "+r.Name)
			return nil
		}); err != nil {
			return err
		}
		return s.Declare(accounted.With(ctx, ledger.Compare(before, s.inventory())))
	})
	return order, err
}

// A ring that waited for a resource of a later one would never end, so this also finds such a deadlock.
func TestEveryResourceLiesBetweenTheMarkersOfItsRing(t *testing.T) {
	s := newProject(t).valid(ringed().with(`charts: {mirror: "oci://111111111111.dkr.ecr.us-east-1.amazonaws.com/charts", ` +
		`repositories: {ecr: {url: "oci://111111111111.dkr.ecr.us-east-1.amazonaws.com/charts"}}}`))
	order, err := declaredOrder(s, "hub", "a", "f", "h", "shop")
	if err != nil {
		t.Fatal(err)
	}
	for ring, members := range [][]string{
		{"NodeGroup hub/system", "Addon hub/coredns", "Release hub/argo-cd/release", "ConfigMap hub/kube-prometheus-stack/crds", "Release hub/external-secrets/release"},
		{
			"NodeGroup a/system", "Addon f/vpc-cni", "Release h/metrics-server/release", "ConfigMap h/cert-manager/crds", "ApplicationSet infra-charts.ring-1",
			"Secret a/registration", "HelmRelease f/flux/HelmRelease.helm.toolkit.fluxcd.io/flux-system/metrics-server",
		},
		{
			"NodeGroup shop/system", "Release hub/metrics-server/release", "Release hub/kube-prometheus-stack/release", "ApplicationSet infra-charts",
			"Secret shop/registration", "Secret hub/registration",
		},
	} {
		start, gate := slices.Index(order, "Start "+urns.RingName(ring)), slices.Index(order, "Gate "+urns.RingName(ring))
		if ring > 0 && slices.Index(order, "Gate "+urns.RingName(ring-1)) > start {
			t.Errorf("ring %d starts before the gate of the one before", ring)
		}
		for _, member := range members {
			if at := slices.Index(order, member); start < 0 || at < start || at > gate {
				t.Errorf("%s is at %d, outside ring %d, which lasts from %d to %d", member, at, ring, start, gate)
			}
		}
	}
}

func TestStoppingAfterARingLeavesOutOnlyTheRunningClustersOfLaterOnes(t *testing.T) {
	s := newProject(t).valid(ringed().with(ringedClusters("delivery: helm")))
	s.rollout.Through = new(0)
	order, err := declaredOrder(s, "hub", "a", "f", "h")
	if err == nil || !strings.Contains(err.Error(), rollout.ErrStopped.Error()) {
		t.Fatalf("got %v", err)
	}
	for resource, want := range map[string]bool{
		"Gate ring-0": true, "Release shop/metrics-server/release": true, "Secret shop/registration": true,
		"Start ring-1": false, "NodeGroup a/system": false, "Release h/metrics-server/release": false, "Release hub/metrics-server/release": false,
	} {
		if slices.Contains(order, resource) != want {
			t.Errorf("%s is declared: %t, want %t", resource, !want, want)
		}
	}
}

// blocking is an add-on whose resources in AWS are in a component, which it finishes in the SDK's own way.
type blocking struct{ noSettings }

func (*blocking) Provision(ctx *pulumi.Context, name string, _ addon.Cluster, opts ...pulumi.ResourceOption) ([]pulumi.Resource, error) {
	var own pulumi.ResourceState
	if err := ctx.RegisterComponentResource("example:index:Queues", name, &own, opts...); err != nil {
		return nil, err
	}
	queue, err := sqs.NewQueue(ctx, name, nil, pulumi.Parent(&own))
	if err != nil {
		return nil, err
	}
	return []pulumi.Resource{queue}, ctx.RegisterResourceOutputs(&own, pulumi.Map{})
}

func TestAnAddonsResourcesInAWSWaitForTheirRingWithoutBlockingTheProgram(t *testing.T) {
	p := newProject(t)
	p.Addons = append(slices.Clip(p.Addons), &addon.Addon{
		Name: "queues", Namespace: "queues", Chart: addon.Chart{Repo: "https://charts.example.com", Name: "queues", Version: "1.0.0"},
		Settings: func() addon.Settings { return &blocking{} },
	})
	order, err := declaredOrder(p.valid(ringed().with("addons: {queues: {}, karpenter: {}}")), "hub", "a", "f", "h", "shop")
	if err != nil {
		t.Fatal(err)
	}
	for _, member := range []string{"Queue shop/queues", "Queue shop/karpenter-interruptions", "Role shop/karpenter-nodes"} {
		if slices.Index(order, member) < slices.Index(order, "Start ring-2") {
			t.Errorf("%s does not wait for its ring", member)
		}
	}
}
