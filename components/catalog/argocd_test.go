package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// expectKeys is expectAt for the map at one dotted path, whose own keys hold dots. A nil value must be absent.
func expectKeys(t *testing.T, values addon.Values, path string, wants addon.Values) {
	t.Helper()
	got := tree.Get[addon.Values](values, strings.Split(path, ".")...)
	for key, want := range wants {
		if encoded(t, got[key]) != encoded(t, want) {
			t.Errorf("%s[%s] is %s, want %s", path, key, encoded(t, got[key]), encoded(t, want))
		}
	}
}

func TestArgoCDIsPrivateByDefaultAndEndsStuckSyncs(t *testing.T) {
	install := configured(t, catalog.ArgoCD, shop(), "{}")
	expectAt(t, install.Values, map[string]string{"server.ingress": "null", "redis-ha": "null", "applicationSet.allowAnyNamespace": "null"})
	expectKeys(t, install.Values, "configs.params", addon.Values{
		"controller.sync.timeout.seconds": "1200", "server.insecure": nil, "application.namespaces": nil,
	})
	expectKeys(t, install.Values, "configs.cm", addon.Values{"application.sync.impersonation.enabled": true, "admin.enabled": nil})
	if !strings.Contains(tree.Get[string](install.Values, "configs", "cm", "resource.customizations.health.argoproj.io_Application"), "comparedTo") {
		t.Error("Applications have no health check that looks at what they were compared to")
	}
	if len(install.NeedsReady) > 0 || len(install.Objects) > 0 {
		t.Errorf("waits for %v, and declares %v", install.NeedsReady, install.Objects)
	}
}

func TestArgoCDGivesUpEarlyOnUnreachableClustersAndKeepsItsRegion(t *testing.T) {
	values := configured(t, catalog.ArgoCD, shop(), "{}").Values
	expectKeys(t, values, "configs.params", addon.Values{"controller.status.processors": "50", "reposerver.parallelism.limit": "20"})
	expectKeys(t, values, "controller", addon.Values{"env": []addon.Values{{"name": "ARGOCD_K8S_TCP_TIMEOUT", "value": "5s"}}})
	expectKeys(t, values, "global", addon.Values{"env": []addon.Values{{"name": "AWS_REGION", "value": shop().Region}}})
}

func TestArgoCDShardsAreControllerReplicas(t *testing.T) {
	values := configured(t, catalog.ArgoCD, shop(), "shards: 4").Values
	expectAt(t, values, map[string]string{"controller.replicas": "4", "server.replicas": "1"})
	expectKeys(t, values, "configs.params", addon.Values{"controller.sharding.algorithm": "round-robin"})
}

func TestArgoCDsReplicatedRedisSurvivesDrainsAndUpdatesOnThreeNodes(t *testing.T) {
	c := shop()
	c.HighAvailability = true
	expectAt(t, configured(t, catalog.ArgoCD, c, "{}").Values["redis-ha"], map[string]string{
		"enabled": "true", "podDisruptionBudget.maxUnavailable": "1", "topologySpreadConstraints.enabled": "true",
		"haproxy.podDisruptionBudget.maxUnavailable": "1", "haproxy.hardAntiAffinity": "false",
	})
}

func TestArgoCDWatchesOtherNamespacesWithoutSCMGenerators(t *testing.T) {
	values := configured(t, catalog.ArgoCD, shop(), "namespaces: [team-a, team-b]").Values
	expectAt(t, values, map[string]string{"applicationSet.allowAnyNamespace": "true"})
	expectKeys(t, values, "configs.params", addon.Values{
		"application.namespaces":                        "team-a,team-b",
		"applicationsetcontroller.namespaces":           "argocd,team-a,team-b",
		"applicationsetcontroller.enable.scm.providers": "false",
	})
}

func TestArgoCDIngressIsInternalUnlessAddressesAreListed(t *testing.T) {
	const alb = "alb.ingress.kubernetes.io/"
	c := shop()
	internal := configured(t, catalog.ArgoCD, c, "ingress: {}")
	expectAt(t, internal.Values, map[string]string{"global.domain": "argocd.dev.example.com", "server.ingress.enabled": "true"})
	expectKeys(t, internal.Values, "server.ingress.annotations", addon.Values{
		alb + "scheme": "internal", alb + "inbound-cidrs": nil, alb + "certificate-arn": c.CertificateARN, alb + "ssl-redirect": "443",
	})
	if want := []*addon.Addon{catalog.AWSLoadBalancerController, catalog.ExternalDNS}; !slices.Equal(internal.NeedsReady, want) {
		t.Errorf("waits for %v, want %v", internal.NeedsReady, want)
	}

	public := configured(t, catalog.ArgoCD, c, "ingress: {host: cd, publicCidrs: [203.0.113.0/24, 198.51.100.7/32]}").Values
	expectAt(t, public, map[string]string{"global.domain": "cd.dev.example.com"})
	expectKeys(t, public, "server.ingress.annotations", addon.Values{
		alb + "scheme": "internet-facing", alb + "inbound-cidrs": "203.0.113.0/24,198.51.100.7/32",
	})
}

