package stacks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/internal/base/names"
)

func withStatements(statements string) string {
	return "addons: {" + ownEntry("a", "iam: ["+statements+"]") + "}"
}

// inRegion returns a valid draft in another region.
func inRegion(region string) draft {
	return validDraft("dev").with("region: "+region,
		fmt.Sprintf("network: {cidr: 10.10.0.0/16, zones: [%[1]sa, %[1]sb]}", region),
		`access: {admins: ["arn:`+names.Partition(region)+`:iam::111111111111:role/admin"], privateFrom: [10.99.0.0/24]}`)
}

func TestStatementsAreHeldToIAMsGrammar(t *testing.T) {
	const all, first = `actions: ["*"], resources: ["*"]`, "addons.a.iam[0]"
	action := func(text string) string { return withStatements(`{actions: ["` + text + `"], resources: ["*"]}`) }
	resource := func(text string) string { return withStatements(`{actions: ["*"], resources: ["` + text + `"]}`) }
	condition := func(text string) string { return withStatements("{" + all + ", conditions: {" + text + "}}") }
	checkEach(t, validDraft("dev"), [][2]string{
		{withStatements("{sid: Read1, " + all + "}, {sid: read1, " + all + "}, {" + all + "}, {" + all + "}"), ""},
		{withStatements("{sid: read_all, " + all + "}"), first + ".sid: …letters and digits"},
		{withStatements("{sid: Read, " + all + "}, {sid: Read, " + all + "}"), "addons.a.iam[1].sid: …earlier statement"},
		{withStatements(`{actions: ["s3:GetObject"]}`), first + ": …incomplete"},

		{action(`S3:get?bject", "s3:*", "s3:*", "execute-api:Invoke`), ""},
		{action("GetObject"), first + ".actions[0]: …not an IAM action"},
		{action("s3::GetObject"), first + ".actions[0]: …not an IAM action"},
		{action("s*:GetObject"), first + ".actions[0]: …not an IAM action"},
		{action("s3: GetObject"), "warning: " + first + ".actions[0]: …matches no action"},

		{resource("arn:aws:s3:::home/${aws:PrincipalTag/team}/café ?/*"), ""},
		{resource(`arn:*:logs:*", "arn:aws:iam::*:root", "arn:aws:iam::*:*", "arn:aws:s3:us-east-1:111111111111:accesspoint/a`), ""},
		{resource("arn:aws:iam::${aws:PrincipalAccount}:role/a"), ""},
		{resource("widgets/*"), first + ".resources[0]: …not an ARN"},
		{resource("arn:aws:s3::widgets"), first + ".resources[0]: …not an ARN"},
		{resource("arn:aws-cn:s3:::widgets"), first + ".resources[0]: …partition…arn:aws:"},
		{resource("arn:aws:*:*:*:widgets"), first + ".resources[0]: …one service"},
		{resource("arn:aws:s3:us-east-1::widgets"), first + ".resources[0]: …has a region"},
		{resource("arn:aws:iam:us-east-1:111111111111:role/a"), first + ".resources[0]: …has a region"},
		{resource("arn:aws:iam::111111111111:role*"), first + ".resources[0]: …kind of IAM resource"},
		{resource("arn:aws:s3:::widgets/“a”"), first + ".resources[0]: …U+201C"},

		{condition(`"ForAnyValue:StringNotLikeIfExists": {"aws:ResourceTag/a:b": ["${aws:username}"]}, "Null": {"aws:TagKeys": ["true"]}`), ""},
		{condition(`DateLessThan: {"aws:CurrentTime": ["2030-01-01T00:00:00Z", "1893456000"]}`), ""},
		{condition(`StringEqual: {"aws:SourceVpc": [a]}`), first + ".conditions.StringEqual: …operator…StringEquals"},
		{condition(`"ForAllValue:StringLike": {"aws:TagKeys": [a]}`), first + ".conditions.ForAllValue:StringLike: …operator"},
		{condition(`DateLessThan: {"aws:CurrentTime": [tomorrow]}`), first + ".conditions.DateLessThan.aws:CurrentTime[0]: …not a date"},
		{condition(`StringEquals: {"aws:PrincipalTag/team": [東京]}`), first + ".conditions.StringEquals.aws:PrincipalTag/team[0]: …U+6771"},
		{condition(`StringEquals: {SourceVpc: [a]}`), "warning: " + first + ".conditions.StringEquals.SourceVpc: …no request"},

		{"addons: {" + ownEntry("a", "enabled: false, iam: [{sid: never-sent, "+all+"}]") + "}", ""},
	})
	checkEach(t, inRegion("us-gov-west-1"), [][2]string{
		{resource("arn:aws-us-gov:sqs:*:*:orders"), ""},
		{resource("arn:aws:sqs:*:*:orders"), first + ".resources[0]: …arn:aws-us-gov:"},
	})
}

