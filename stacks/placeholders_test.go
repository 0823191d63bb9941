package stacks

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/options"
)

// realDraft has no value from an example.
func realDraft() draft {
	return validDraft("dev").with(`account: "507342198866"`, "backend: s3://acme-dev", `gitops: {repo: "https://github.com/acme/example.git"}`,
		realAccess("publicCidrs: [52.94.0.0/22]"))
}

func realAccess(keys string) string {
	return `access: {admins: ["arn:aws:iam::507342198866:role/admin"], ` + keys + "}"
}

func TestPlaceholdersAreWarnedOfAndRefusedOnAWS(t *testing.T) {
	const (
		issuer = `addons: {cert-manager: {}, own: {repo: "https://charts.acme.io", version: 1.0.0, objects: [{apiVersion: cert-manager.io/v1, kind: Issuer, ` +
			`metadata: {name: a}, spec: {acme: {email: ops@acme.lan, server: "https://`
		key = "secretsprovider: awskms://alias/dev\n"
	)
	for _, c := range []struct {
		section, want string
		// fails says that it is refused even for a stack that may be running.
		fails bool
	}{
		{realAccess("publicCidrs: [52.94.0.0/22, 203.0.113.0/24]"), "access.publicCidrs[1]: EKS refuses 203.0.113.0/24, which is reserved for examples", true},
		{realAccess("publicCidrs: [198.18.0.9/32]"), "access.publicCidrs[0]: …benchmarks", true},
		{`hub: {cluster: other-hub, account: "507342198866", from: [10.0.0.0/8, 192.0.2.0/24]}`, "hub.from[1]: EKS refuses", true},
		{"dns: {zone: dev.example.com}", "dns.zone: example.com is reserved", true},
		{"dns: {zone: dev.example.org}", "dns.zone: example.org is reserved", false},
		{"dns: {zone: dev.example.org, delegated: true}", "dns.zone: example.org is reserved", true},
		{"addons: {cert-manager: {email: ops@Example.com}}", "addons.cert-manager.email: Let's Encrypt refuses a contact at Example.com", true},
		{withCluster("shop", "addons: {cert-manager: {email: ops@acme.internal}}"), "clusters.shop.addons.cert-manager.email: Let's Encrypt", true},
		{withCluster("shop", "delivery: helm, addons: {cert-manager: {email: ops@acme.internal}}"), "clusters.shop.addons.cert-manager.email: Let's Encrypt", false},
		{issuer + `acme-v02.api.letsencrypt.org/directory"}}}]}}`, "addons.own.objects: Let's Encrypt refuses a contact at acme.lan", true},
		{"backend: s3://example-keelson-dev", "backend: this is an example's bucket", false},
		{`gitops: {repo: "https://github.com/example/platform.git"}`, "gitops.repo: this is an example's repository", false},
		{`gitops: {repo: "git@git.example.com:platform/keelson.git"}`, "gitops.repo: this is an example's repository", false},
		{"ci: {github: example/platform}", "ci.github: this is an example's repository", false},
		{`hub: {cluster: hub, members: {stage: {account: "222222222222"}}}`, "hub.members.stage.account: 222222222222 is an example's", false},
		{realAccess(`publicCidrs: [52.94.0.0/22], viewers: ["arn:aws:iam::123456789012:role/a"]`), "access.viewers[0]: 123456789012", false},

		{section: "addons: {cert-manager: {email: ops@mail.example.com}}"},
		{section: issuer + `ca.acme.lan/directory"}}}]}}`},
		{section: "ci: {gitlab: example/platform, host: git.acme.io}"},
		{section: `gitops: {repo: "https://git.acme.io/example/platform.git"}`},
		{section: realAccess("privateFrom: [198.18.0.0/16]")},
	} {
		load := func(how options.Placeholders, head string) *Stack {
			p := newProject(t)
			options.Attach(&p.Program, options.Options{Placeholders: how})
			return p.loadText("dev", head+realDraft().with(c.section).String())
		}
		t.Run(c.section, func(t *testing.T) {
			wantProblems(t, load(options.AcceptPlaceholders, ""))
			if c.want == "" {
				wantProblems(t, load(options.RefusePlaceholders, ""))
				return
			}
			wantProblems(t, load(options.WarnOfPlaceholders, ""), "warning: "+c.want+"…only in the sandbox")
			wantProblems(t, load(options.RefusePlaceholders, ""), c.want)
			wantProblems(t, load(options.RefusePlaceholders, key), map[bool]string{false: "warning: "}[c.fails]+c.want)
		})
	}
}

func TestPlainPulumiRefusesPlaceholdersOutsideTheSandbox(t *testing.T) {
	for endpoint, refused := range map[string]bool{"": true, "https://aws.acme.io": true, "http://127.0.0.1:1": false} {
		t.Setenv("AWS_ENDPOINT_URL", endpoint)
		ctx, err := pulumi.NewContext(t.Context(), pulumi.RunInfo{})
		if err != nil {
			t.Fatal(err)
		}
		// Without a backend, the run ends at the next step.
		got := newProject(t).valid(validDraft("dev")).Run(ctx).Error()
		if strings.Contains(got, "EKS refuses 203.0.113.0/24") != refused || strings.Contains(got, "is not set") == refused {
			t.Errorf("%q: %s", endpoint, got)
		}
	}
}

func TestANameThatCanGetNoCertificateIsNotWaitedFor(t *testing.T) {
	checkEach(t, validDraft("dev"), [][2]string{
		{"dns: {zone: dev.acme.internal, delegated: true}", "dns.zone: ACM can never validate…certificate: false"},
		{"dns: {zone: acme.corp, parent: {zoneId: Z0123456789}}", "dns.zone: ACM can never validate"},
		{"dns: {zone: dev.acme.local}", "warning: dns.zone: …can never get a certificate"},
		{"dns: {zone: dev.acme.internal, delegated: true, certificate: false}", ""},
		{`dns: {zone: dev.acme.io, parent: {zoneId: Z0123456789, roleArn: "arn:aws-us-gov:iam::111111111111:role/dns"}}`, "dns.parent.roleArn: …another partition"},
		{"dns: {zone: dev.acme.co.uk, delegated: true}", ""},
	})
}

func TestAContactIsAnAddressThatLetsEncryptCanRead(t *testing.T) {
	contact := func(email string) string { return "addons: {cert-manager: {email: " + email + "}}" }
	checkEach(t, validDraft("dev"), [][2]string{
		{contact("“ops@acme.io”"), "addons.cert-manager.email: …the character '“'"},
		{contact(`"ops@acme.io?subject=x"`), "addons.cert-manager.email: …the character '?'"},
		{contact(`"ops@acme.io,dev@acme.io"`), "addons.cert-manager.email: …is not an email address"},
		{contact(`"mailto:ops@acme.io"`), "addons.cert-manager.email: …is not an email address"},
		{contact("ops.team@acme"), "addons.cert-manager.email: …is not an email address"},
		{contact("o'neil+certs@acme.io"), ""},
	})
}
