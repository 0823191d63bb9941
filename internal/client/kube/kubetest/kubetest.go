// Package kubetest helps tests that talk to an API server, real or made up.
package kubetest

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// At returns the reference for an API path, as kubectl get --raw takes it. The query may hold selectors.
func At(path string) kube.Ref {
	path, query, _ := strings.Cut(path, "?")
	parts := strings.Split(strings.Trim(path, "/"), "/")
	apiVersion, rest := parts[1], parts[2:]
	if parts[0] == "apis" {
		apiVersion, rest = parts[1]+"/"+parts[2], parts[3:]
	}
	namespace := ""
	if len(rest) > 2 && rest[0] == "namespaces" {
		namespace, rest = rest[1], rest[2:]
	}
	selectors, _ := url.ParseQuery(query) // a test's own text
	r := kube.Resource(apiVersion, rest[0]).In(namespace).Labelled(selectors.Get("labelSelector")).Where(selectors.Get("fieldSelector"))
	if len(rest) > 1 {
		r = r.Named(rest[1])
	}
	if len(rest) > 2 {
		r = r.Sub(rest[2])
	}
	return r
}

// Get returns the object at an API path. For a collection, it returns an object with the key items.
func Get(ctx context.Context, client *kube.Client, path string) (found map[string]any, err error) {
	r := At(path)
	if r.Name != "" {
		err = client.Get(ctx, r, &found)
		return found, err
	}
	items, err := kube.List[any](ctx, client, r)
	if err != nil {
		return nil, err
	}
	return map[string]any{"items": items}, nil
}

// Serve returns a client for a Server.
func Serve(t testing.TB, answer http.HandlerFunc) *kube.Client {
	t.Helper()
	client, err := kube.Connect(Kubeconfig(Server(t, answer), `{"token": "made-up"}`))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Server starts a made-up API server on loopback. Its answers may leave out their kind and apiVersion, and an empty
// answer stands for an empty object. A watch never reports anything.
func Server(t testing.TB, answer http.HandlerFunc) *httptest.Server {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("watch") {
			<-r.Context().Done()
			return
		}
		given := httptest.NewRecorder()
		answer(given, r)
		body := map[string]any{"apiVersion": "v1", "kind": "Object"}
		if given.Code != http.StatusOK {
			body = map[string]any{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": given.Code, "message": given.Body.String()}
		} else if err := json.Unmarshal(given.Body.Bytes(), &body); err != nil && given.Body.Len() > 0 {
			t.Errorf("the answer to %s is not JSON: %v", r.URL, err)
		}
		maps.Copy(w.Header(), given.Header())
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(given.Code)
		_ = json.NewEncoder(w).Encode(body) // the client may have gone
	}))
	t.Cleanup(server.Close)
	return server
}

// Kubeconfig returns one for a server, with a user's entry that is given as JSON.
func Kubeconfig(server *httptest.Server, user string) string {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return fmt.Sprintf(`{"current-context": "x", "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
		"clusters": [{"name": "c", "cluster": {"server": %q, "certificate-authority-data": %q}}], "users": [{"name": "u", "user": %s}]}`,
		server.URL, base64.StdEncoding.EncodeToString(authority), user)
}
