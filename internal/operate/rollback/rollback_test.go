package rollback

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fakeAWS has a cluster with two updates and two node groups, of which the variables describe one each.
const fakeAWS = `#!/bin/sh
case "$*" in
*list-updates*) echo '{"updateIds": ["first", "second"]}';;
*describe-update*first*) echo "{\"update\": $UPDATE}";;
*describe-update*second*) echo '{"update": {"type": "VersionUpdate", "status": "Successful", "createdAt": "2026-11-01T00:00:00+00:00"}}';;
*list-nodegroups*) echo '{"nodegroups": ["held", "system"]}';;
*describe-nodegroup*held*) echo '{"nodegroup": {"version": "1.33"}}';;
*describe-nodegroup*system*) echo "{\"nodegroup\": {\"version\": \"$NODES\"}}";;
*describe-addon*) case $PROXY in
	v*) echo "{\"addon\": {\"addonVersion\": \"$PROXY\"}}";;
	*) echo "An error occurred ($PROXY)" >&2; exit 254;;
	esac;;
esac
`

func TestAControlPlaneGoesBackWithinSevenDaysAndAfterItsNodes(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if err := os.WriteFile(filepath.Join(dir, "aws"), []byte(fakeAWS), 0o700); err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 11, 3, 12, 0, 0, 0, time.UTC)
	const day, old, late = 24 * time.Hour, "v1.34.1-eksbuild.2", "only within 7 days"
	for _, tt := range []struct {
		// The first update is at the time now, and the check comes this much later.
		kind, status string
		later        time.Duration
		nodes, proxy string
		want         string
	}{
		{"VersionUpdate", "Successful", 7 * day, "1.34", old, "<nil> <nil>"},
		{"VersionUpdate", "Successful", 8 * day, "1.34", old, late},
		{"VersionUpdate", "Failed", 6 * day, "1.34", old, late},
		{"LoggingUpdate", "Successful", 6 * day, "1.34", old, late},
		{"LoggingUpdate", "Successful", day, "1.34", old, "<nil> <nil>"},
		{"VersionRollback", "Successful", day, "1.34", old, late},
		{"VersionUpdate", "Successful", day, "1.35", old, `after these have: node group system keep "1.35"`},
		{"VersionUpdate", "Successful", day, "1.34", "v1.35.0-eksbuild.1", "after these have: kube-proxy keep"},
		{"VersionUpdate", "Successful", day, "1.34", "ResourceNotFoundException", "<nil> <nil>"},
		{"VersionUpdate", "Successful", day, "1.34", "AccessDeniedException", "<nil> read the versions"},
	} {
		t.Setenv("UPDATE", fmt.Sprintf(`{"type": %q, "status": %q, "createdAt": %d.5}`, tt.kind, tt.status, now.Unix()))
		t.Setenv("NODES", tt.nodes)
		t.Setenv("PROXY", tt.proxy)
		obstacle, err := Cluster{"us-east-1", "dev-hub", 35}.Check(t.Context(), now.Add(tt.later))
		if got := fmt.Sprintf("%v %v", obstacle, err); !strings.Contains(got, tt.want) {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
}
