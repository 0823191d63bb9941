package certificate

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/client/stackstate"
)

// fakeACM answers with the status, or the error, that a certificate's ARN ends in.
const fakeACM = `#!/bin/sh
case "$*" in "acm describe-certificate --region eu-west-1 "*) ;; *) exit 2;; esac
request="$*"; status=${request##*/}; status=${status%%\"*}
case $status in
*Exception) echo "An error occurred ($status)" >&2; exit 254;;
*) echo '{"Certificate": {"Status": "'$status'"}}';;
esac
`

func TestOnlyARequestThatACMHasGivenUpMakesWayForAnother(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if err := os.WriteFile(filepath.Join(dir, "aws"), []byte(fakeACM), 0o700); err != nil {
		t.Fatal(err)
	}
	const (
		stack, zone    = "urn:pulumi:dev::keelson::", "keelson:dns:Zone"
		arns, timedOut = "arn:aws:acm:eu-west-1:111111111111:certificate/", "VALIDATION_TIMED_OUT"
		week           = 7 * 24 * time.Hour
	)
	type state = []apitype.ResourceV3
	request := func(name, status string, age time.Duration) apitype.ResourceV3 {
		return apitype.ResourceV3{
			URN: resource.URN(stack + zone + "$aws:acm/certificate:Certificate::" + name), Parent: stack + zone + "::dns",
			ID: resource.ID(arns + status), Created: new(time.Now().Add(-age)),
		}
	}
	validation := func(status string) apitype.ResourceV3 {
		return apitype.ResourceV3{
			URN:  stack + zone + "$aws:acm/certificateValidation:CertificateValidation::dns",
			Type: "aws:acm/certificateValidation:CertificateValidation", Inputs: map[string]any{"certificateArn": arns + status},
		}
	}
	superseded, foreign := request("dns", timedOut, week), request("shop", timedOut, week)
	superseded.Delete, foreign.Parent = true, stack+zone+"::shop"

	for name, c := range map[string]struct {
		state          state
		awaited, fails bool
		want           int
	}{
		"the first update":               {awaited: true, want: 1},
		"timed out, and now delegated":   {state: state{request("dns", timedOut, week)}, awaited: true, want: 2},
		"timed out, and not delegated":   {state: state{request("dns", timedOut, week)}, want: 2},
		"timed out again":                {state: state{request("dns/request-9", timedOut, week)}, want: 10},
		"failed within the hour":         {state: state{request("dns", "FAILED", time.Hour)}, awaited: true, want: 2},
		"deleted by hand":                {state: state{request("dns", "ResourceNotFoundException", week)}, want: 2},
		"pending":                        {state: state{request("dns", "PENDING_VALIDATION", time.Hour)}, awaited: true, want: 1},
		"issued, though never awaited":   {state: state{request("dns", "ISSUED", week)}, want: 1},
		"expired, and perhaps in use":    {state: state{request("dns", "EXPIRED", 60*week)}, awaited: true, want: 1},
		"a later request keeps its name": {state: state{request("dns/request-2", "ISSUED", week)}, want: 2},
		"an update was cut short":        {state: state{request("dns/request-10", "ISSUED", week), request("dns/request-9", timedOut, week)}, want: 10},
		"superseded by a new domain's":   {state: state{request("dns", "ISSUED", week), superseded}, want: 1},
		"another zone's has timed out":   {state: state{request("dns", "ISSUED", week), foreign}, want: 1},
		"another was validated":          {state: state{request("dns", timedOut, week), validation("ISSUED")}, want: 2},
		"ACM does not say":               {state: state{request("dns/request-2", "AccessDeniedException", week)}, fails: true, want: 2},
		"too young to ask about":         {state: state{request("dns", "UnaskedException", time.Hour)}, want: 1},
		"validated, so not asked about":  {state: state{request("dns", "UnaskedException", week), validation("UnaskedException")}, awaited: true, want: 1},
	} {
		got, err := Request(t.Context(), stackstate.Certificates(c.state), c.awaited)
		if got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: got request %d and %v, want %d", name, got, err, c.want)
		}
	}
}
