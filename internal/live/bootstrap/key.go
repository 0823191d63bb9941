package bootstrap

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
)

const keyNotFound = "NotFoundException"

// keyAlias lies outside alias/keelson/, where deploy roles manage aliases.
func keyAlias(stack string) string { return "alias/keelson-secrets/" + stack }

// keyDescription is how a key without its alias is recognised.
func keyDescription(stack string) string { return "Pulumi secrets of the Keelson stack " + stack }

// SecretsProvider returns the URL by which Pulumi finds the key that Run creates for a stack.
func SecretsProvider(stack, region string) string {
	// Without awssdk, Pulumi 3.218 reaches KMS through version 1 of AWS's SDK, which ignores AWS_ENDPOINT_URL.
	return "awskms://" + keyAlias(stack) + "?region=" + region + "&awssdk=v2"
}

func (r *run) ensureKey(ctx context.Context) (Action, error) {
	alias := keyAlias(r.req.Stack)
	out, err := r.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &alias})
	if err == nil {
		return r.useKey(ctx, out.KeyMetadata)
	}
	if !hasCode(err, keyNotFound) {
		return "", err
	}

	// A run that was cut off, or a deleted alias, leaves a key that secrets may already be encrypted with.
	key, err := r.findKey(ctx)
	if err != nil {
		return "", err
	}
	action := written(key != nil)
	if key == nil {
		created, err := r.kms.CreateKey(ctx, &kms.CreateKeyInput{Description: aws.String(keyDescription(r.req.Stack)), Tags: keyTags(r.tags())})
		if err != nil {
			return "", err
		}
		key = created.KeyMetadata
	}
	if _, err := r.useKey(ctx, key); err != nil {
		return "", err
	}
	in := &kms.CreateAliasInput{AliasName: &alias, TargetKeyId: key.KeyId}
	if _, err := eventually(ctx, r.kms.CreateAlias, in, keyNotFound, "KMSInvalidStateException"); err != nil {
		return "", err
	}
	// Pulumi is about to use the alias.
	_, err = eventually(ctx, r.kms.DescribeKey, &kms.DescribeKeyInput{KeyId: &alias}, keyNotFound)
	return action, err
}

// findKey returns the stack's key, or nil if it has none.
func (r *run) findKey(ctx context.Context) (*types.KeyMetadata, error) {
	found := map[string]*types.KeyMetadata{}
	for pages := kms.NewListKeysPaginator(r.kms, &kms.ListKeysInput{}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Keys {
			out, err := r.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: entry.KeyId})
			if hasCode(err, "AccessDeniedException", keyNotFound) {
				continue // ours has the default policy, which lets the account's administrators in
			} else if err != nil {
				return nil, err
			}
			if aws.ToString(out.KeyMetadata.Description) == keyDescription(r.req.Stack) {
				found[aws.ToString(entry.KeyId)] = out.KeyMetadata
			}
		}
	}
	switch ids := slices.Sorted(maps.Keys(found)); len(ids) {
	case 0:
		return nil, nil
	case 1:
		return found[ids[0]], nil
	default:
		return nil, fmt.Errorf("the alias is missing, and the keys %s all claim to be the stack's: "+
			"give it to the right one with `aws kms create-alias`", strings.Join(ids, " and "))
	}
}

// useKey makes a key the stack's, and brings it back if it is disabled or about to be deleted.
func (r *run) useKey(ctx context.Context, key *types.KeyMetadata) (Action, error) {
	r.keyARN = aws.ToString(key.Arn)
	switch key.KeyState {
	case types.KeyStateEnabled:
		return Unchanged, nil
	case types.KeyStatePendingDeletion:
		if _, err := r.kms.CancelKeyDeletion(ctx, &kms.CancelKeyDeletionInput{KeyId: key.KeyId}); err != nil {
			return "", err
		}
	case types.KeyStateDisabled:
	default:
		return "", fmt.Errorf("%s is in the state %s: make it usable in KMS, then run this again", r.keyARN, key.KeyState)
	}
	_, err := eventually(ctx, r.kms.EnableKey, &kms.EnableKeyInput{KeyId: key.KeyId}, "KMSInvalidStateException")
	return Updated, err
}

func (r *run) ensureKeyRotation(ctx context.Context) (Action, error) {
	out, err := eventually(ctx, r.kms.GetKeyRotationStatus, &kms.GetKeyRotationStatusInput{KeyId: &r.keyARN}, keyNotFound)
	if err != nil || out.KeyRotationEnabled {
		return Unchanged, err
	}
	_, err = eventually(ctx, r.kms.EnableKeyRotation, &kms.EnableKeyRotationInput{KeyId: &r.keyARN}, keyNotFound, "DisabledException")
	return Updated, err
}

func (r *run) ensureKeyTags(ctx context.Context) (Action, error) {
	// A key has at most 50 tags, which is one page.
	out, err := eventually(ctx, r.kms.ListResourceTags, &kms.ListResourceTagsInput{KeyId: &r.keyARN}, keyNotFound)
	if err != nil {
		return "", err
	}
	have := map[string]string{}
	for _, tag := range out.Tags {
		have[aws.ToString(tag.TagKey)] = aws.ToString(tag.TagValue)
	}
	stale := staleTags(have, r.tags())
	if len(stale) == 0 {
		return Unchanged, nil
	}
	_, err = eventually(ctx, r.kms.TagResource, &kms.TagResourceInput{KeyId: &r.keyARN, Tags: keyTags(stale)}, keyNotFound)
	return Updated, err
}

func keyTags(tags map[string]string) (list []types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{TagKey: &key, TagValue: aws.String(tags[key])})
	}
	return list
}