func TestArgoCDWarnsOfViewersCalledAdmin(t *testing.T) {
	install := configured(t, catalog.ArgoCD, shop(), `{ingress: {}, oidc: {issuer: "https://a", clientId: cd, admins: [platform], viewers: [admin]}}`)
	expectAt(t, install.Problems, map[string]string{"0.Setting": "[oidc, viewers]", "0.Warning": "true"})
}

func TestArgoCDSignInGivesRolesToListedGroupsOnly(t *testing.T) {
	install := configured(t, catalog.ArgoCD, shop(),
		`{ingress: {}, oidc: {issuer: "https://login.example.com", cliClientId: cli, clientId: cd, scopes: [openid], admins: [Platform Team], viewers: [dev]}}`)
	expectKeys(t, install.Values, "configs.rbac", addon.Values{
		"policy.default": "", "policy.csv": "g, Platform Team, role:admin\ng, dev, role:readonly\np, admin, *, *, *, deny\n",
	})
	expectKeys(t, install.Values, "configs.cm", addon.Values{
		"admin.enabled": false,
		"oidc.config":   `{"cliClientID":"cli","clientID":"cd","enablePKCEAuthentication":true,"issuer":"https://login.example.com","name":"SSO","requestedScopes":["openid"]}`,
	})
}

func TestArgoCDKeepsCredentialsInSecretsAndOutOfItsValues(t *testing.T) {
	install := configured(t, catalog.ArgoCD, shop(), customSettings(catalog.ArgoCD))
	if values := encoded(t, install.Values); strings.Contains(values, "secret key") || !strings.Contains(values, "$keelson-oidc:clientSecret") {
		t.Errorf("the values should only refer to the client secret: %s", values)
	}
	expectAt(t, install.Objects[0], map[string]string{
		"metadata":                "{name: keelson-oidc, labels: {app.kubernetes.io/part-of: argocd}}",
		"stringData.clientSecret": encoded(t, late.Secret("key")),
	})
}

func TestArgoCDRepositoriesBecomeCredentialTemplates(t *testing.T) {
	secret := encoded(t, late.Secret("key"))
	for settings, data := range map[string]string{
		`url: "https://a/b", password: SECRET`:                          `{type: git, url: "https://a/b", username: git, password: ` + secret + `}`,
		`url: "git@a:b", sshKey: SECRET`:                                `{type: git, url: "git@a:b", sshPrivateKey: ` + secret + `}`,
		`url: "https://a", charts: true, username: u, password: SECRET`: `{type: helm, url: "https://a", username: u, password: ` + secret + `}`,
		`url: "oci://a/b", password: SECRET`:                            `{type: helm, enableOCI: "true", url: a/b, username: git, password: ` + secret + `}`,
	} {
		expectAt(t, configured(t, catalog.ArgoCD, shop(), "repositories: {mine: {"+settings+"}}").Objects, map[string]string{
			"0.metadata":   "{name: keelson-repo-mine, labels: {argocd.argoproj.io/secret-type: repo-creds}}",
			"0.stringData": data,
		})
	}
}

func TestArgoCDRepositoryFromSecretsManagerNeedsExternalSecrets(t *testing.T) {
	const settings = `repositories: {mine: {url: "https://a/b", username: u, secretsManager: git}}`
	expectAt(t, configured(t, catalog.ArgoCD, shop(), settings).Objects[0], map[string]string{
		"spec.dataFrom.0.extract.key":          "git",
		"spec.target.template.data":            `{type: git, url: "https://a/b", username: u}`,
		"spec.target.template.metadata.labels": "{argocd.argoproj.io/secret-type: repo-creds}",
	})
	alone := []addon.Selection{{Addon: catalog.ArgoCD, Chart: catalog.ArgoCD.Chart, Settings: settingsOf(t, catalog.ArgoCD, settings)}}
	problems := addon.Resolve(shop(), alone, catalog.All()).Addons[0].Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Fix, "external-secrets") {
		t.Errorf("got %+v, want one refusal that names external-secrets", problems)
	}
}

func TestArgoCDCanAssumeOnlyItsOwnClustersRoles(t *testing.T) {
	c := shop()
	c.ManagedAccounts = []string{"111111111111", "222222222222"}
	roles := ":role" + names.ClusterRolePath(c.Name) + "*"
	expectAt(t, granting(t, configured(t, catalog.ArgoCD, c, "{}"), "sts:AssumeRole"), map[string]string{
		"Actions":   `["sts:AssumeRole", "sts:TagSession"]`,
		"Resources": encoded(t, []string{"arn:aws:iam::111111111111" + roles, "arn:aws:iam::222222222222" + roles}),
	})
}
