//go:build full

package tests

import (
	"regexp"
	"testing"
)

func TestAMemberOpensArgoCDOnceTheHubLetsItIn(t *testing.T) {
	const (
		member = "arn:aws:iam::222222222222:role/platform-admin"
		// visitors is the example of docs/access.md.
		visitors = `addons: {argo-cd: {objects: [
			{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: argocd-visitors}, rules: [
				{apiGroups: [""], resources: [configmaps, services], verbs: [get]},
				{apiGroups: [""], resources: [pods], verbs: [get, list, watch]},
				{apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}]},
			{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: argocd-visitors},
				roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-visitors},
				subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: argocd-visitors}]}]}}`
	)
	p := newSandbox(t)
	p.set("dev", `hub: {cluster: hub, members: {stage: {account: "222222222222"}}}`)

	var password string
	p.step("the hub's admin gets in, and its context holds no credentials", func(t *testing.T) {
		p.up("dev")
		password = p.openArgoCD("dev").firstPassword()
		if config := p.ok("kubeconfig", "dev", "--sandbox", "--json"); regexp.MustCompile(`"token"|ACCESS_KEY|"client-key`).MatchString(config) {
			t.Errorf("the kubeconfig is\n%s", config)
		}
		p.start("kubeconfig", "stage", "--sandbox").exits(1, "none of the clusters of stage exists yet")
	})
	p.step("a member's admin finds the hub, and is refused", func(*testing.T) {
		p.start("argocd", "stage", "--sandbox").exits(1, "does not let you into Argo CD's namespace", "--role-arn")
	})
	p.step("an access entry lets it in", func(*testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.35", access: {"`+member+`": {groups: [argocd-visitors]}}}}`, visitors)
		p.up("dev")
		opened := p.openArgoCD("stage")
		opened.logIn(p.newArgoUser(), password).exits(0, "logged in successfully")
	})
}