func TestARolesPolicyHoldsAtMost10240CharactersBesidesSpaces(t *testing.T) {
	const shortest = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["*"],"Resource":["arn:aws:s3:::"]}]}`
	ofSize := func(n int) string {
		return withStatements(`{actions: ["*"], resources: ["arn:aws:s3:::   ` + strings.Repeat("x", n-len(shortest)) + `"]}`)
	}
	checkEach(t, validDraft("dev"), [][2]string{{ofSize(10240), ""}, {ofSize(10241), "addons.a.iam: …10241 characters"}})
}

// roleOf is the settings of an add-on that has nothing but a role.
type roleOf struct {
	policy func(addon.Cluster) awspolicy.Document
}

func (r *roleOf) Configure(c addon.Cluster) addon.Install {
	return addon.Install{Roles: []addon.Role{{ServiceAccounts: []string{"worker"}, Statements: r.policy(c)}}}
}

func TestAGoAddonsStatementsAreHeldToTheGrammarToo(t *testing.T) {
	everything := []string{"*"}
	p := newProject(t)
	p.Addons = append(p.Addons, &addon.Addon{
		Name: "mine", Namespace: "mine", Chart: addon.Chart{Repo: "https://charts.example.com", Name: "mine", Version: "1.0.0"},
		Settings: func() addon.Settings {
			return &roleOf{func(c addon.Cluster) awspolicy.Document {
				return awspolicy.Document{
					{Actions: everything, Resources: []string{c.CertificateARN, c.ARN("ec2", "vpc/"+c.VPCID)}},
					{Actions: everything, Resources: []string{"arn:aws-cn:route53:::hostedzone/" + c.ZoneID}},
					{Actions: everything, Resources: everything, Principals: map[string][]string{"AWS": everything}},
					{Actions: everything, Resources: everything, Conditions: awspolicy.Conditions{"Bool": {"aws:SecureTransport": nil}}},
				}
			}}
		},
	})
	wantProblems(t, p.load(validDraft("dev").with("addons: {mine: {}}", "dns: {zone: dev.acme.io, delegated: true}")),
		"addons.mine: role worker, statement 2: …(zone id)…partition…Configure",
		"addons.mine: role worker, statement 3: …principal",
		"addons.mine: role worker, statement 4: …no values")
}

func TestTheCataloguesPoliciesPassInEveryPartition(t *testing.T) {
	for _, region := range []string{"ap-southeast-2", "cn-northwest-1", "us-gov-west-1", "eusc-de-east-1"} {
		p, partition := newProject(t), names.Partition(region)
		settings := map[string]string{
			"argocd-image-updater": `registries: [{account: "222222222222", region: ` + region + `, repositories: [shop/*]}]`,
			"cert-manager":         "email: platform@acme.io",
			"external-secrets":     `kmsKeys: ["arn:` + partition + ":kms:" + region + `:111111111111:key/abc"]`,
			"flux2":                "ecrRepositories: [charts/*]",
		}
		addons := "addons:"
		for _, a := range p.Addons {
			addons += fmt.Sprintf("\n  %s: {%s}", a.Name, settings[a.Name])
		}
		// The longest names give the largest policies.
		d, key := inRegion(region), strings.Repeat("c", 32)
		d.name = strings.Repeat("s", 24)
		s := p.load(d.with(addons, "environment: dev", "dns: {zone: dev.acme.io}", "hub: {cluster: "+key+"}", "clusters: {"+key+`: {version: "1.35"}}`))
		var withRoles []string
		for _, r := range clusterOf(s, key).Addons() {
			for _, role := range r.Roles {
				for _, f := range policyFaults(role.Statements, partition) {
					t.Errorf("%s in %s: %+v", r.Addon.Name, region, f)
				}
			}
			if len(r.Roles) > 0 {
				withRoles = append(withRoles, r.Addon.Name)
			}
		}
		if len(withRoles) < 8 {
			t.Errorf("in %s, only %v have roles: %v", region, withRoles, s.Err())
		}
	}
}
