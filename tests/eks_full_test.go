//go:build full

package tests

import (
	"fmt"
	"strings"
	"testing"
)

// withRole is a chart of the stack's own, with a role and a pod that uses it.
func withRole(name string) string {
	return fmt.Sprintf(`%[1]s: {repo: "https://charts.example.com", version: 1.0.0, namespace: %[1]s, serviceAccount: %[1]s,
		iam: [{actions: ["s3:ListAllMyBuckets"], resources: ["*"]}], values: {standInObjects: [
			{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s, namespace: %[1]s}},
			{apiVersion: apps/v1, kind: Deployment, metadata: {name: user, namespace: %[1]s}, spec: {selector: {matchLabels: {app: user}},
				template: {metadata: {labels: {app: user}}, spec: {serviceAccountName: %[1]s, containers: [{name: user, image: user.invalid/user}]}}}}]}}`, name)
}

func TestDrillsOnWhatEKSDoesUnasked(t *testing.T) {
	const (
		// A role that IAM has may do only what its policies allow, so someone else makes it.
		asOwner   = `eval "$(keelson sandbox env dev --as arn:aws:iam::` + account + `:user/owner)"; `
		allRights = ` --role-name admin --policy-arn arn:aws:iam::aws:policy/AdministratorAccess; `
		makeAdmin = `aws iam create-role --role-name admin --assume-role-policy-document '{"Version": "2012-10-17", "Statement":
			[{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "arn:aws:iam::` + account + `:root"}}]}'
			aws iam attach-role-policy` + allRights
		shopLogs = `aws logs describe-log-groups --log-group-name-prefix /aws/eks/dev-shop/ --query 'logGroups[].[logGroupName, retentionInDays]' --output text`
		hubOnly  = `clusters: {hub: {version: "1.35"}}`
		both     = `clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}}`
	)
	p := newSandbox(t)
	p.env = append(p.env, "KEELSON_IDENTITY_WAIT=10s")
	p.set("dev", both, `tags: {sandbox.keelson.dev/identity-after: 10s}`, `logDays: 14`, `dns: {zone: dev.example.com}`)

	p.step("no pod comes before its association is effective", func(t *testing.T) {
		p.inShell("dev", asOwner+makeAdmin).exits(0)
		p.up("dev")
		p.set("dev", "addons: {"+withRole("store")+"}")
		wantRows(t, p.up("dev"), `hub store \S+ helm Synced Healthy`, `shop store \S+ argocd Synced Healthy`)
	})
	p.step("a zonal shift that was tried by hand stops no update", func(*testing.T) {
		p.inShell("dev", "aws eks update-cluster-config --name dev-hub --zonal-shift-config enabled=false").exits(0)
		p.up("dev", "--refresh")
	})
	p.step("the entries of roles that were deleted are repaired, the caller's own too", func(*testing.T) {
		p.inShell("dev", asOwner+"aws iam detach-role-policy"+allRights+"aws iam delete-role --role-name admin; "+makeAdmin).exits(0)
		var drift *run
		eventually(p.t, "the API servers have forgotten the caller's token", func() bool {
			drift = p.start("drift", "dev", "--sandbox")
			<-drift.ended
			return strings.Count(drift.stdout.String(), "the cluster is unreachable") == 2
		})
		drift.exits(1, "role/admin was deleted and made again")
		// A request that ACM has given up is drift too, and must not stand in the way. So young a one is renewed only if it is awaited.
		p.set("dev", `dns: {zone: dev.example.com, delegated: true}`)
		p.inShell("dev", `aws acm add-tags-to-certificate --tags Key=sandbox:status,Value=VALIDATION_TIMED_OUT --certificate-arn "$(`+
			`aws acm list-certificates --query 'CertificateSummaryList[0].CertificateArn' --output text)"`).exits(0)
		p.up("dev", "--repair")
		p.inShell("dev", `aws iam delete-role --role-name "$(aws iam list-roles --path-prefix /keelson/dev-hub/ --query 'Roles[-1].RoleName' --output text)"`).exits(0)
		p.startUp("dev", "--repair").exits(0, "the entry will not admit a new one")
		p.start("drift", "dev", "--sandbox").exits(0, "dev has no drift")
	})
	p.step("a cluster comes back to the log group that EKS has left", func(*testing.T) {
		p.set("dev", hubOnly)
		p.up("dev", "--allow-delete", "cluster/shop")
		p.inShell("dev", shopLogs).exits(0, "/aws/eks/dev-shop/cluster\tNone")
		p.set("dev", both)
		p.up("dev")
		p.inShell("dev", shopLogs).exits(0, "/aws/eks/dev-shop/cluster\t14")
		p.wantNoChanges("dev")
	})
	p.step("without the wait, a pod never gets credentials", func(*testing.T) {
		p.env = append(p.env, "KEELSON_IDENTITY_WAIT=1ms")
		p.inShell("dev", "aws eks tag-resource --tags sandbox.keelson.dev/identity-after=1h --resource-arn arn:aws:eks:us-east-1:"+account+":cluster/dev-shop").exits(0)
		p.set("dev", `clusters: {hub: {version: "1.35"}, shop: {version: "1.35", addons: {`+withRole("early")+`}}}`)
		p.up("dev", "--no-wait")
		shop := p.cluster("dev", "shop")
		eventually(p.t, "the pod crashes", func() bool {
			return strings.Contains(fmt.Sprint(shop.get("/api/v1/namespaces/early/pods")), "admitted before its Pod Identity association")
		})
	})
}
