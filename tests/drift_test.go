package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestDrillDrift(t *testing.T) {
	const (
		previewRole = "arn:aws:iam::" + account + ":role/keelson-dev-preview"
		apiGroup    = `group=$(aws ec2 describe-security-groups --filters Name=group-name,Values=dev-shop-api --query 'SecurityGroups[0].GroupId' --output text); `
		https       = ` --group-id $group --protocol tcp --port 443 --cidr `
		byHand      = "?fieldManager=kubectl-edit"
		values      = "/api/v1/namespaces/kube-system/configmaps/metrics-server-values"
		// stored lists the bucket's versions and delete markers, so a lock that came and went shows too.
		stored = `aws s3api list-object-versions --bucket example-dev --query '[Versions, DeleteMarkers][][Key, VersionId]' --output text`
	)
	p := newSandbox(t)
	p.set("dev", `ci: {github: example/platform}`, `addons: {metrics-server: {}}`,
		`access: {admins: ["`+admin+`"], publicCidrs: [203.0.113.0/24], privateFrom: [10.99.0.0/16]}`,
		`clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}}`)
	p.up("dev")
	hub, shop := p.cluster("dev", "hub"), p.cluster("dev", "shop")
	metrics := deployment("kube-system", "metrics-server")
	drift := func(flags ...string) *run {
		return p.start(append([]string{"drift", "dev", "--sandbox"}, flags...)...)
	}
	replicas := func(c cluster) any { return c.get(metrics)["spec"].(object)["replicas"] }

	p.step("a fresh stack is clean, whatever its file says now", func(*testing.T) {
		// Self-heal would undo the edit below before anyone saw it.
		p.set("dev", `clusters: {hub: {version: "1.35"}, shop: {version: "1.35", paused: true, addons: {metrics-server: {values: {note: held}}}}}`)
		drift().exits(0, "dev has no drift")
		p.up("dev")
	})
	p.step("hand edits are reported to the preview role, and nothing is written", func(t *testing.T) {
		synced := shop.text(values, "data", "values.json")
		hub.patch(metrics+byHand, "spec.replicas", 3)
		hub.delete(values)
		hub.patch(argoSecrets+"dev.cluster.hub"+byHand, "stringData.name", "hunter2")
		hub.patch(argoAPI+"appprojects/default"+byHand, "spec.sourceRepos", []string{"*"})
		shop.patch(metrics+byHand, "spec.replicas", 4)
		shop.patch(metrics+byHand, "spec.template.spec.hostPID", true)
		before := p.inShell("dev", apiGroup+"aws ec2 revoke-security-group-ingress"+https+"10.99.0.0/16 >&2; "+
			"aws ec2 authorize-security-group-ingress"+https+"0.0.0.0/0 >&2; "+stored).exits(0, ".pulumi/stacks/")

		type field struct {
			Path             string
			Expected, Actual any
		}
		printed := drift("--json", "--as", previewRole).exits(2)
		var got []string
		for _, f := range decode[struct {
			Drift []struct {
				Layer, Cluster, Resource, Change string
				Fields                           []field
			}
		}](t, printed).Drift {
			resource, _, _ := strings.Cut(f.Resource, " rule sgr-")
			got = append(got, fmt.Sprint(f.Layer, " ", f.Cluster, " ", resource, " ", f.Change, " ", f.Fields))
		}
		want := []string{
			"argocd shop Deployment/kube-system/metrics-server edited [{spec.replicas 1 4} {spec.template.spec.hostPID <nil> true}]",
			"aws  SecurityGroup shop/api added [{ingress <nil> tcp 443 from 0.0.0.0/0}]",
			"aws  SecurityGroupRule shop/api/10.99.0.0/16 deleted [{ingress tcp 443 from 10.99.0.0/16 <nil>}]",
			"helm hub ConfigMap/kube-system/metrics-server-values deleted []",
			"helm hub Deployment/kube-system/metrics-server edited [{spec.replicas 1 3}]",
			"pulumi hub AppProject/argocd/default edited [{spec.sourceRepos [] [*]}]",
			"pulumi hub Secret/argocd/dev.cluster.hub edited [{data.name (hidden) (hidden)}]",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if after := p.inShell("dev", stored).exits(0); after != before {
			t.Errorf("the bucket held:\n%s\nand now holds:\n%s", before, after)
		}

		p.startUp("dev", "--repair").exits(0, "it will repair this drift", "spec.replicas: expected 1, actual 4 (by kubectl-edit)")
		if replicas(hub) != 1.0 || replicas(shop) != 1.0 || !hub.has(values) {
			t.Errorf("the Deployments have %v and %v replicas, and the ConfigMap is back: %t", replicas(hub), replicas(shop), hub.has(values))
		}
		if now := shop.text(values, "data", "values.json"); now != synced {
			t.Errorf("the repair let through what the pause holds back: %s", now)
		}
		drift().exits(0, "dev has no drift")
	})
	p.step("with an API server down, drift cannot tell and the state keeps everything", func(t *testing.T) {
		hub.patch(metrics+byHand, "spec.replicas", 2)
		p.ok("sandbox", "stop", "dev", "shop")
		drift().exits(1, "shop: could not tell: the cluster is unreachable", "spec.replicas: expected 1, actual 2")
		p.startUp("dev", "--repair").exits(1, "the repair needs every cluster")
		p.startUp("dev", "--refresh").exits(1, "unreachable")
		p.ok("sandbox", "start", "dev", "shop")
		p.wantNoChanges("dev") // what had dropped out would be created
	})
}
