//go:build full

package tests

import (
	"strings"
	"testing"
)

func TestCIRolesHaveTheRightsThatTheirJobsNeed(t *testing.T) {
	t.Run("plain", func(t *testing.T) { tryCIRoles(t, "/", "") })
	t.Run("bounded", func(t *testing.T) { tryCIRoles(t, "/platform/", "arn:aws:iam::"+account+":policy/boundary") })
}

// tryCIRoles has a stack without an admin in its account, so every command acts as the deploy role unless it names another.
func tryCIRoles(t *testing.T, path, boundary string) {
	const (
		vpc = `network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b], podCidr: 100.64.0.0/16, endpoints: [ecr.api],
  transitGateway: {id: tgw-0123456789abcdef0, routes: [10.200.0.0/16]}`
		hub = `clusters:
  hub:
    irsa: true
    fargate: {jobs: {selectors: [{namespace: jobs}]}}
    identityProvider: {issuerUrl: "https://id.example.com", clientId: kubernetes}
    nodeGroups: {ml: {instanceTypes: [p5.48xlarge], accelerator: nvidia, efa: true, zones: [us-east-1a]}}
    version: `
		owner = "arn:aws:iam::" + account + ":user/owner"
	)
	preview := "arn:aws:iam::" + account + ":role" + path + "keelson-dev-preview"
	p := newSandbox(t)
	p.set("dev", `ci: {github: example/platform}`, vpc+"}", hub+`"1.34"`,
		`access: {admins: ["arn:aws:iam::333333333333:role/admin"], publicCidrs: [203.0.113.0/24]}`,
		`iam: {path: `+path+`, permissionsBoundary: "`+boundary+`"}`, `dns: {zone: dev.example.com}`,
		`hub: {cluster: hub, members: {stage: {account: "222222222222"}}}`, `tags: {team: platform, old: "yes"}`,
		`addons: {karpenter: {}, external-dns: {}, aws-load-balancer-controller: {}, fluent-bit-collector: {}, velero: {}}`)
	as := func(principal, script string) *run {
		return p.inShell("dev", `eval "$(keelson sandbox env dev --as `+principal+`)"; `+script)
	}
	// The provider overlooks some denials, and would then miss drift.
	step := func(name string, run func()) {
		p.step(name, func(t *testing.T) {
			defer func() {
				if status := p.ok("sandbox", "status"); strings.Contains(status, "\ndenied ") {
					t.Error(status)
				}
			}()
			run()
		})
	}

	step("the deploy role creates it", func() {
		if boundary != "" {
			as(owner, `aws iam create-policy --policy-name boundary --policy-document '{"Version": "2012-10-17", "Statement":
				[{"Effect": "Allow", "NotAction": ["iam:*User*", "organizations:*"], "Resource": "*"}]}'`).exits(0)
		}
		p.up("dev")
		p.ok("status", "dev", "--sandbox")
	})
	step("both roles find no drift", func() {
		p.ok("drift", "dev", "--sandbox")
		p.ok("drift", "dev", "--sandbox", "--as", preview)
	})
	step("one previews an upgrade with other tags and IPv6, and the other makes it", func() {
		p.set("dev", vpc+", ipv6: true}", hub+`"1.35"`, `tags: {team: core}`, `logDays: 14`)
		wantChanges(p.t.(*testing.T), p.changes("dev", "--as", preview), []string{"create", "update"}, "update aws:eks/cluster:Cluster hub-eksCluster")
		p.up("dev")
	})
	step("the deploy role destroys it", func() { p.ok("destroy", "dev", "--sandbox") })
	p.step("the preview role writes nothing, and the deploy role does not widen its own rights", func(t *testing.T) {
		for action, command := range map[string]string{
			"s3:PutObject":   "s3api put-object --bucket example-dev --key .pulumi/stacks/keelson/dev.json",
			"ec2:CreateVpc":  "ec2 create-vpc --cidr-block 10.0.0.0/16",
			"iam:DeleteRole": "iam delete-role --role-name dev-hub-node",
			"kms:Encrypt":    "kms encrypt --key-id alias/keelson-secrets/dev --plaintext YQ==",
		} {
			as(preview, "! aws "+command).exits(0, "keelson-dev-preview/sandbox is not authorized to perform: "+action)
		}
		p.inShell("dev", "! aws iam attach-role-policy --role-name keelson-dev-deploy --policy-arn arn:aws:iam::aws:policy/AdministratorAccess").
			exits(0, "a statement in its policy")
		type denial struct{ Role, Action, Message string }
		if got := decode[struct{ Denials []denial }](t, p.ok("sandbox", "status", "--json")).Denials; len(got) != 5 || got[0].Role != preview {
			t.Errorf("the denials are %v", got)
		}
	})
}
