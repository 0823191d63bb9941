package formats

import (
	"strings"
	"testing"
)

func TestAFormatTakesItsExampleAndNothingAroundIt(t *testing.T) {
	for _, f := range []Format{
		Account, Region, KnownRegion, EKSName, Principal, Role, VPC, Subnet, ZoneID, Domain, Namespace, ObjectName, Subdomain, LabelKey, LabelValue, Kind,
		Version, Revision, Branch, Folder, GitRepo, ChartRepo, GitLabProject,
	} {
		example := strings.Trim(strings.TrimSuffix(f.Example, ", in quotes"), `"`)
		if !f.Matches(example) {
			t.Errorf("%s refuses its own example %s", f.What, example)
		}
		for _, text := range []string{example + "\n", " " + example, example + "\n" + example, example + "*"} {
			if f.Matches(text) {
				t.Errorf("%s takes %q", f.What, text)
			}
		}
	}
}

func TestLoopbackIsKnownByItsSpelling(t *testing.T) {
	for host, want := range map[string]bool{"localhost": true, "127.0.0.2:80": true, "[::1]:5000": true, "localhost.example.com": false, "10.0.0.1": false, "": false} {
		if IsLoopback(host) != want {
			t.Errorf("%q: want %t", host, want)
		}
	}
}
