package needs

import (
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// routes have the operations of REST services, by method and by path after the API's version.
var routes = map[string]map[string]string{
	"route53": {
		"GET hostedzone": "ListHostedZones", "POST hostedzone": "CreateHostedZone", "GET hostedzonecount": "GetHostedZoneCount",
		"GET hostedzonesbyname": "ListHostedZonesByName", "GET hostedzonesbyvpc": "ListHostedZonesByVPC",
		"GET hostedzone/*": "GetHostedZone", "POST hostedzone/*": "UpdateHostedZoneComment", "DELETE hostedzone/*": "DeleteHostedZone",
		"GET hostedzone/*/rrset": "ListResourceRecordSets", "POST hostedzone/*/rrset": "ChangeResourceRecordSets",
		"POST hostedzone/*/associatevpc": "AssociateVPCWithHostedZone", "POST hostedzone/*/disassociatevpc": "DisassociateVPCFromHostedZone",
		"GET hostedzone/*/dnssec": "GetDNSSEC", "GET change/*": "GetChange",
		"GET tags/*/*": "ListTagsForResource", "POST tags/*/*": "ChangeTagsForResource", "POST tags/*": "ListTagsForResources",
		"GET healthcheck": "ListHealthChecks", "POST healthcheck": "CreateHealthCheck",
		"GET healthcheck/*": "GetHealthCheck", "POST healthcheck/*": "UpdateHealthCheck", "DELETE healthcheck/*": "DeleteHealthCheck",
	},
	"elasticfilesystem": {
		"GET file-systems": "DescribeFileSystems", "POST file-systems": "CreateFileSystem", "DELETE file-systems/*": "DeleteFileSystem",
		"GET access-points": "DescribeAccessPoints", "POST access-points": "CreateAccessPoint", "DELETE access-points/*": "DeleteAccessPoint",
		"GET mount-targets": "DescribeMountTargets", "POST mount-targets": "CreateMountTarget", "DELETE mount-targets/*": "DeleteMountTarget",
	},
}

// inRoute53 matches the part of a path that is also the end of an ARN.
var inRoute53 = regexp.MustCompile(`\b(hostedzone|change|healthcheck)/[^/]+`)

func (c Call) route() (operation, resource string) {
	_, rest, _ := strings.Cut(strings.Trim(c.URL.Path, "/"), "/")
	if id := inRoute53.FindString(rest); id != "" && c.Service == "route53" {
		resource = c.arn("route53", "", "", id)
	}
	for pattern, operation := range routes[c.Service] {
		if ok, _ := path.Match(pattern, c.Method+" "+rest); ok {
			return operation, resource
		}
	}
	return "", ""
}

// escaped matches the characters of a record's name that a policy writes in octal.
var escaped = regexp.MustCompile(`[^a-z0-9_.\\-]`)

// describeChanges adds the condition keys that say which records a call changes.
func (c Call) describeChanges(main *Need) {
	var batch struct {
		Actions []string `xml:"ChangeBatch>Changes>Change>Action"`
		Names   []string `xml:"ChangeBatch>Changes>Change>ResourceRecordSet>Name"`
		Types   []string `xml:"ChangeBatch>Changes>Change>ResourceRecordSet>Type"`
	}
	if c.Operation != "ChangeResourceRecordSets" || xml.Unmarshal(c.Payload, &batch) != nil {
		return
	}
	for i, name := range batch.Names {
		batch.Names[i] = escaped.ReplaceAllStringFunc(strings.ToLower(strings.TrimSuffix(name, ".")), func(character string) string {
			return fmt.Sprintf(`\%03o`, character[0])
		})
	}
	key := main.Action
	main.Lists[key+"Actions"], main.Lists[key+"NormalizedRecordNames"], main.Lists[key+"RecordTypes"] = batch.Actions, batch.Names, batch.Types
}
