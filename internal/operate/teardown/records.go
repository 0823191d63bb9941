package teardown

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/awscli"
)

// ownerPrefix, a type and a dot start the name of the TXT record that says who owns another. It is the catalogue's txtPrefix.
const ownerPrefix = "_owner-"

// recordsPerBatch stays within Route53's 1,000 values and 32,000 characters for one change.
const recordsPerBatch = 50

// Zone is a stack's hosted zone. Without an id, it has no records.
type Zone struct{ ID, Region string }

type record struct {
	Name, Type, SetIdentifier string
	AliasTarget               *struct{}
	ResourceRecords           []struct{ Value string }
	// whole is what Route53 wants to be given for a deletion.
	whole json.RawMessage
}

func (r record) String() string { return r.Type + " " + strings.TrimSuffix(r.Name, ".") }

func (z Zone) records(ctx context.Context) ([]record, error) {
	if z.ID == "" {
		return nil, nil
	}
	var answer struct{ ResourceRecordSets []json.RawMessage }
	err := awscli.Call(ctx, z.Region, "route53 list-resource-record-sets", awscli.Input{"HostedZoneId": z.ID}, &answer)
	if awscli.Code(err) == "NoSuchHostedZone" {
		return nil, nil
	}
	records := make([]record, len(answer.ResourceRecordSets))
	for i, whole := range answer.ResourceRecordSets {
		records[i].whole = whole
		if err := json.Unmarshal(whole, &records[i]); err != nil {
			return nil, err
		}
	}
	return records, err
}

func (z Zone) delete(ctx context.Context, records []record) error {
	for batch := range slices.Chunk(records, recordsPerBatch) {
		var changes []awscli.Input
		for _, r := range batch {
			changes = append(changes, awscli.Input{"Action": "DELETE", "ResourceRecordSet": r.whole})
		}
		request := awscli.Input{"HostedZoneId": z.ID, "ChangeBatch": awscli.Input{"Changes": changes}}
		if err := awscli.Call(ctx, z.Region, "route53 change-resource-record-sets", request, nil); err != nil {
			return err
		}
	}
	return nil
}

// ownedBy returns the records of the clusters' external-dns. Those that say so come last, so that a deletion which is
// cut short orphans none.
func ownedBy(records []record, clusters ...string) []record {
	type key struct{ name, set string }
	var owned, marks []record
	claimed := map[key]bool{}
	for _, r := range records {
		if slices.Contains(clusters, r.owner()) {
			marks, claimed[key{r.Name, r.SetIdentifier}] = append(marks, r), true
		}
	}
	for _, r := range records {
		claimedAs := func(kind string) bool { return claimed[key{ownerPrefix + kind + "." + r.Name, r.SetIdentifier}] }
		// Up to 0.21, external-dns marks an alias as the CNAME that it stands for.
		if claimedAs(strings.ToLower(r.Type)) || r.Type == "A" && r.AliasTarget != nil && claimedAs("cname") {
			owned = append(owned, r)
		}
	}
	return append(owned, marks...)
}

// owner returns the id in one of external-dns's owner records.
func (r record) owner() string {
	if r.Type != "TXT" || !strings.HasPrefix(r.Name, ownerPrefix) || len(r.ResourceRecords) != 1 {
		return ""
	}
	labels := strings.Split(strings.Trim(r.ResourceRecords[0].Value, `"`), ",")
	for _, label := range labels {
		if id, found := strings.CutPrefix(label, "external-dns/owner="); found && slices.Contains(labels, "heritage=external-dns") {
			return id
		}
	}
	return ""
}
