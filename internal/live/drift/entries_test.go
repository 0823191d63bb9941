package drift

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/engine"
)

const ownIAM = "arn:aws:iam::111111111111:"

// fakeAWS has IAM answer for principals by their names, and the CLI print an answer. It returns the file of the CLI's calls.
func fakeAWS(t *testing.T, printed string) (calls string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind, name := strings.TrimPrefix(r.FormValue("Action"), "Get"), r.FormValue("RoleName")+r.FormValue("UserName")
		created := map[string]string{"older": "2026-01-01T00:00:00Z", "twin": "2026-06-01T00:00:00.9Z", "younger": "2026-06-01T00:00:01Z"}[name]
		if created == "" {
			http.Error(w, "<ErrorResponse><Error><Code>"+name+"</Code></Error></ErrorResponse>", http.StatusBadRequest)
			return
		}
		_, _ = fmt.Fprintf(w, "<R><Get%[1]sResult><%[1]s><Arn>%[2]s</Arn><CreateDate>%[3]s</CreateDate></%[1]s></Get%[1]sResult></R>",
			kind, ownIAM+strings.ToLower(kind)+"/"+name, created)
	}))
	t.Cleanup(server.Close)
	dir := t.TempDir()
	const cli = `#!/bin/sh
echo "$*" >>"$0.calls"
case $PRINTED in An*) echo "$PRINTED" >&2; exit 254;; esac
echo "{\"accessEntry\": {\"createdAt\": $PRINTED}}"`
	if err := os.WriteFile(filepath.Join(dir, "aws"), []byte(cli), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"PATH": dir, "PRINTED": printed, "AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_IAM": server.URL, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return filepath.Join(dir, "aws.calls")
}

// withEntry returns a stack that has given a principal an access entry with a policy on 1 June, and manages one role.
func withEntry(t *testing.T, principal, ownRole string) Stack {
	t.Helper()
	resource := func(token, name, cluster string) engine.Resource {
		return decode[engine.Resource](t, fmt.Sprintf(`{"type": %q, "urn": "urn:pulumi:dev::keelson::%[1]s::%s", "outputs": {"clusterName": %q,
			"principalArn": %q, "arn": %q, "createdAt": "2026-06-01T00:00:00Z", "accessEntryArn": "arn:aws:eks:us-east-1:111111111111:access-entry/a"}}`,
			token, name, cluster, principal, ownRole))
	}
	return Stack{Region: "us-east-1", Resources: []engine.Resource{
		resource(accessEntryType, "entry", "dev-hub"), resource(accessPolicyType, "policy", "dev-hub"),
		resource(accessPolicyType, "elsewhere", "dev-shop"), resource("aws:iam/role:Role", "role", ""),
	}}
}

func TestAnAccessEntryThatIsOlderThanItsPrincipalIsDrift(t *testing.T) {
	const june, again = `"2026-06-01T02:00:00.4+02:00"`, "made again at 2026-06-01T00:00:01Z"
	for name, c := range map[string]struct{ principal, ownRole, live, want string }{
		"an older role":                 {principal: ownIAM + "role/older", live: june},
		"a role of the same second":     {principal: ownIAM + "role/twin", live: june},
		"a younger role":                {principal: ownIAM + "role/younger", live: june, want: again},
		"a younger user":                {principal: ownIAM + "user/younger", live: june, want: again},
		"a CLI that prints seconds":     {principal: ownIAM + "role/younger", live: "1780272000.4", want: again},
		"an entry that was mended":      {principal: ownIAM + "role/younger", live: `"2026-07-01T00:00:00Z"`},
		"an entry that is gone":         {principal: ownIAM + "role/younger", live: "An error occurred (ResourceNotFoundException)"},
		"an entry that cannot be read":  {principal: ownIAM + "role/younger", live: "An error occurred (ServerException)", want: "could not tell"},
		"a namesake under another path": {principal: ownIAM + "role/team/younger", live: june},
		"a role of another account":     {principal: "arn:aws:iam::222222222222:role/ServiceFailure", live: june},
		"another's role that is gone":   {principal: ownIAM + "role/NoSuchEntity", live: june},
		"the stack's role that is gone": {principal: ownIAM + "role/NoSuchEntity", ownRole: ownIAM + "role/NoSuchEntity", live: june, want: "will not admit a new one"},
		"a user who may not be read":    {principal: ownIAM + "user/AccessDenied", live: june, want: "skipped"},
		"a failure of IAM":              {principal: ownIAM + "role/ServiceFailure", live: june, want: "could not tell"},
	} {
		t.Run(name, func(t *testing.T) {
			fakeAWS(t, c.live)
			wantReport(t, withEntry(t, c.principal, c.ownRole).checkEntries(t.Context()), c.want)
		})
	}
}

func TestADeadEntryIsDeletedBeforeAnUpdateAndNeverAfterIt(t *testing.T) {
	calls := fakeAWS(t, `"2026-06-01T00:00:00Z"`)
	s := withEntry(t, ownIAM+"role/younger", "")
	found := s.checkEntries(t.Context())
	if want := []string{string(s.Resources[0].URN), string(s.Resources[1].URN)}; !slices.Equal(found.URNs(), want) {
		t.Errorf("the update is to create %q, want %q", found.URNs(), want)
	}
	deletions := func(r Report) int {
		if err := r.Fix(t.Context()); err != nil {
			t.Fatal(err)
		}
		made, _ := os.ReadFile(calls)
		return strings.Count(string(made), `eks delete-access-entry --region us-east-1 --output json --cli-input-json {"clusterName":"dev-hub","principalArn":"`+ownIAM+`role/younger"}`)
	}
	if after, before := deletions(found.Within(found)), deletions(found.Remade().OnClusters()); after != 0 || before != 1 {
		t.Errorf("it is deleted %d times after an update, and %d before", after, before)
	}
}
