package bootstrap

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// settled makes a call to a bucket that may be new, or in the middle of another change.
func settled[In, Out any](ctx context.Context, call func(context.Context, In, ...func(*s3.Options)) (Out, error), in In) (Out, error) {
	return eventually(ctx, call, in, "NoSuchBucket", "OperationAborted")
}

// written is the action of a step that wrote a setting.
func written(existed bool) Action {
	if existed {
		return Updated
	}
	return Created
}

func (b bucket) ensureExists(ctx context.Context) (Action, error) {
	if exists, err := b.exists(ctx); exists || err != nil {
		return Unchanged, err
	}
	in := &s3.CreateBucketInput{Bucket: b.name, ObjectOwnership: types.ObjectOwnershipBucketOwnerEnforced}
	// us-east-1 is the default location, and S3 refuses to be told so.
	if region := b.backend.owner.Region; region != "us-east-1" {
		in.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(region)}
	}
	_, err := eventually(ctx, b.api.CreateBucket, in, "OperationAborted")
	switch {
	case hasCode(err, "BucketAlreadyOwnedByYou"):
		return Unchanged, nil
	case hasCode(err, "BucketAlreadyExists"):
		return "", fmt.Errorf("another account has this name: choose another in keelson:backend: %w", err)
	}
	return Created, err
}

// ensureTags lets only the first stack of a shared bucket change a tag's value, so that two never undo each other.
func (b bucket) ensureTags(ctx context.Context, want map[string]string) (Action, error) {
	out, err := settled(ctx, b.api.GetBucketTagging, &s3.GetBucketTaggingInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	have := map[string]string{}
	if err == nil {
		for _, tag := range out.TagSet {
			have[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
	} else if !hasCode(err, "NoSuchTagSet") {
		return "", err
	}
	if other, tagged := have[environmentTag]; tagged && other != want[environmentTag] {
		return "", fmt.Errorf("its tag %s says that it holds the state of %s: give %s a bucket of its own in keelson:backend",
			environmentTag, other, want[environmentTag])
	}
	creator, claimed := have[creatorTag]
	merged := maps.Clone(have)
	for key, value := range want {
		if _, set := have[key]; !set || !claimed || creator == want[creatorTag] {
			merged[key] = value
		}
	}
	if maps.Equal(merged, have) {
		return Unchanged, nil
	}
	var tagging types.Tagging
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		tagging.TagSet = append(tagging.TagSet, types.Tag{Key: &key, Value: aws.String(merged[key])})
	}
	_, err = settled(ctx, b.api.PutBucketTagging, &s3.PutBucketTaggingInput{Bucket: b.name, ExpectedBucketOwner: b.expect, Tagging: &tagging})
	return written(len(have) > 0), err
}

func (b bucket) ensurePrivate(ctx context.Context) (Action, error) {
	out, err := settled(ctx, b.api.GetPublicAccessBlock, &s3.GetPublicAccessBlockInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	if err != nil && !hasCode(err, "NoSuchPublicAccessBlockConfiguration") {
		return "", err
	}
	existed := err == nil && out.PublicAccessBlockConfiguration != nil
	if existed {
		c := out.PublicAccessBlockConfiguration
		if aws.ToBool(c.BlockPublicAcls) && aws.ToBool(c.IgnorePublicAcls) && aws.ToBool(c.BlockPublicPolicy) && aws.ToBool(c.RestrictPublicBuckets) {
			return Unchanged, nil
		}
	}
	on := aws.Bool(true)
	_, err = settled(ctx, b.api.PutPublicAccessBlock, &s3.PutPublicAccessBlockInput{
		Bucket: b.name, ExpectedBucketOwner: b.expect,
		PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{
			BlockPublicAcls: on, IgnorePublicAcls: on, BlockPublicPolicy: on, RestrictPublicBuckets: on,
		},
	})
	return written(existed), err
}

func (b bucket) ensureOwnership(ctx context.Context) (Action, error) {
	out, err := settled(ctx, b.api.GetBucketOwnershipControls, &s3.GetBucketOwnershipControlsInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	if err != nil && !hasCode(err, "OwnershipControlsNotFoundError") {
		return "", err
	}
	want := []types.OwnershipControlsRule{{ObjectOwnership: types.ObjectOwnershipBucketOwnerEnforced}}
	existed := err == nil && out.OwnershipControls != nil
	if existed && slices.Equal(out.OwnershipControls.Rules, want) {
		return Unchanged, nil
	}
	_, err = settled(ctx, b.api.PutBucketOwnershipControls, &s3.PutBucketOwnershipControlsInput{
		Bucket: b.name, ExpectedBucketOwner: b.expect, OwnershipControls: &types.OwnershipControls{Rules: want},
	})
	return written(existed), err
}

func (b bucket) ensureVersioning(ctx context.Context) (Action, error) {
	out, err := settled(ctx, b.api.GetBucketVersioning, &s3.GetBucketVersioningInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	if err != nil || out.Status == types.BucketVersioningStatusEnabled {
		return Unchanged, err
	}
	_, err = settled(ctx, b.api.PutBucketVersioning, &s3.PutBucketVersioningInput{
		Bucket: b.name, ExpectedBucketOwner: b.expect,
		VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	return written(out.Status != ""), err
}

// ensureEncryption accepts any default encryption, so that a team's own KMS key stays.
func (b bucket) ensureEncryption(ctx context.Context) (Action, error) {
	out, err := settled(ctx, b.api.GetBucketEncryption, &s3.GetBucketEncryptionInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	if err != nil && !hasCode(err, "ServerSideEncryptionConfigurationNotFoundError") {
		return "", err
	}
	encrypts := func(rule types.ServerSideEncryptionRule) bool { return rule.ApplyServerSideEncryptionByDefault != nil }
	if err == nil && out.ServerSideEncryptionConfiguration != nil && slices.ContainsFunc(out.ServerSideEncryptionConfiguration.Rules, encrypts) {
		return Unchanged, nil
	}
	_, err = settled(ctx, b.api.PutBucketEncryption, &s3.PutBucketEncryptionInput{
		Bucket: b.name, ExpectedBucketOwner: b.expect,
		ServerSideEncryptionConfiguration: &types.ServerSideEncryptionConfiguration{Rules: []types.ServerSideEncryptionRule{{
			ApplyServerSideEncryptionByDefault: &types.ServerSideEncryptionByDefault{SSEAlgorithm: types.ServerSideEncryptionAes256},
		}}},
	})
	return Created, err
}
