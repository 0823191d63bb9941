package statestore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Version is a checkpoint that the bucket has kept.
type Version struct {
	ID      string
	Written time.Time
	key     string
}

// Versions lists the checkpoint's versions, newest first. Since every step of an update writes some, it stops once it
// has a number of them and one from before a time.
func (s *Store) Versions(ctx context.Context, atLeast int, backTo time.Time) ([]Version, error) {
	return s.versions(ctx, func(listed []Version) bool {
		return len(listed) >= atLeast && listed[len(listed)-1].Written.Before(backTo)
	})
}

func (s *Store) versions(ctx context.Context, enough func([]Version) bool) (all []Version, err error) {
	for _, extension := range extensions {
		listed, err := s.versionsOf(ctx, s.path("stacks")+extension, enough)
		if err != nil {
			return nil, err
		}
		all = append(all, listed...)
	}
	slices.SortStableFunc(all, func(a, b Version) int { return b.Written.Compare(a.Written) })
	return all, nil
}

func (s *Store) versionsOf(ctx context.Context, key string, enough func([]Version) bool) (listed []Version, err error) {
	in := &s3.ListObjectVersionsInput{Bucket: &s.Bucket, Prefix: &key}
	for pages := s3.NewListObjectVersionsPaginator(s.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list the versions of %s: %w", s.url(key), err)
		}
		for _, version := range page.Versions {
			if *version.Key != key { // longer names, such as that of Pulumi's .bak, come after
				return listed, nil
			}
			if listed = append(listed, Version{aws.ToString(version.VersionId), aws.ToTime(version.LastModified), key}); enough(listed) {
				return listed, nil
			}
		}
	}
	return listed, nil
}

// Find returns the checkpoint of the version with an id.
func (s *Store) Find(ctx context.Context, id string) (*Checkpoint, error) {
	versions, err := s.versions(ctx, func(listed []Version) bool { return listed[len(listed)-1].ID == id })
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(versions, func(v Version) bool { return v.ID == id })
	if at < 0 {
		return nil, fmt.Errorf("the checkpoint of %s has no version %q: `keelson state %[1]s` lists them", s.Stack, id)
	}
	return s.read(ctx, versions[at].key, id)
}

// LatestSound returns the newest checkpoint that is not damaged.
func (s *Store) LatestSound(ctx context.Context) (*Checkpoint, error) {
	const depth = 100
	versions, err := s.Versions(ctx, depth, time.Now())
	for _, v := range versions {
		if c, err := s.read(ctx, v.key, v.ID); err != nil || c.Damage == "" {
			return c, err
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("none of the last %d versions is sound", len(versions)))
}
