// Package storetest serves a bucket in memory, without versions, for tests that must step in between two calls.
package storetest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/keelson-platform/keelson/internal/live/statestore"
)

// The files of the stack dev, and its caller.
const (
	Checkpoint = ".pulumi/stacks/keelson/dev.json"
	Locks      = ".pulumi/locks/organization/keelson/dev/"
	Caller     = "arn:aws:iam::111111111111:user/tester"
)

// Bucket holds the state of the stack dev.
type Bucket struct {
	*statestore.Store
	// AfterPut, if set, is called when the store has written a file.
	AfterPut func(key string)

	mu    sync.Mutex
	files map[string]string
}

// New returns a bucket with an empty stack.
func New(t *testing.T) *Bucket {
	t.Helper()
	b := &Bucket{files: map[string]string{Checkpoint: `{"version": 3, "checkpoint": {}}`}}
	server := httptest.NewServer(http.HandlerFunc(b.serve))
	t.Cleanup(server.Close)
	at := statestore.Location{Region: "us-east-1", Bucket: "bucket", Root: ".pulumi/", Project: "keelson", Stack: "dev"}
	b.Store = statestore.Open(aws.Config{BaseEndpoint: &server.URL}, at, Caller)
	return b
}

// Put writes a file.
func (b *Bucket) Put(key, content string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.files[key] = content
}

// Files returns the contents of those whose key has a prefix.
func (b *Bucket) Files(prefix string) map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := maps.Clone(b.files)
	maps.DeleteFunc(found, func(key, _ string) bool { return !strings.HasPrefix(key, prefix) })
	return found
}

func etag(content string) string { return fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))) }

func (b *Bucket) serve(w http.ResponseWriter, r *http.Request) {
	key := strings.TrimPrefix(r.URL.Path, "/bucket/")
	switch {
	case r.Method == http.MethodPut:
		content, _ := io.ReadAll(r.Body)
		if b.Put(key, string(content)); b.AfterPut != nil {
			b.AfterPut(key)
		}
	case r.Method == http.MethodDelete:
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.files, key)
	case r.URL.Query().Has("prefix"):
		files, listing := b.Files(r.URL.Query().Get("prefix")), ""
		for _, key := range slices.Sorted(maps.Keys(files)) {
			listing += "<Contents><Key>" + key + "</Key><ETag>" + etag(files[key]) + "</ETag></Contents>"
		}
		_, _ = io.WriteString(w, "<ListBucketResult>"+listing+"</ListBucketResult>")
	default:
		content, found := b.Files(key)[key]
		if !found {
			http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
			return
		}
		w.Header().Set("ETag", etag(content))
		_, _ = io.WriteString(w, content)
	}
}
