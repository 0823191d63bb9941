package kube

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func serve(t *testing.T, handler http.HandlerFunc) Config {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return Config{Server: server.URL, CA: ca, Token: StaticToken("secret")}
}

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	client, err := New(serve(t, handler))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestApplyIsForcedAndStrictAndKeepsTheQuery(t *testing.T) {
	var got string
	client := clientOf(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got = fmt.Sprint(r.Method, " ", r.URL, " ", r.Header["Content-Type"], r.Header["Authorization"], " ", string(body))
	})
	if err := client.Apply(t.Context(), "/x?dryRun=All", "me", map[string]any{"a": nil}); err != nil {
		t.Fatal(err)
	}
	want := `PATCH /x?dryRun=All&fieldManager=me&fieldValidation=Strict&force=true [application/apply-patch+yaml] [Bearer secret] {"a":null}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRefusalsAreToldApart(t *testing.T) {
	tests := []struct {
		code       int
		body, says string
		is         func(error) bool
	}{
		{404, "404 page not found\n", "404 page not found", IsNotFound},
		{409, `{"reason":"AlreadyExists","message":"taken"}`, "taken", IsAlreadyExists},
		{409, `{"reason":"Conflict","message":"stale"}`, "stale", IsConflict},
		{401, ``, "Unauthorized", IsUnauthorized},
		{403, `{"message":"no"}`, "no", IsForbidden},
		{422, `{"message":"bad"}`, "bad", IsInvalid},
	}
	for i, test := range tests {
		err := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.code)
			_, _ = io.WriteString(w, test.body)
		}).Get(t.Context(), "/x", nil)
		if want := fmt.Sprintf("GET /x: %s (HTTP %d)", test.says, test.code); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
		for j, other := range tests {
			if got := other.is(fmt.Errorf("wrapped: %w", err)); got != (i == j) {
				t.Errorf("%v: predicate %d is %v", err, j, got)
			}
		}
	}
}

func TestNewRefusesPlainHTTPAndABadAuthority(t *testing.T) {
	for _, cfg := range []Config{{Server: "http://127.0.0.1"}, {}, {Server: "https://127.0.0.1", CA: []byte("x")}} {
		if _, err := New(cfg); err == nil {
			t.Errorf("%+v was accepted", cfg)
		}
	}
}

func TestWatchResumesAndListsAgainWhenHistoryIsGone(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{
			"": `{"metadata":{"resourceVersion":"1"},"items":[{},{}]}`,
			"1": `{"type":"ADDED","object":{"metadata":{"resourceVersion":"2"}}}
			      {"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"3"}}}`,
			"3": `{"type":"DELETED","object":{"metadata":{"resourceVersion":"4"}}}
			      {"type":"ERROR","object":{"code":410}}`,
		}[r.URL.Query().Get("resourceVersion")])
	})
	want := []string{"LISTED 2", "ADDED 1", "DELETED 1", "LISTED 2"}
	var got []string
	enough := errors.New("enough")
	err := client.Watch(t.Context(), "/pods", func(e Event) error {
		if got = append(got, fmt.Sprint(e.Type, " ", len(e.Objects))); len(got) == len(want) {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func kubeconfigFor(cfg Config, user string) []byte {
	return fmt.Appendf(nil, `{"contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
"clusters": [{"name": "c", "cluster": {"server": %q, "certificate-authority-data": %q}}],
"users": [{"name": "other", "user": {"token": "wrong"}}, {"name": "u", "user": %s}]}`,
		cfg.Server, base64.StdEncoding.EncodeToString(cfg.CA), user)
}

func TestExecPluginRunsOnTheGivenPathUntilItsTokenLasts(t *testing.T) {
	for lifetime, wantRuns := range map[time.Duration]int{time.Hour: 1, -time.Hour: 2} {
		dir := t.TempDir()
		script := fmt.Sprintf("#!/bin/sh\necho >>%q\n"+`printf '{"status":{"token":"%%s","expirationTimestamp":%q}}' "$1-$A-$B"`,
			filepath.Join(dir, "runs"), time.Now().Add(lifetime).Format(time.RFC3339))
		if err := os.WriteFile(filepath.Join(dir, "sign-in"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		cfg := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); got != "Bearer arg-a-b" {
				t.Errorf("the server got %q", got)
			}
		})
		user := `{"exec": {"command": "sign-in", "args": ["arg"], "env": [{"name": "B", "value": "b"}]}}`
		client, err := FromKubeconfig(kubeconfigFor(cfg, user), []string{"PATH=" + dir, "A=a"})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(client.Get(t.Context(), "/", nil), client.Delete(t.Context(), "/")); err != nil {
			t.Fatal(err)
		}
		if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); len(runs) != wantRuns {
			t.Errorf("a token good for %v: the plugin ran %d times, want %d", lifetime, len(runs), wantRuns)
		}
	}
}

func TestUnusableKubeconfigsSayWhatIsMissing(t *testing.T) {
	cfg := serve(t, func(http.ResponseWriter, *http.Request) {})
	for kubeconfig, want := range map[string]string{
		"":                               "exactly one context",
		"current-context: gone":          `"gone"`,
		"contexts: [{name: x}]":          "no server",
		string(kubeconfigFor(cfg, "{}")): "a token or an exec plugin",
		string(kubeconfigFor(cfg, `{"exec": {"command": "sh"}}`)): "not on PATH",
	} {
		client, err := FromKubeconfig([]byte(kubeconfig), []string{})
		if err == nil {
			err = client.Get(t.Context(), "/", nil)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
