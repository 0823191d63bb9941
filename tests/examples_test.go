package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/examples"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/stacks"
)

const withExamples = "KEELSON_TEST_WITH_EXAMPLES"

// program is what the test binary runs as the keelson command.
func program() stacks.Program {
	if os.Getenv(withExamples) != "" {
		return examples.Program()
	}
	return stacks.New()
}

func TestTheCommandsSeeATeamsAdditions(t *testing.T) {
	p := newProject(t)
	content, err := os.ReadFile("../examples/Pulumi.dev.yaml")
	must(t, err)
	p.write("Pulumi.dev.yaml", string(content))
	p.start("check", "dev").exits(1, "keelson:addons.queue-operator: unknown add-on", "keelson:extensions.database: unknown extension")

	p.env = append(p.env, withExamples+"=1")
	p.ok("check", "dev")
	p.start("plan", "dev").exits(0, "aws:rds/instance:Instance", "queue-operator/objects")
	p.ok("render", "dev", "--out", "out")
	for file, text := range map[string]string{"extension-database.yaml": "refreshInterval: 5m", "queue-operator/objects.yaml": "replicas: 4"} {
		if rendered := p.read("out/clusters/shop/" + file); !strings.Contains(rendered, text) {
			t.Errorf("%s lacks %q:\n%s", file, text, rendered)
		}
	}
}

const exampleDatabase = `extensions: {database: {cluster: hub, namespace: orders}}`

// wantDatabaseSecret checks the example's ExternalSecret, as the real CRD has stored it, and what that leads to.
func wantDatabaseSecret(t *testing.T, p *project, secret object) {
	if tree.Get[string](secret, "spec", "target", "creationPolicy") != "Owner" {
		t.Fatalf("the real CRD has not given the ExternalSecret its defaults: %v", secret)
	}
	if got := tree.Get[string](secret, "spec", "refreshInterval"); got != "1m" {
		t.Errorf("its refresh interval is %q", got)
	}
	key := tree.Get[string](tree.Get[[]any](secret, "spec", "dataFrom")[0], "extract", "key")
	p.env = append(p.env, "KEY="+key)
	p.inShell("dev", `aws secretsmanager get-secret-value --secret-id "$KEY" --query SecretString --output text`).exits(0, `"password":`)

	policy := p.inShell("dev", `
		id=$(aws eks list-pod-identity-associations --cluster-name dev-hub --namespace external-secrets --query 'associations[0].associationId' --output text)
		role=$(aws eks describe-pod-identity-association --cluster-name dev-hub --association-id "$id" --query association.roleArn --output text)
		aws iam get-role-policy --role-name "${role##*/}" --policy-name database --query 'PolicyDocument.Statement[0]' --output json`)
	policy.exits(0, `"Allow"`, `"secretsmanager:GetSecretValue"`, `"`+key+`"`)
}
