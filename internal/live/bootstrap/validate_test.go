package bootstrap

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/names"
)

const testAccount = "123456789012"

func validRequest() Request {
	return Request{
		Stack: "dev", Environment: "dev", Account: names.Account{ID: testAccount, Region: "eu-west-1"},
		Backend: "s3://example-state/team", Tags: map[string]string{"owner": "platform"}, CI: &CI{GitHub: "acme/platform"},
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func TestCISettingsThatWouldNotStayTextAreRefused(t *testing.T) {
	for _, c := range []struct {
		ci   CI
		want string
	}{
		{CI{}, "either github or gitlab"},
		{CI{GitHub: "a/b", GitLab: "a/b"}, "either github or gitlab"},
		{CI{GitHub: "acme/*"}, "GitHub repository"},
		{CI{GitHub: "acme/${repo}"}, "GitHub repository"},
		{CI{GitHub: "acme@1/platform"}, "GitHub repository"},
		{CI{GitHub: "acme/platform\n"}, "GitHub repository"},
		{CI{GitLab: "acme/platfor?"}, "GitLab project"},
		{CI{GitLab: "acme/platform:ref"}, "GitLab project"},
		{CI{GitLab: "a/b", Host: "https://git.example.com"}, "CI host"},
		{CI{GitHub: "a/b", Branch: "release/*"}, "CI branch"},
		{CI{GitHub: "a/b", Branch: "refs/heads/main"}, "is a ref"},
		{CI{GitHub: "a/b", Environment: "${env}"}, "CI environment"},
	} {
		wantError(t, c.ci.Validate(), c.want)
	}
}

func TestEveryProblemIsReportedAtOnce(t *testing.T) {
	_, err := Request{Stack: "dev*", CI: &CI{}, Hub: &Hub{}, ParentZoneRole: "arn:aws:iam::222222222222:role/*"}.validate()
	wantError(t, err, "stack name", "account", "region", "environment", "join role", "view role", "parent zone", "keelson:ci", "backend")
}

func TestBackendURLs(t *testing.T) {
	account := validRequest().Account
	for raw, want := range map[string]string{
		"s3://state":  "state .pulumi/ eu-west-1",
		"s3://state/": "state .pulumi/ eu-west-1",
		"s3://state/a/b?region=us-west-2&awssdk=v2": "state a/b/.pulumi/ us-west-2",
	} {
		b, err := parseBackend(raw, account)
		if got := b.bucket + " " + b.root() + " " + b.owner.Region; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", raw, got, err, want)
		}
	}
	for _, raw := range []string{
		"file://state", "s3://State", "s3://state/*", "s3://state/${x}", "s3://state/a//b", "s3://state/../b",
		"s3://state?region=cn-north-1", "s3://state?profile=other", "s3://state/" + strings.Repeat("p", maxPrefixLength),
	} {
		_, err := parseBackend(raw, account)
		wantError(t, err, raw)
	}
}
