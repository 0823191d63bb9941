package drift

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/roles"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

var roleARN = regexp.MustCompile(`arn:[\w-]+:iam::\d+:role/[\w+=,.@/-]+`)

func awsSubject(r engine.Resource) Subject {
	return Subject{Layer: layerAWS, Resource: string(r.Type.Name()) + " " + r.URN.Name()}
}

// checkAWS has the providers read all that is not on a cluster.
func (s Stack) checkAWS(ctx context.Context, r *Report) {
	var urns []resource.URN
	refused := map[resource.URN]string{}
	for _, deployed := range s.Resources {
		if !s.Limit.Covers(deployed.URN) {
			continue
		}
		provider := engine.ProviderOf(deployed.ResourceV3)
		if _, asked := refused[provider]; !asked {
			refused[provider] = s.refusedRole(ctx, provider)
		}
		switch {
		case provider == "" || strings.HasPrefix(string(deployed.Type), "kubernetes:"):
		case refused[provider] != "":
			r.skip(awsSubject(deployed), "you may not assume "+refused[provider]+", which manages it")
		default:
			urns = append(urns, deployed.URN)
		}
	}
	readings, err := s.Pulumi.Read(ctx, urns)
	if err != nil {
		r.cannotTell(Subject{Layer: layerAWS}, err)
	}
	for _, deployed := range s.Resources {
		reading := readings[deployed.URN]
		f := Finding{Subject: awsSubject(deployed), Change: edited, Fields: changedOutputs(reading), Repair: "update it", URN: string(deployed.URN)}
		switch {
		case reading.Problem != "":
			r.cannotTell(f.Subject, reading.Problem)
		case reading.Deleted:
			f.Change, f.Repair = deleted, "create it again"
			for _, one := range declaredRules(deployed) {
				f.Fields = append(f.Fields, Field{Path: one.direction(), Expected: one.String()})
			}
			r.found(f)
		case len(f.Fields) > 0:
			r.found(f)
		}
	}
}

// refusedRole returns the role that a provider assumes, if the caller may not. CI's preview role may assume none that can write.
func (s Stack) refusedRole(ctx context.Context, provider resource.URN) string {
	i := slices.IndexFunc(s.Resources, func(r engine.Resource) bool { return r.URN == provider })
	if i < 0 {
		return ""
	}
	return s.deniedRole(ctx, fmt.Sprint(s.Resources[i].Inputs["assumeRole"]))
}

// deniedRole returns the role that some settings name, if the caller may not assume it.
func (s Stack) deniedRole(ctx context.Context, settings string) string {
	role := roleARN.FindString(settings)
	if role == "" || !roles.Denied(ctx, s.Region, role) {
		return ""
	}
	return role
}

// changedOutputs returns the properties that an update would change, and that have changed since the last one. That
// leaves out both what changes by itself, such as a status, and what a provider always wants to write again.
func changedOutputs(reading engine.Reading) (fields []Field) {
	for _, differing := range reading.Differs {
		parsed, err := resource.ParsePropertyPath(differing)
		if err != nil {
			parsed = resource.PropertyPath{differing}
		}
		var keys []string
		for _, step := range parsed {
			key, isKey := step.(string)
			if !isKey { // most lists are sets, whose indexes mean nothing
				break
			}
			keys = append(keys, key)
		}
		field := Field{Path: pathOf(keys), Expected: tree.Get[any](reading.Before, keys...), Actual: tree.Get[any](reading.Now, keys...)}
		secret := strings.Contains(show(field.Expected)+show(field.Actual), resource.SecretSig)
		for i := range keys {
			secret = secret || tree.Get[string](tree.Get[any](reading.Now, keys[:i]...), resource.SigKey) == resource.SecretSig
		}
		if secret {
			field.Expected, field.Actual = hidden, hidden
		} else if show(field.Expected) == show(field.Actual) || isEmpty(field.Expected) && isEmpty(field.Actual) {
			continue
		}
		// tagsAll repeats tags, with the provider's default tags.
		if !slices.ContainsFunc(fields, func(f Field) bool {
			return f.Path == strings.Replace(field.Path, "tagsAll", "tags", 1) || f.Path == field.Path
		}) {
			fields = append(fields, field)
		}
	}
	return fields
}
