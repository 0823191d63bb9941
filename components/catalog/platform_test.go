package catalog_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

func TestExternalSecretsReadsOnlyItsClustersPrefix(t *testing.T) {
	expectAt(t, configured(t, catalog.ExternalSecrets, shop(), "{}"), map[string]string{
		"Objects.0.spec": "{provider: {aws: {service: SecretsManager, region: us-east-1, prefix: dev-shop/}}}",
		"Roles.0.Statements.Statement.0.Resource": `["arn:aws:secretsmanager:us-east-1:111111111111:secret:dev-shop/*"]`,
		"Roles.0.Statements.Statement.1":          "null",
	})
}

func TestExternalSecretsTakesAPrefixNamespacesAndKeys(t *testing.T) {
	install := configured(t, catalog.ExternalSecrets, shop(), customSettings(catalog.ExternalSecrets))
	expectAt(t, install.Objects, map[string]string{"0.spec.provider.aws.prefix": "shared/", "0.spec.conditions": "[{namespaces: [shop]}]"})
	expectAt(t, granting(t, install, "secretsmanager:GetSecretValue"), map[string]string{
		"Resources": `["arn:aws:secretsmanager:us-east-1:111111111111:secret:shared/*"]`,
	})
	expectAt(t, granting(t, install, "kms:Decrypt"), map[string]string{"Resources": `["arn:aws:kms:us-east-1:111111111111:key/abc"]`})
}

func TestPrometheusSelectsEveryMonitorAndSkipsWhatEKSHides(t *testing.T) {
	expectAt(t, configured(t, catalog.KubePrometheusStack, shop(catalog.CertManager), "{}"), map[string]string{
		"Values.prometheus.prometheusSpec.serviceMonitorSelectorNilUsesHelmValues": "false",
		"Values.prometheus.prometheusSpec.podMonitorSelectorNilUsesHelmValues":     "false",
		"Values.prometheus.prometheusSpec.ruleSelectorNilUsesHelmValues":           "false",

		"Values.kubeEtcd.enabled": "false", "Values.kubeScheduler.enabled": "false", "Values.kubeControllerManager.enabled": "false",
		"NeedsKinds": "null", "NeedsReady": "null",
	})
}

func TestPrometheusKeepsItsMetricsWithinItsVolume(t *testing.T) {
	const spec, claim = "prometheus.prometheusSpec.", "prometheus.prometheusSpec.storageSpec.volumeClaimTemplate.spec."
	c := shop()
	expectAt(t, configured(t, catalog.KubePrometheusStack, c, "{retention: 4w, storageGiB: 10}").Values, map[string]string{
		spec + "retention": "4w", spec + "retentionSize": "8192MiB", claim + "resources.requests.storage": "10Gi", claim + "storageClassName": "gp3",
	})
	expectAt(t, configured(t, catalog.KubePrometheusStack, c, "storageGiB: 0").Values, map[string]string{
		spec + "storageSpec": "null", "alertmanager.alertmanagerSpec.storage": "null",
	})
	c.Existing = true
	expectAt(t, configured(t, catalog.KubePrometheusStack, c, "{}").Values, map[string]string{claim + "storageClassName": "null"})
	expectAt(t, configured(t, catalog.KubePrometheusStack, c, "storageClass: fast").Values, map[string]string{claim + "storageClassName": "fast"})
}

func TestGrafanasRandomPasswordIsLeftAloneAndAGivenOneIsNot(t *testing.T) {
	expectAt(t, configured(t, catalog.KubePrometheusStack, shop(), "{}"), map[string]string{
		"Values.grafana.adminPassword": "null", "Unstable.0.kind": "Secret", "Unstable.1.kind": "Deployment",
	})
	expectAt(t, configured(t, catalog.KubePrometheusStack, shop(), "grafana: {adminSecret: mine}"), map[string]string{
		"Values.grafana.admin.existingSecret": "mine", "Unstable": "null",
	})
	expectAt(t, configured(t, catalog.KubePrometheusStack, shop(), "grafana: {adminPassword: SECRET}"), map[string]string{"Unstable": "null"})
}

