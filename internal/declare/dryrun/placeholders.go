package dryrun

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/urns"
)

// deepestPlaceholder bounds the walk through a resource's outputs, some of which nest without end.
const deepestPlaceholder = 3

type fields = map[string]any

// computed returns the outputs that a provider would add to a resource's inputs. Keelson's components get only those
// that they use, which keeps the plan of a large fleet quick.
func (m *mocks) computed(r Resource) fields {
	outputs := fields{}
	path := string(resource.URN(r.URN).QualifiedType())
	own := strings.HasPrefix(path, urns.OwnPrefix) && !strings.HasPrefix(path, urns.ExtensionPrefix)
	given, custom := m.given(r.Type, r.Name).Resource.(pulumi.CustomResource)
	if custom && !own && !strings.HasPrefix(r.Type, "pulumi:") {
		outputs = fill(reflect.TypeOf(given).Elem(), "", r.Name, 0)
	}
	if !strings.HasPrefix(r.Type, "aws:") || !own || !custom {
		return outputs
	}
	for _, key := range outputsOf(reflect.TypeOf(given)) {
		switch key {
		case "arn", "keyId", "publicIp", "url", "zoneId":
			outputs[key] = late.Placeholder(key, r.Name)
		case "latestVersion":
			outputs[key] = 1
		case "nameServers":
			outputs[key] = []any{late.Placeholder("name servers", r.Name)}
		case "domainValidationOptions":
			outputs[key] = []any{fields{
				"resourceRecordName": late.Placeholder("validation name", r.Name), "resourceRecordValue": late.Placeholder("validation value", r.Name),
			}}
		}
	}
	return outputs
}

// outputNames holds the results of outputsOf, by type.
var outputNames sync.Map

// outputsOf lists the outputs that a program can read from a pointer to a resource.
func outputsOf(pointer reflect.Type) (keys []string) {
	if known, found := outputNames.Load(pointer); found {
		return known.([]string)
	}
	for _, field := range reflect.VisibleFields(pointer.Elem()) {
		key, tagged := field.Tag.Lookup("pulumi")
		if keys = append(keys, key); tagged && key == "" { // The SDK gives this field all outputs.
			keys = append(keys, "arn", "keyId", "publicIp", "url", "zoneId", "latestVersion", "nameServers", "domainValidationOptions")
		}
	}
	outputNames.Store(pointer, keys)
	return keys
}

// fill returns a placeholder for each text in a struct of the SDK, and one item for each list.
func fill(shape reflect.Type, path, of string, depth int) fields {
	filled := fields{}
	for field := range shape.Fields() {
		if key := field.Tag.Get("pulumi"); key != "" && key != "id" && key != "urn" || key == "id" && depth > 0 {
			if value := sample(field.Type, strings.TrimPrefix(path+"."+key, "."), of, depth); value != nil {
				filled[key] = value
			}
		}
	}
	return filled
}

func sample(t reflect.Type, path, of string, depth int) any {
	if t.Implements(reflect.TypeFor[pulumi.Resource]()) {
		return nil
	}
	if output, is := reflect.Zero(t).Interface().(pulumi.Output); is && t.Kind() == reflect.Struct {
		return sample(output.ElementType(), path, of, depth)
	}
	switch t.Kind() {
	case reflect.String:
		return late.Placeholder(path, of)
	case reflect.Int, reflect.Float64:
		return 0
	case reflect.Bool:
		return false
	case reflect.Pointer:
		return sample(t.Elem(), path, of, depth)
	case reflect.Slice:
		if item := sample(t.Elem(), path, of, depth); item != nil {
			return []any{item}
		}
	case reflect.Struct:
		if depth < deepestPlaceholder {
			return fill(t, path, of, depth+1)
		}
	}
	return nil
}

func (m *mocks) cluster(name string) fields {
	authority := fields{"data": late.Placeholder("certificate authority", name)}
	return fields{
		"name": name, "endpoint": late.Placeholder("endpoint", name), "arn": m.Account.ARN("eks", "cluster/"+name),
		"certificateAuthority": authority, "certificateAuthorities": []any{authority},
		"vpcConfig": fields{"vpcId": late.Placeholder("VPC", name), "clusterSecurityGroupId": late.Placeholder("security group", name)},
	}
}

// Call answers a lookup. Nothing tells it the shape of the result.
func (m *mocks) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	if err := m.needProvider(args.Token, "the lookup "+args.Token, args.Provider); err != nil {
		return nil, err
	}
	given := args.Args.MapRepl(nil, readable)
	var answer fields
	switch args.Token {
	case "aws:eks/getCluster:getCluster":
		answer = m.cluster(fmt.Sprint(given["name"]))
	case "aws:eks/getAddonVersion:getAddonVersion":
		answer = fields{"version": fmt.Sprintf("(EKS's default for %s)", given["kubernetesVersion"])}
	case "aws:index/getCallerIdentity:getCallerIdentity":
		answer = fields{"accountId": m.Account.ID, "arn": late.Placeholder("arn", "the caller")}
	case "aws:index/getRegion:getRegion":
		answer = fields{"name": m.Account.Region, "id": m.Account.Region}
	case "aws:index/getPartition:getPartition":
		answer = fields{"partition": m.Account.Partition(), "id": m.Account.Partition()}
	case "aws:index/getAvailabilityZones:getAvailabilityZones":
		answer = fields{"names": []any{m.Account.Region + "a", m.Account.Region + "b", m.Account.Region + "c"}}
	case "aws:iam/getPolicyDocument:getPolicyDocument":
		document := "(policy " + compact(given) + ")" // in full, so that a diff shows what changes
		answer = fields{"json": document, "minifiedJson": document}
	default:
		answer = anyLookup(args.Token, given)
		if args.Token == "aws:route53/getZone:getZone" && given["name"] == nil && m.Zone != "" {
			answer["name"], answer["nameServers"] = m.Zone, []any{late.Placeholder("name servers", m.Zone)}
		}
	}
	return resource.NewPropertyMapFromMap(answer), nil
}

// anyLookup repeats the text arguments, and adds the results that most lookups have. Other arguments give other placeholders.
func anyLookup(token string, given fields) fields {
	of := fmt.Sprintf("%s %.3x", token[strings.LastIndex(token, ":")+1:], sha256.Sum256([]byte(compact(given))))
	answer := fields{"ids": []any{late.Placeholder("id", of)}, "arns": []any{late.Placeholder("arn", of)}}
	for _, key := range []string{"id", "arn", "name"} {
		answer[key] = late.Placeholder(key, of)
	}
	for key, value := range given {
		if text, isText := value.(string); isText && text != Secret {
			answer[key] = text
		}
	}
	return answer
}

func compact(value any) string {
	encoded, _ := json.Marshal(value) // it came as a protocol buffer, which holds only what JSON can
	return string(encoded)
}
