package moto

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/http"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/dns"
)

// PublicZones returns the public zones of every account that could hold name. It suits dns.Server.
func (c *Client) PublicZones(ctx context.Context, name string) (dns.Zones, error) {
	zones := dns.Zones{}
	for key := range c.route53Scopes.Range {
		scope := key.(Scope)
		var listed struct {
			Zones []struct {
				ID      string `xml:"Id"`
				Name    string
				Private bool `xml:"Config>PrivateZone"`
			} `xml:"HostedZones>HostedZone"`
		}
		if err := c.listRoute53(ctx, scope, "/hostedzone", &listed); err != nil {
			return nil, err
		}
		for _, zone := range listed.Zones {
			apex := dns.Canonical(zone.Name)
			if zone.Private || !dns.Within(name, apex) {
				continue
			}
			var sets struct {
				Records []dns.Record `xml:"ResourceRecordSets>ResourceRecordSet"`
			}
			if err := c.listRoute53(ctx, scope, zone.ID+"/rrset", &sets); err != nil {
				return nil, err
			}
			zones[apex] = sets.Records
		}
	}
	return zones, nil
}

// listRoute53 reads a whole list in one page, whose size moto does not limit.
func (c *Client) listRoute53(ctx context.Context, scope Scope, path string, into any) error {
	target := c.server.JoinPath("2013-04-01", path).String() + "?maxitems=10000"
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return err
	}
	answer, err := c.send(r, scope, "route53")
	if err != nil {
		return err
	}
	if answer.status != http.StatusOK {
		return refusal("GET "+path, answer)
	}
	if err := xml.Unmarshal([]byte(answer.body), into); err != nil {
		return fmt.Errorf("reading moto's answer to GET %s: %w", path, err)
	}
	return nil
}
