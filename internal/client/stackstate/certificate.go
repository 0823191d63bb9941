package stackstate

import (
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/keelson-platform/keelson/internal/base/urns"
)

// Certificate is a request to ACM for the stack's own zone.
type Certificate struct {
	// Name is the resource's name in Pulumi.
	Name, ARN string
	// Requested is zero if the state does not say.
	Requested time.Time
	// Validated says that an update has waited until it was issued.
	Validated bool
}

// Certificates returns those of the stack's own zone. There are several after an update that was cut short while one
// took another's place.
func Certificates(resources []apitype.ResourceV3) []Certificate {
	var found []Certificate
	for _, r := range resources {
		if r.Delete || r.URN.QualifiedType() != urns.Zone+"$aws:acm/certificate:Certificate" || !strings.HasSuffix(string(r.Parent), "::"+urns.ZoneName) {
			continue
		}
		c := Certificate{Name: r.URN.Name(), ARN: string(r.ID)}
		if r.Created != nil {
			c.Requested = *r.Created
		}
		c.Validated = slices.ContainsFunc(resources, func(other apitype.ResourceV3) bool {
			return other.Type == "aws:acm/certificateValidation:CertificateValidation" && other.Inputs["certificateArn"] == c.ARN
		})
		found = append(found, c)
	}
	return found
}
