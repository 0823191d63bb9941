package moto

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/instancetype"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// fleetChoice is one of the ways in which a fleet may start its instances.
type fleetChoice struct {
	Type   string `xml:"instanceType"`
	Subnet string `xml:"subnetId"`
	Zone   string `xml:"availabilityZone"`
	Image  string `xml:"imageId"`
	// template is the prefix of its launch template's parameters.
	template string
	price    float64
}

// serveInstantFleet answers a call to EC2 if it makes an instant fleet with overrides. moto would start the first of
// them, without the template's instance profile, security groups and disks. This starts the cheapest, and keeps no fleet.
func (c *Client) serveInstantFleet(ctx context.Context, w http.ResponseWriter, form url.Values, scope Scope) (answered bool, err error) {
	choices := fleetChoices(form)
	if form.Get("Action") != "CreateFleet" || form.Get("Type") != "instant" || len(choices) == 0 {
		return false, nil
	}
	choice := slices.MinFunc(choices, func(a, b fleetChoice) int { return cmp.Compare(a.price, b.price) })
	template, err := c.LaunchTemplate(ctx, scope,
		form.Get(choice.template+"LaunchTemplateId"), form.Get(choice.template+"LaunchTemplateName"), form.Get(choice.template+"Version"))
	if err != nil {
		return true, err
	}
	answer := struct {
		XMLName   xml.Name    `xml:"CreateFleetResponse"`
		Fleet     string      `xml:"fleetId"`
		IDs       []string    `xml:"fleetInstanceSet>item>instanceIds>item"`
		Type      string      `xml:"fleetInstanceSet>item>instanceType"`
		Lifecycle string      `xml:"fleetInstanceSet>item>lifecycle"`
		Choice    fleetChoice `xml:"fleetInstanceSet>item>launchTemplateAndOverrides>overrides"`
	}{Fleet: "fleet-" + wire.UUID(), Type: choice.Type, Lifecycle: form.Get("TargetCapacitySpecification.DefaultTargetCapacityType"), Choice: choice}
	count, _ := strconv.Atoi(form.Get("TargetCapacitySpecification.TotalTargetCapacity"))
	for range count { // moto gives the profile only to the first instance of a call
		started, err := query[struct {
			ID string `xml:"instancesSet>item>instanceId"`
		}](ctx, c, scope, "ec2", "RunInstances", choice.launch(form, template, answer.Lifecycle))
		if err != nil {
			return true, err
		}
		answer.IDs = append(answer.IDs, started.ID)
	}
	return true, xml.NewEncoder(w).Encode(answer)
}

func fleetChoices(form url.Values) (choices []fleetChoice) {
	for _, config := range members(form, "LaunchTemplateConfigs", ".LaunchTemplateSpecification.Version") {
		for _, override := range members(form, config+".Overrides", ".InstanceType") {
			get := func(field string) string { return form.Get(override + "." + field) }
			if t, known := instancetype.Lookup(get("InstanceType")); known {
				choices = append(choices, fleetChoice{
					get("InstanceType"), get("SubnetId"), get("AvailabilityZone"), get("ImageId"), config + ".LaunchTemplateSpecification.", hourlyPrice(t),
				})
			}
		}
	}
	return choices
}

// launch returns the arguments of RunInstances, with what moto does not take from a template.
func (f fleetChoice) launch(fleet url.Values, template LaunchTemplate, lifecycle string) params {
	args := params{
		"LaunchTemplate.LaunchTemplateId": template.ID, "LaunchTemplate.Version": template.Version,
		"InstanceType": f.Type, "ImageId": f.Image, "UserData": template.UserData,
		"IamInstanceProfile.Name": template.ProfileName, "IamInstanceProfile.Arn": template.ProfileARN,
		"NetworkInterface.1.DeviceIndex": "0", "NetworkInterface.1.SubnetId": f.Subnet, "NetworkInterface.1.DeleteOnTermination": "true",
	}
	groups := template.SecurityGroups
	if len(template.Interfaces) > 0 {
		groups = template.Interfaces[0].SecurityGroups
	}
	for i, id := range groups {
		args[fmt.Sprintf("SecurityGroupId.%d", i+1)] = id
	}
	if lifecycle == "spot" {
		args["InstanceMarketOptions.MarketType"] = lifecycle
	}
	for name := range fleet {
		if strings.HasPrefix(name, "TagSpecification.") {
			args[name] = fleet.Get(name)
		}
	}
	return args
}
