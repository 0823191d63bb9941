package bootstrap

import (
	"context"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/keelson-platform/keelson/components/awspolicy"
)

// A bucket has one policy and one lifecycle configuration. Bootstrap owns one entry of each.

const (
	oldVersionDays    = 90
	abortedUploadDays = 7
)

func (b bucket) ensureTLSOnly(ctx context.Context) (Action, error) {
	out, err := settled(ctx, b.api.GetBucketPolicy, &s3.GetBucketPolicyInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	var have string
	if err == nil {
		have = aws.ToString(out.Policy)
	} else if !hasCode(err, "NoSuchBucketPolicy") {
		return "", err
	}
	want, err := withStatement(have, awspolicy.Statement{
		Sid: "KeelsonTLSOnly", Deny: true,
		Principals: map[string][]string{"AWS": {"*"}},
		Actions:    []string{"s3:*"},
		Resources:  []string{b.backend.arn(), b.backend.arn() + "/*"},
		Conditions: awspolicy.Conditions{"Bool": {"aws:SecureTransport": {"false"}}},
	})
	if err != nil || samePolicy(have, want) {
		return Unchanged, err
	}
	_, err = settled(ctx, b.api.PutBucketPolicy, &s3.PutBucketPolicyInput{Bucket: b.name, ExpectedBucketOwner: b.expect, Policy: &want})
	return written(have != ""), err
}

// ensureLifecycle keeps its rule to Pulumi's folder: old versions of anything else in the bucket are not ours to expire.
func (b bucket) ensureLifecycle(ctx context.Context) (Action, error) {
	have, err := settled(ctx, b.api.GetBucketLifecycleConfiguration, &s3.GetBucketLifecycleConfigurationInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	if hasCode(err, "NoSuchLifecycleConfiguration") {
		have = &s3.GetBucketLifecycleConfigurationOutput{}
	} else if err != nil {
		return "", err
	}
	want := types.LifecycleRule{
		ID:                             aws.String("keelson:" + b.backend.root()),
		Status:                         types.ExpirationStatusEnabled,
		Filter:                         &types.LifecycleRuleFilter{Prefix: aws.String(b.backend.root())},
		NoncurrentVersionExpiration:    &types.NoncurrentVersionExpiration{NoncurrentDays: aws.Int32(oldVersionDays)},
		AbortIncompleteMultipartUpload: &types.AbortIncompleteMultipartUpload{DaysAfterInitiation: aws.Int32(abortedUploadDays)},
		// Every released lock leaves a delete marker.
		Expiration: &types.LifecycleExpiration{ExpiredObjectDeleteMarker: aws.Bool(true)},
	}
	rules := have.Rules
	at := slices.IndexFunc(rules, func(rule types.LifecycleRule) bool { return aws.ToString(rule.ID) == *want.ID })
	switch {
	case at < 0:
		rules = append(rules, want)
	case reflect.DeepEqual(rules[at], want):
		return Unchanged, nil
	default:
		rules[at] = want
	}
	for i := range rules {
		// S3 refuses a mix of rules with a filter and rules with the older bare prefix.
		if rule := &rules[i]; rule.Filter == nil {
			rule.Filter, rule.Prefix = &types.LifecycleRuleFilter{Prefix: rule.Prefix}, nil //nolint:staticcheck // moves off the deprecated field
		}
	}
	_, err = settled(ctx, b.api.PutBucketLifecycleConfiguration, &s3.PutBucketLifecycleConfigurationInput{
		Bucket: b.name, ExpectedBucketOwner: b.expect,
		LifecycleConfiguration:             &types.BucketLifecycleConfiguration{Rules: rules},
		TransitionDefaultMinimumObjectSize: have.TransitionDefaultMinimumObjectSize,
	})
	return written(at >= 0), err
}
