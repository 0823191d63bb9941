package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/names"
)

var (
	bucketPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)
	prefixPattern = regexp.MustCompile(`^([\w-][\w.-]*/)*$`)
)

const maxPrefixLength = 128

// backend is where a stack's state lives.
type backend struct {
	bucket string
	// prefix is empty or ends in a slash.
	prefix string
	// owner is the bucket's account and region.
	owner names.Account
}

func parseBackend(raw string, account names.Account) (backend, error) {
	refuse := func(fix string) (backend, error) {
		return backend{}, fmt.Errorf("backend %q is not valid: %s", raw, fix)
	}
	const form = "use s3://BUCKET[/PREFIX][?region=REGION]"
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "s3" || u.User != nil || u.Fragment != "" {
		return refuse(form)
	}
	b := backend{bucket: u.Host, prefix: strings.TrimLeft(u.Path, "/"), owner: account}
	if b.prefix != "" && !strings.HasSuffix(b.prefix, "/") {
		b.prefix += "/"
	}
	if !bucketPattern.MatchString(b.bucket) {
		return refuse("a bucket's name has 3 to 63 lower-case letters, digits, dots and hyphens")
	}
	if !prefixPattern.MatchString(b.prefix) || len(b.prefix) > maxPrefixLength {
		return refuse(fmt.Sprintf("use a prefix of under %d letters, digits, dots, hyphens, underscores and single slashes", maxPrefixLength))
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return refuse(form)
	}
	if query.Has("region") {
		b.owner.Region = query.Get("region")
		if !formats.Region.Matches(b.owner.Region) || b.owner.Partition() != account.Partition() {
			return refuse("name a region of the partition " + account.Partition())
		}
	}
	query.Del("region")
	query.Del("awssdk")
	if len(query) > 0 {
		return refuse(form)
	}
	return b, nil
}

func (b backend) arn() string { return "arn:" + b.owner.Partition() + ":s3:::" + b.bucket }

// root is the folder under which Pulumi keeps everything.
func (b backend) root() string { return b.prefix + ".pulumi/" }

// objects returns the ARNs of one stack's files, whatever its project is called.
func (b backend) objects(stack string) []string {
	root := b.arn() + "/" + b.root()
	return []string{
		root + "meta.yaml",
		root + "stacks/*/" + stack + ".*",
		root + "history/*/" + stack + "/*",
		root + "backups/*/" + stack + "/*",
		root + "locks/organization/*/" + stack + "/*",
	}
}

// bucket is a client for a backend's bucket.
type bucket struct {
	api          *s3.Client
	backend      backend
	name, expect *string
}

func openBucket(cfg aws.Config, b backend) bucket {
	cfg.Region = b.owner.Region
	return bucket{api: s3.NewFromConfig(cfg), backend: b, name: &b.bucket, expect: &b.owner.ID}
}

// BackendExists reports whether the stack's bucket exists. A bucket of another account or region is an error.
func BackendExists(ctx context.Context, cfg aws.Config, req Request) (bool, error) {
	state, err := parseBackend(req.Backend, req.Account)
	if err != nil {
		return false, err
	}
	return openBucket(cfg, state).exists(ctx)
}

func (b bucket) exists(ctx context.Context) (bool, error) {
	region := b.backend.owner.Region
	head, err := b.api.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: b.name, ExpectedBucketOwner: b.expect})
	var status int
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		status = response.HTTPStatusCode()
	}
	switch {
	case status == http.StatusNotFound:
		return false, nil
	case status == http.StatusForbidden:
		return false, fmt.Errorf("bucket %s is not in account %s, or these credentials may not list it: "+
			"choose another name in keelson:backend, or use other credentials", *b.name, *b.expect)
	case status == http.StatusMovedPermanently, err == nil && head.BucketRegion != nil && *head.BucketRegion != region:
		return false, fmt.Errorf("bucket %s is not in %s: give its region in keelson:backend with ?region=REGION, "+
			"or choose another name", *b.name, region)
	case err != nil:
		return false, fmt.Errorf("looking for bucket %s: %w", *b.name, err)
	}
	return true, nil
}
