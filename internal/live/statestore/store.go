// Package statestore works on a stack's files in Pulumi's S3 backend. It needs no Pulumi, so it also works on a state
// that Pulumi cannot load, and it decrypts nothing.
//
// Under the backend's folder .pulumi/, a stack has these files. Each may be compressed, and then ends in .gz or .zst.
//
//	stacks/PROJECT/STACK.json                         the checkpoint, rewritten around every step
//	locks/organization/PROJECT/STACK/ID.json          one for each process that holds or wants the lock
//	history/PROJECT/STACK/STACK-NANOS.history.json    written when an operation ends
//	history/PROJECT/STACK/_keelson-NANOS.json         Keelson's own records, which Pulumi passes over
//	backups/PROJECT/STACK/STACK.NANOS.json            copies of the checkpoint
package statestore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
)

// Location says where a stack's state is.
type Location struct {
	Region, Bucket string
	// Root is the folder .pulumi/, after the backend's prefix.
	Root           string
	Project, Stack string
}

// Store is one stack's state.
type Store struct {
	Location
	api *s3.Client
	// caller is the ARN under which this process's changes are recorded.
	caller string
}

// Open makes no call.
func Open(cfg aws.Config, at Location, caller string) *Store {
	cfg.Region = at.Region
	api := s3.NewFromConfig(cfg, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	return &Store{Location: at, api: api, caller: caller}
}

func (s *Store) path(folder string) string { return s.Root + folder + "/" + s.Project + "/" + s.Stack }

func (s *Store) url(key string) string { return "s3://" + s.Bucket + "/" + key }

func (s *Store) list(ctx context.Context, prefix string) (objects []types.Object, err error) {
	in := &s3.ListObjectsV2Input{Bucket: &s.Bucket, Prefix: &prefix}
	for pages := s3.NewListObjectsV2Paginator(s.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", s.url(prefix), err)
		}
		objects = append(objects, page.Contents...)
	}
	return objects, nil
}

// get reads a version of a file, or with "" the present one.
func (s *Store) get(ctx context.Context, key, version string) ([]byte, *s3.GetObjectOutput, error) {
	in := &s3.GetObjectInput{Bucket: &s.Bucket, Key: &key}
	if version != "" {
		in.VersionId = &version
	}
	var content []byte
	out, err := s.api.GetObject(ctx, in)
	if err == nil {
		content, err = io.ReadAll(out.Body)
		err = errors.Join(err, out.Body.Close())
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", s.url(key), err)
	}
	return content, out, nil
}

func (s *Store) put(ctx context.Context, key string, content []byte) error {
	in := &s3.PutObjectInput{Bucket: &s.Bucket, Key: &key, Body: bytes.NewReader(content)}
	if _, err := s.api.PutObject(ctx, in); err != nil {
		return fmt.Errorf("write %s: %w", s.url(key), err)
	}
	return nil
}

func (s *Store) delete(ctx context.Context, key string) error {
	if _, err := s.api.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.Bucket, Key: &key}); err != nil {
		return fmt.Errorf("delete %s: %w", s.url(key), err)
	}
	return nil
}

func isGone(err error) bool {
	var missing *types.NoSuchKey
	return errors.As(err, &missing)
}

// codecOf goes by a file's content and not by its name, as Pulumi does.
func codecOf(content []byte) encoding.Marshaler {
	return encoding.Compress(encoding.JSON, encoding.DetectCompression(content))
}
