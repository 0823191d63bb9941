package cloud

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/moto"
)

const logsTarget = "Logs_20140328."

// serveLogs passes a call to CloudWatch Logs on. EKS makes a control plane's deleted log group again, without tags or
// retention, if it has more to write. Here that is done by the time that the deletion is answered.
func (c *Cloud) serveLogs(w http.ResponseWriter, r *http.Request, body []byte, scope moto.Scope) error {
	if r.Header.Get("X-Amz-Target") != logsTarget+"DeleteLogGroup" {
		return c.moto.Proxy(w, r, body, scope, "logs")
	}
	answer := httptest.NewRecorder()
	if err := c.moto.Proxy(answer, r, body, scope, "logs"); err != nil {
		return err
	}
	var group struct{ LogGroupName string }
	if answer.Code == http.StatusOK && json.Unmarshal(body, &group) == nil && c.eks.WritesTo(scope.Account, scope.Region, group.LogGroupName) {
		create := r.Clone(context.WithoutCancel(r.Context())) // Both calls take the name alone.
		create.Header.Set("X-Amz-Target", logsTarget+"CreateLogGroup")
		if err := c.moto.Proxy(httptest.NewRecorder(), create, body, scope, "logs"); err != nil {
			return err
		}
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
	return nil
}
