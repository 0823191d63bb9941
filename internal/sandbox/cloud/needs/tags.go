package needs

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// taggers have the action that it takes to tag a resource while creating it. IAM's depends on the resource's kind.
var taggers = map[string]string{
	"ec2": "CreateTags", "elasticloadbalancing": "AddTags", "iam": "Tag", "kms": "TagResource", "acm": "AddTagsToCertificate",
	"events": "TagResource", "sqs": "TagQueue", "eks": "TagResource",
}

// tag gives a call's own action the tags that it asks for, and returns what it needs to put them on a new resource.
func (c Call) tag(main *Need) (further []Need) {
	tagger, known := taggers[c.Service]
	if !known || c.Operation == "DeleteTags" || c.Operation == "RemoveTagsFromCertificate" {
		return nil
	}
	// A launch template adds tags of its own to the request.
	if !c.args.Has("LaunchTemplate.LaunchTemplateId") && !c.args.Has("LaunchTemplate.LaunchTemplateName") && c.Operation != "CreateFleet" {
		main.Complete = append(main.Complete, "aws:RequestTag/*", c.Service+":CreateAction")
	}
	onCreation := func(resource string, tags map[string]string) {
		need := c.need(c.Service+":"+tagger, resource)
		need.Context[c.Service+":CreateAction"], need.Complete = c.Operation, main.Complete
		need.request(tags)
		further = append(further, need)
	}
	// EC2 takes tags for each kind of resource, and judges each kind by its own. The first stands for the call.
	for _, list := range []string{"TagSpecification.", "TagSpecifications."} {
		for i := 1; c.args.Has(list + strconv.Itoa(i) + ".ResourceType"); i++ {
			entry, account := list+strconv.Itoa(i), c.Account
			kind, tags := c.args.Get(entry+".ResourceType"), c.tags(entry+".Tag.")
			if kind == "snapshot" || kind == "image" {
				account = ""
			}
			if i == 1 {
				main.request(tags)
			}
			if len(tags) > 0 {
				onCreation(c.arn("ec2", c.Region, account, kind+"/*"), tags)
			}
		}
	}
	tags := c.tags("Tags.", "tags.", "Tag.")
	main.request(tags)
	if len(tags) == 0 || strings.Contains(c.Operation, "Tag") {
		return further
	}
	var resource string
	if c.Service == "iam" {
		tagger += strings.NewReplacer("CreateVirtual", "", "Create", "", "Upload", "").Replace(c.Operation)
		resource = main.Resource
	}
	onCreation(resource, tags)
	return further
}

var listedTag = regexp.MustCompile(`^\d+\.(Tag)?(Key|Value)$`)

// tags returns those under any of the prefixes, whether they are a map or a list of keys and values.
func (c Call) tags(prefixes ...string) map[string]string {
	tags := map[string]string{}
	for _, prefix := range prefixes {
		for name := range c.args {
			rest, ok := strings.CutPrefix(name, prefix)
			switch {
			case ok && !listedTag.MatchString(rest):
				tags[rest] = c.args.Get(name)
			case ok && strings.HasSuffix(rest, "Key"):
				tags[c.args.Get(name)] = c.args.Get(strings.TrimSuffix(name, "Key") + "Value")
			}
		}
	}
	return tags
}

func (n Need) request(tags map[string]string) {
	for key, value := range tags {
		n.Context["aws:RequestTag/"+key] = value
	}
	if len(tags) > 0 {
		n.Lists["aws:TagKeys"] = slices.Collect(maps.Keys(tags))
	}
}
