package cloud

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/moto"
)

// ampleQuota is the value of the quotas of EC2 and EBS, until another is asked for.
const ampleQuota = 100000.0

// serveQuotas answers for the quotas of EC2 and EBS, which moto lacks. It grants any request at once, even for less.
func (c *Cloud) serveQuotas(w http.ResponseWriter, r *http.Request, body []byte, scope moto.Scope) error {
	var in struct {
		ServiceCode, QuotaCode string
		DesiredValue           float64
	}
	_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	if json.Unmarshal(body, &in) != nil || in.ServiceCode != "ec2" && in.ServiceCode != "ebs" {
		action = ""
	}
	key := [3]string{scope.Account, scope.Region, in.QuotaCode}
	switch action {
	case "GetServiceQuota":
		value, _ := c.quotas.LoadOrStore(key, ampleQuota)
		return json.NewEncoder(w).Encode(map[string]any{"Quota": map[string]any{"ServiceCode": in.ServiceCode, "QuotaCode": in.QuotaCode, "Value": value}})
	case "RequestServiceQuotaIncrease":
		c.quotas.Store(key, in.DesiredValue)
		return json.NewEncoder(w).Encode(map[string]any{"RequestedQuota": map[string]any{"Status": "APPROVED", "DesiredValue": in.DesiredValue}})
	}
	return c.moto.Proxy(w, r, body, scope, "servicequotas")
}
