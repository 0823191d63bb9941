//go:build full

package tests

import (
	"slices"
	"strings"
	"testing"
)

func TestDrillADelegationThatComesAWeekLate(t *testing.T) {
	p := newSandbox(t)
	p.set("dev", `dns: {zone: dev.example.com}`)
	p.upByTheRelease("--no-wait")
	certificates := func() []string {
		return strings.Fields(p.inShell("dev", "aws acm list-certificates --query 'CertificateSummaryList[].CertificateArn' --output text").exits(0))
	}
	first := certificates()[0]
	p.set("dev", `dns: {zone: dev.example.com, delegated: true}`)

	p.step("an issued certificate stays", func(t *testing.T) {
		wantChanges(t, p.changes("dev"), []string{"create", "update"}, "create aws:acm/certificateValidation:CertificateValidation dns")
	})
	p.step("one update takes the place of a request that has timed out", func(t *testing.T) {
		p.inShell("dev", "aws acm add-tags-to-certificate --tags Key=sandbox:status,Value=VALIDATION_TIMED_OUT --certificate-arn "+first).exits(0)
		p.up("dev", "--no-wait")
		if now := certificates(); len(now) != 1 || slices.Contains(now, first) {
			t.Errorf("the account has %q, and had %s", now, first)
		}
		p.inShell("dev", `aws route53 list-resource-record-sets --hosted-zone-id "$(aws route53 list-hosted-zones --query 'HostedZones[0].Id' --output text)"`).
			exits(0, "acm-validations.aws")
		p.wantNoChanges("dev")
	})
}
