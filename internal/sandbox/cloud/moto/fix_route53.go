package moto

import (
	"context"
	"regexp"
	"strings"
)

var changeInfo = regexp.MustCompile(`(?s)<ChangeInfo>.*?</ChangeInfo>`)

// providerAgent is in the User-Agent of the AWS provider, whether Pulumi's build or Terraform's.
const providerAgent = "APN/1.0"

// dropChangeInfo leaves the AWS provider no change to wait for. Given one, it sleeps 15 seconds for every zone and record
// before it first asks, though moto's changes are in effect at once. Other clients, such as cert-manager, need the change.
func (*Client) dropChangeInfo(_ context.Context, e *exchange) error {
	if strings.Contains(e.agent, providerAgent) && !strings.Contains(e.answer, "<GetChangeResponse") {
		e.answer = changeInfo.ReplaceAllString(e.answer, "")
	}
	return nil
}
