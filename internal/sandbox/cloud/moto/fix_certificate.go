package moto

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// ACM gives a request up after 72 hours without its validation record, and moto issues every certificate at once. The
// sandbox has no public DNS and nobody waits for days, so a tag on a certificate says what has become of it.
const statusTag = "sandbox:status"

// applyStatusTag gives a described certificate the status in its tag.
func (c *Client) applyStatusTag(ctx context.Context, e *exchange) error {
	var described struct{ Certificate map[string]any }
	_ = json.Unmarshal([]byte(e.answer), &described) // other calls' answers have no such object
	arn, _ := described.Certificate["CertificateArn"].(string)
	if arn == "" {
		return nil
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server.String(), strings.NewReader(fmt.Sprintf(`{"CertificateArn": %q}`, arn)))
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/x-amz-json-1.1")
	r.Header.Set("X-Amz-Target", "CertificateManager.ListTagsForCertificate")
	answer, err := c.send(r, e.scope, "acm")
	if err != nil {
		return err
	}
	var listed struct{ Tags []struct{ Key, Value string } }
	if err := json.Unmarshal([]byte(answer.body), &listed); err != nil {
		return fmt.Errorf("reading the tags of %s: %w", arn, err)
	}
	for _, tag := range listed.Tags {
		if tag.Key == statusTag {
			described.Certificate["Status"] = tag.Value
			edited, err := json.Marshal(described)
			e.answer = string(edited)
			return err
		}
	}
	return nil
}