func TestKyvernoCannotBlockTheClustersRecovery(t *testing.T) {
	expectAt(t, configured(t, catalog.Kyverno, shop(catalog.Karpenter), customSettings(catalog.Kyverno)).Values, map[string]string{
		"config.webhooks.namespaceSelector.matchExpressions": "[{key: kubernetes.io/metadata.name, operator: NotIn, values: [argocd, kube-system, kyverno, vault]}]",
		"config.matchConditions.0.expression":                `"request.userInfo.username != 'system:serviceaccount:kube-system:karpenter'"`,
		"features.excludeBootstrapResources.enabled":         "true",
	})
}

func TestKyvernoHasNoPreDeleteHooksUnderArgoCD(t *testing.T) {
	c := shop()
	expectAt(t, configured(t, catalog.Kyverno, c, "{}").Values, map[string]string{"webhooksCleanup": "null"})
	c.GitOps = true
	expectAt(t, configured(t, catalog.Kyverno, c, "{}").Values, map[string]string{"webhooksCleanup.enabled": "false"})
}

func TestRolloutsDashboardIsOffUnlessAskedForAndThenReadOnly(t *testing.T) {
	expectAt(t, configured(t, catalog.ArgoRollouts, shop(), "{}").Values, map[string]string{"dashboard.enabled": "false"})
	expectAt(t, configured(t, catalog.ArgoRollouts, shop(), "dashboard: true").Values, map[string]string{"dashboard.enabled": "true", "dashboard.readonly": "true"})
}

func TestImageUpdaterReadsTheHubsRegistryOnceArgoCDIsReady(t *testing.T) {
	c := shop()
	c.Region = "cn-north-1"
	install := configured(t, catalog.ArgoCDImageUpdater, c, "{}")
	expectAt(t, install.Values, map[string]string{"config.registries.0.prefix": "111111111111.dkr.ecr.cn-north-1.amazonaws.com.cn"})
	expectAt(t, granting(t, install, "ecr:ListImages"), map[string]string{"Resources": `["arn:aws-cn:ecr:cn-north-1:111111111111:repository/*"]`})
	if len(install.NeedsReady) != 1 || install.NeedsReady[0].Name != "argo-cd" {
		t.Errorf("waits for %v, want Argo CD", install.NeedsReady)
	}
	expectAt(t, configured(t, catalog.ArgoCDImageUpdater, c, "registries: []").Roles, map[string]string{"0": "null"})
}

func TestImageUpdaterLogsInToEachRegistryInItsOwnRegion(t *testing.T) {
	install := configured(t, catalog.ArgoCDImageUpdater, shop(), customSettings(catalog.ArgoCDImageUpdater))
	expectAt(t, install.Values, map[string]string{"config.registries.0.credentials": "ext:/scripts/ecr-0.sh"})
	expectAt(t, granting(t, install, "ecr:ListImages"), map[string]string{"Resources": `["arn:aws:ecr:eu-west-1:022222222222:repository/shop/*"]`})

	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "aws"), []byte("#!/bin/sh\necho \"$*\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	login := exec.CommandContext(t.Context(), "/bin/sh", "-c", tree.Get[string](install.Values, "authScripts", "scripts", "ecr-0.sh"))
	login.Env = []string{"PATH=" + bin}
	if got, err := login.Output(); err != nil || string(got) != "AWS:ecr get-login-password --region eu-west-1" {
		t.Errorf("the script prints %q, %v", got, err)
	}
}

func TestFluxGetsARoleOnlyForTheRepositoriesItIsGiven(t *testing.T) {
	expectAt(t, configured(t, catalog.Flux, shop(), "{}"), map[string]string{"Roles": "null"})
	install := configured(t, catalog.Flux, shop(), customSettings(catalog.Flux))
	expectAt(t, install, map[string]string{"Values.multitenancy.enabled": "true", "Values.sourceController.extraEnv.0.value": "us-east-1"})
	expectAt(t, granting(t, install, "ecr:BatchGetImage"), map[string]string{"Resources": `["arn:aws:ecr:us-east-1:111111111111:repository/charts/*"]`})
}

func TestFluxStandbysGetTheBudgetsThatTheChartLacks(t *testing.T) {
	c := shop()
	c.HighAvailability = true
	expectAt(t, resolved(c, catalog.Flux).Addons[0].Objects, map[string]string{
		"0.kind": "PodDisruptionBudget", "0.metadata.namespace": "flux-system",
		"0.spec.selector.matchLabels.app": "helm-controller", "1.spec.selector.matchLabels.app": "kustomize-controller",
	})
}
