package moto

import (
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// placementGroups stands in for EC2's placement groups, which moto lacks.
type placementGroups struct {
	mu     sync.Mutex
	groups []*placementGroup
}

type placementGroup struct {
	scope              Scope
	id, name, strategy string
	tags               map[string]string
}

// PlacementStrategy returns the strategy of the placement group with that name, or nothing if there is none.
func (c *Client) PlacementStrategy(scope Scope, name string) string {
	c.placement.mu.Lock()
	defer c.placement.mu.Unlock()
	if g, err := c.placement.find(scope, name); err == nil {
		return g.strategy
	}
	return ""
}

func (p *placementGroups) find(scope Scope, nameOrID string) (*placementGroup, error) {
	for _, g := range p.groups {
		if g.scope == scope && (g.name == nameOrID || g.id == nameOrID) {
			return g, nil
		}
	}
	return nil, wire.Errorf(http.StatusBadRequest, "InvalidPlacementGroup.Unknown", "The placement group %q is unknown.", nameOrID)
}

// serve answers a call to EC2 if it is about a placement group.
func (p *placementGroups) serve(w http.ResponseWriter, body []byte, scope Scope) (answered bool, err error) {
	form, _ := url.ParseQuery(string(body))
	action := form.Get("Action")
	if !strings.Contains(action, "PlacementGroup") && !strings.HasPrefix(form.Get("ResourceId.1"), "pg-") {
		return false, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answer, err := p.call(action, form, scope)
	if err == nil {
		fmt.Fprintf(w, "%s<%sResponse>%s</%[2]sResponse>", xml.Header, action, answer)
	}
	return true, err
}

func (p *placementGroups) call(action string, form url.Values, scope Scope) (string, error) {
	named := form.Get("GroupName") + form.Get("GroupName.1") + form.Get("GroupId.1") + form.Get("ResourceId.1")
	if named == "" {
		return "", wire.NotImplemented("the ec2 call " + action + " without a group's name or id")
	}
	g, err := p.find(scope, named)
	switch {
	case action == "CreatePlacementGroup" && err == nil:
		return "", wire.Errorf(http.StatusBadRequest, "InvalidPlacementGroup.Duplicate", "The placement group %q exists already.", named)
	case action == "CreatePlacementGroup":
		g = &placementGroup{scope, "pg-" + strings.ReplaceAll(wire.UUID(), "-", "")[:17], named, form.Get("Strategy"), tagsIn(form, "TagSpecification.1.")}
		p.groups = append(p.groups, g)
		return "<placementGroup>" + g.describe() + "</placementGroup>", nil
	case err != nil:
		return "", err
	case action == "DescribePlacementGroups":
		return "<placementGroupSet><item>" + g.describe() + "</item></placementGroupSet>", nil
	case action == "DeletePlacementGroup":
		p.groups = slices.DeleteFunc(p.groups, func(other *placementGroup) bool { return other == g })
	case action == "CreateTags":
		maps.Copy(g.tags, tagsIn(form, ""))
	case action == "DeleteTags":
		for key := range tagsIn(form, "") {
			delete(g.tags, key)
		}
	default:
		return "", wire.NotImplemented("the ec2 call " + action)
	}
	return "<return>true</return>", nil
}

func tagsIn(form url.Values, prefix string) map[string]string {
	tags := map[string]string{}
	for i := 1; form.Has(fmt.Sprintf("%sTag.%d.Key", prefix, i)); i++ {
		tag := fmt.Sprintf("%sTag.%d.", prefix, i)
		tags[form.Get(tag+"Key")] = form.Get(tag + "Value")
	}
	return tags
}

func (g *placementGroup) describe() string {
	var tags strings.Builder
	for _, key := range slices.Sorted(maps.Keys(g.tags)) {
		tags.WriteString("<item><key>" + wire.EscapeXML(key) + "</key><value>" + wire.EscapeXML(g.tags[key]) + "</value></item>")
	}
	return fmt.Sprintf("<groupId>%s</groupId><groupName>%s</groupName><strategy>%s</strategy><state>available</state><tagSet>%s</tagSet>",
		g.id, wire.EscapeXML(g.name), wire.EscapeXML(g.strategy), &tags)
}
