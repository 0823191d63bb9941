package awscli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnErrorIsKnownByItsCodeAndNotByItsWords(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "aws"), []byte("#!/bin/sh\necho \"$COMPLAINT\" >&2; exit 254"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	for complaint, want := range map[string]string{
		"An error occurred (NoSuchHostedZone) when calling the ListResourceRecordSets operation: No hosted zone found": "NoSuchHostedZone",
		"aws: [ERROR]: An error occurred (InvalidGroup.NotFound) when calling the DescribeSecurityGroups operation":    "InvalidGroup.NotFound",
		"An error occurred (AccessDenied) when calling the GetHostedZone operation: role NoSuchHostedZone may not":     "AccessDenied",
		"Could not connect to the endpoint URL": "",
	} {
		t.Setenv("COMPLAINT", complaint)
		err := fmt.Errorf("wrapped: %w", Call(t.Context(), "us-east-1", "route53 list", nil, nil))
		if got := Code(err); got != want || !strings.HasSuffix(err.Error(), "aws route53 list: "+complaint) {
			t.Errorf("got the code %q, want %q: %v", got, want, err)
		}
	}
}
