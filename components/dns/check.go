package dns

import "github.com/keelson-platform/keelson/internal/declare/require"

var (
	domainFormat = require.NewFormat(`[a-z0-9][-a-z0-9]*(\.[a-z0-9][-a-z0-9]*)+`, "a domain name in lower case, without a final dot")
	zoneIDFormat = require.NewFormat(`[A-Z0-9]+`, "a hosted zone's id, such as Z0123456789ABCDEFGHIJ")
)

func (args Args) check(name string) error {
	var a require.Args
	a.Text("Domain", args.Domain, domainFormat)
	if args.ExistingID != "" {
		a.Text("ExistingID", args.ExistingID, zoneIDFormat)
	}
	if args.Parent != nil {
		a.Text("Parent.ZoneID", args.Parent.ZoneID, zoneIDFormat)
	}
	return a.Err("zone", name)
}
