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
	name := fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, r.Deployed)
	if err := client.Get(ctx, kube.Secrets.In(r.Namespace).Named(name), &secret); err != nil {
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
	return client.DeleteAll(ctx, r.history())
}
