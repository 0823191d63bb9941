package dns

import (
	"fmt"
	"slices"
	"strings"
)

// Record is a record set, as Route53 lists it.
type Record struct {
	Name   string
	Type   string
	Values []string `xml:"ResourceRecords>ResourceRecord>Value"`
}

// Zones holds the records of public zones, by the zones' canonical names.
type Zones map[string][]Record

// Canonical returns a name in lower case, with a final dot.
func Canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) + "." }

// Within reports whether a canonical name is the domain or lies below it.
func Within(name, domain string) bool { return strings.HasSuffix("."+name, "."+domain) }

// holder returns the records of the zone in which a resolver would look for name. The topmost zone counts as delegated,
// since the sandbox knows no registrar. A zone below it counts only if the one above has NS records for it.
func (z Zones) holder(name string) (records []Record, err error) {
	labels := strings.SplitAfter(name, ".")
	for i := range slices.Backward(labels) {
		domain := strings.Join(labels[i:], "")
		zone, exists := z[domain]
		delegated := len(values(records, domain, "NS")) > 0
		if delegated && !exists {
			return nil, fmt.Errorf("%s is delegated, but is no public zone in the sandbox", domain)
		}
		if delegated || records == nil {
			records = zone
		}
	}
	return records, nil
}

// values joins the sets of one name and type. cert-manager writes one set for each challenge.
func values(records []Record, name, kind string) (found []string) {
	for _, r := range records {
		if Canonical(r.Name) == name && r.Type == kind {
			found = append(found, r.Values...)
		}
	}
	return found
}
