package helmstate

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// Record is what Helm keeps of one revision.
type Record struct {
	Info  struct{ Description string }
	Chart struct{ Metadata struct{ Version string } }
	// Config holds the values that were given, without the chart's defaults.
	Config map[string]any
	// Manifest holds the objects as YAML, without the hooks.
	Manifest string
}

// Record decodes the deployed revision's Secret, which holds JSON in gzip in base64.
func (r Release) Record(ctx context.Context, client *kube.Client) (record Record, err error) {
	var secret struct{ Data struct{ Release []byte } }
	path := fmt.Sprintf("/api/v1/namespaces/%s/secrets/sh.helm.release.v1.%s.v%d", r.Namespace, r.Name, r.Deployed)
	if err := client.Get(ctx, path, &secret); err != nil {
		return record, err
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data.Release)))
	if err != nil {
		return record, fmt.Errorf("read Helm's record: %w", err)
	}
	err = json.NewDecoder(unzipped).Decode(&record)
	return record, err
}

// Forget deletes the release's history, and none of its objects.
func (r Release) Forget(ctx context.Context, client *kube.Client) error {
	return client.Delete(ctx, r.historyPath())
}
