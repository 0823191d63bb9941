//go:build full

package tests

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/sandbox"
)

func TestShippedProdKeepsItsWorkloads(t *testing.T) {
	p := newSandbox(t)
	committed := p.read("Pulumi.prod.yaml")
	p.step("it comes up, and cannot be destroyed", func(t *testing.T) {
		wantRows(t, p.up("prod"), `payments kyverno \S+ argocd Synced Healthy`, `shop kyverno \S+ argocd Synced Healthy`)
		p.start("destroy", "prod", "--sandbox").exits(1, "set keelson:protect to false")
		p.wantNoChanges("prod")
	})
	hub, shop := p.cluster("prod", "hub"), p.cluster("prod", "shop")

	p.step("an add-on goes only when it is named, and leaves its CRDs", func(t *testing.T) {
		const store = "/apis/external-secrets.io/v1/clustersecretstores/aws-secrets-manager"
		const leftOver = webhooks + "kyverno-resources"
		shop.apply(leftOver, object{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": object{
			"name": "kyverno-resources", "labels": object{"webhook.kyverno.io/managed-by": "kyverno"},
		}})
		controller := deployment("external-secrets", "external-secrets")
		p.write("Pulumi.prod.yaml", strings.Replace(committed, `shop: {version: "1.35"}`,
			`shop: {version: "1.35", addons: {external-secrets: {enabled: false}, kyverno: {enabled: false}}}`, 1))
		p.startUp("prod", "--remove-addon", "kyverno").exits(1, "--remove-addon external-secrets")

		// While its object cannot go, the controller must stay.
		shop.patch(store, "metadata.finalizers", []string{"example.com/hold"})
		up := p.startUp("prod", "--remove-addon", "external-secrets,kyverno")
		eventually(t, "the store is being deleted", func() bool { return shop.text(store, "metadata", "deletionTimestamp") != "" })
		hub.lookAgain("prod.shop")
		if hub.text(applications+"prod.shop.external-secrets", "metadata", "deletionTimestamp") != "" || !shop.has(controller) {
			t.Error("the controller must stay")
		}
		shop.patch(store, "metadata.finalizers", nil)
		up.exits(0)
		if shop.has(controller) || shop.has(store) || shop.has(leftOver) || !shop.has(crds+"clustersecretstores.external-secrets.io") {
			t.Error("the controller, its store and Kyverno's webhook must go, and the CRDs stay")
		}
		p.cluster("prod", "payments").uid(controller)
	})
	p.step("teams stay inside their projects", func(t *testing.T) { tryTeams(t, p) })

	workloads := map[string]string{}
	for _, path := range []string{deployment("cert-manager", "cert-manager"), issuer, crds + "clusterissuers.cert-manager.io"} {
		workloads[path] = shop.uid(path)
	}
	wantUntouched := func(t *testing.T) {
		t.Helper()
		for path, uid := range workloads {
			if shop.uid(path) != uid || shop.text(path, "metadata", "deletionTimestamp") != "" {
				t.Errorf("%s was deleted", path)
			}
		}
	}
	const parent, child = applications + "prod.shop", applications + "prod.shop.cert-manager"
	survive := func(name, casualty string, accident func()) {
		p.step("workloads survive "+name, func(t *testing.T) {
			eventually(t, "the Application is there", func() bool { return hub.has(casualty) })
			before := hub.uid(casualty)
			accident()
			eventually(t, "the Application is deleted", func() bool { return hub.text(casualty, "metadata", "uid") != before })
			wantUntouched(t) // a cascade would have come before the Application went
		})
	}
	label := func(value any) {
		hub.patch(argoSecrets+"prod.cluster.shop", "metadata.labels", object{"keelson.dev/stack": value})
	}
	survive("the deletion of their Application", child, func() { hub.delete(child) })
	p.step("workloads survive the cascading deletion that Argo CD's UI asks for", func(t *testing.T) {
		eventually(t, "the Application is synced", func() bool { return hub.text(child, "status", "sync", "status") == "Synced" })
		hub.patch(child, "metadata.finalizers", []string{"resources-finalizer.argocd.argoproj.io"})
		hub.delete(child)
		hub.lookAgain("prod.shop.cert-manager")
		p.start("status", "prod", "--sandbox").exits(2, "its Application is being deleted")
		p.up("prod")
		wantUntouched(t)
	})
	survive("the deletion of the parent", parent, func() { hub.delete(parent) })
	survive("the loss of a label", parent, func() { label(nil) })
	label("prod")
	survive("the deletion of the Secret", parent, func() { hub.delete(argoSecrets + "prod.cluster.shop") })
	p.step("status says what is lost, and up restores it", func(t *testing.T) {
		p.start("status", "prod", "--sandbox").exits(2, "the hub has no Secret for this cluster")
		p.up("prod", "--refresh")
	})
	survive("the deletion of the ApplicationSet", parent, func() { hub.delete(argoAPI + "applicationsets/prod.infra-charts") })

	p.step("status shows an unreachable cluster as such", func(t *testing.T) {
		p.inShell("prod", `
			for group in $(aws eks list-nodegroups --cluster-name prod-payments --query nodegroups --output text); do
				aws eks delete-nodegroup --cluster-name prod-payments --nodegroup-name "$group"
			done
			aws eks delete-cluster --name prod-payments`).exits(0)
		eventually(t, "the cluster is gone", func() bool {
			return len(decode[sandbox.Status](t, p.ok("sandbox", "status", "--json")).Clusters) == 2
		})
		wantRows(t, p.start("status", "prod", "--sandbox").exits(1), `payments - - argocd Unknown Unreachable`)
	})
}

func tryTeams(t *testing.T, p *project) {
	t.Helper()
	repo := decode[sandbox.Status](t, p.ok("sandbox", "status", "--json")).GitURL
	writeTeamSources(p)
	p.write("Pulumi.prod.yaml", p.read("Pulumi.prod.yaml")+`    argo-cd: {namespaces: [web-apps]}
  keelson:teams:
    web: {repos: ["`+repo+`"], clusters: [shop], namespaces: [web], sourceNamespace: web-apps}
`)
	p.up("prod")
	tryTeamLimits(t, p, "prod", "shop", "web", "web-apps")
}
