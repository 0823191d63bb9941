package examples

import (
	"os"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/keelsontest"
)

func TestTheOperatorComesAfterItsRoleAndCertManagerAndBeforeItsObject(t *testing.T) {
	plan := keelsontest.Plan(t, Program(), ".", "dev")

	for _, cluster := range []string{"hub", "shop"} {
		queue := "arn:aws:sqs:us-east-1:111111111111:dev-" + cluster + "-jobs"
		plan.Object(cluster, "queue-operator", "Worker", "jobs").Want("spec", map[string]any{"queue": queue, "replicas": 4})
		plan.Values(cluster, "queue-operator").Want("region", "us-east-1")
		plan.Find("RolePolicy", cluster+"/queue-operator/queue-operator").Want("policy.Statement.0.Resource", []string{queue})
		plan.WantStepOrder(cluster, "cert-manager/release", "queue-operator/release", "queue-operator/objects")
	}
	plan.WantOrder(plan.Find("ConfigMap", "hub/queue-operator/crds"), plan.Find("Release", "hub/queue-operator/release"), plan.Find("Worker", "jobs"))
	plan.WantOrder(plan.Find("RolePolicy", "hub/queue-operator/queue-operator"), plan.Find("Release", "hub/queue-operator/release"))
}

func TestTheOperatorTakesAtMost40Lines(t *testing.T) {
	source, err := os.ReadFile("operator/operator.go")
	if lines := strings.Count(string(source), "\n"); err != nil || lines > 40 {
		t.Errorf("it has %d lines: %v", lines, err)
	}
}

func TestOnlyItsClusterReachesTheDatabase(t *testing.T) {
	plan := keelsontest.Plan(t, Program(), ".", "dev")

	plan.Find("SecurityGroupRule", "database").Want("sourceSecurityGroupId", "(security group of dev-shop)")
	plan.Find("SubnetGroup", "database").Want("subnetIds", []string{"(id of network/private-a)", "(id of network/private-b)"})
	plan.Find("Instance", "database").Want("vpcSecurityGroupIds", []string{"(id of database)"})
}

func TestTheStoresRoleMayReadTheSecretThatTheExternalSecretNames(t *testing.T) {
	plan := keelsontest.Plan(t, Program(), ".", "dev")
	secret, store, policy := plan.Find("ExternalSecret", "database"), plan.Find("SecretStore", "database"), plan.Find("RolePolicy", "database")

	const arn = "(masterUserSecrets.secretArn of database)"
	secret.Want("spec.refreshInterval", "5m")
	secret.Want("spec.dataFrom.0.extract.key", arn)
	// With no role, credentials or prefix, the store reads that very key as the controller.
	store.Want("spec.provider.aws", map[string]string{"service": "SecretsManager", "region": "us-east-1"})
	policy.Want("role", plan.Find("aws:iam/role:Role", "shop/external-secrets/external-secrets").Get("name"))
	policy.Want("policy.Statement.0.Resource", []string{arn})
	policy.Want("policy.Statement.0.Action.1", "secretsmanager:GetSecretValue")
	plan.WantOrder(plan.Find("Instance", "database"), policy, secret)
	plan.WantOrder(plan.Find("ConfigMap", "keelson-extensions-dev"), store, secret)
}

func TestTheDatabaseIsGuardedInProduction(t *testing.T) {
	dir := keelsontest.Project(t, "prod", "addons: {external-secrets: {}}", "extensions: {database: {cluster: hub, namespace: orders}}")
	instance := keelsontest.Plan(t, Program(), dir, "prod").Find("Instance", "database")

	instance.Want("multiAz", true)
	instance.Want("deletionProtection", true)
	instance.Want("skipFinalSnapshot", false)
	if !instance.Protected {
		t.Error("Pulumi may delete it")
	}
}

func TestTheDatabaseRefusesSettingsThatCannotWork(t *testing.T) {
	dir := keelsontest.Project(t, "dev", "extensions: {database: {cluster: shop, refreshInterval: 0s}}")
	keelsontest.WantRefusal(t, Program(), dir, "dev", "enable the add-on external-secrets", "database.namespace", "database.refreshInterval")

	dir = keelsontest.Project(t, "dev", "extensions: {database: {cluster: shoq, namespace: orders}}")
	keelsontest.WantRefusal(t, Program(), dir, "dev", "must be a cluster that this stack creates")
}

func TestTheProfilesReachTheResources(t *testing.T) {
	keelsontest.Plan(t, Program(), keelsontest.Project(t, "prod"), "prod").Find("LogGroup", "shop").Want("retentionInDays", 731)
	keelsontest.Plan(t, Program(), keelsontest.Project(t, "scratch"), "scratch").Find("NodeGroup", "shop/system").Want("capacityType", "SPOT")
}
