package kube_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

// countsTokens returns a user whose tokens are x, xx and so on, and say that they expire at a time.
func countsTokens(t *testing.T, expiry time.Time) string {
	return signsInWith(t, `printf x >>"$0.runs"
		printf '{"status": {"token": "%s", "expirationTimestamp": "`+expiry.Format(time.RFC3339)+`"}}' "$(cat "$0.runs")"`)
}

func tokenOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func TestAListSurvivesOverloadAnOutageAndTheEndOfItsToken(t *testing.T) {
	var throttled, down atomic.Bool
	client := connect(t, kubeconfig(t, countsTokens(t, time.Now().Add(time.Hour)), func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("continue"))
		switch {
		case r.URL.Query().Get("limit") == "":
			t.Error("the client asks for everything at once")
		case page == 1 && !throttled.Swap(true):
			w.WriteHeader(http.StatusTooManyRequests)
		case page == 2 && !down.Swap(true):
			w.WriteHeader(http.StatusServiceUnavailable)
		case page == 3 && tokenOf(r) == "x":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = fmt.Fprintf(w, `{"kind": "SecretList", "metadata": {"continue": %q}, "items": [{"page": %d}]}`, []string{"1", "2", "3", ""}[page], page)
		}
	}))
	items, err := kube.List[struct{ Page int }](t.Context(), client, kube.Secrets)
	if got := fmt.Sprint(items); err != nil || got != "[{0} {1} {2} {3}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAListStartsOverWhenItsNextPageHasExpired(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case query.Has("continue"):
			w.WriteHeader(http.StatusGone)
			_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 410, "reason": "Expired"}`)
		case query.Has("limit"):
			_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "SecretList", "metadata": {"continue": "more"}, "items": [{"n": 1}]}`)
		default:
			_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "SecretList", "items": [{"n": 1}, {"n": 2}]}`)
		}
	}))
	t.Cleanup(server.Close)
	items, err := kube.List[struct{ N int }](t.Context(), connect(t, kubetest.Kubeconfig(server, `{"token": "t"}`)), kube.Secrets)
	if got := fmt.Sprint(items); err != nil || got != "[{1} {2}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestARefusedWriteIsRepeatedOnceInFullWithANewToken(t *testing.T) {
	requests := make(chan string, 10)
	client := connect(t, kubeconfig(t, countsTokens(t, time.Now().Add(time.Hour)), func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPatch {
			body, _ := io.ReadAll(r.Body)
			requests <- tokenOf(r) + " " + string(body)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	if err := client.Ping(t.Context()); err != nil {
		t.Fatal(err)
	}
	err := client.MergePatch(t.Context(), kube.Secrets.In("shop").Named("web"), map[string]int{"a": 1})
	if !kube.IsUnauthorized(err) || len(requests) != 2 {
		t.Fatalf("after %d requests: %v", len(requests), err)
	}
	if got := []string{<-requests, <-requests}; !slices.Equal(got, []string{`x {"a":1}`, `xx {"a":1}`}) {
		t.Errorf("got %q", got)
	}
}

func TestATokenIsKeptUntilItExpires(t *testing.T) {
	for want, left := range map[string]time.Duration{"x": time.Hour, "xx": -time.Minute} {
		tokens := make(chan string, 2)
		config := kubeconfig(t, countsTokens(t, time.Now().Add(left)), func(_ http.ResponseWriter, r *http.Request) { tokens <- tokenOf(r) })
		for range 2 {
			if err := connect(t, strings.Clone(config)).Ping(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if first, second := <-tokens, <-tokens; first != "x" || second != want {
			t.Errorf("with %s left, the tokens were %s and %s", left, first, second)
		}
	}
}

func TestCapabilitiesDoNotWaitForAnAggregatedAPIThatIsDown(t *testing.T) {
	var asked atomic.Int32
	client := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/apis":
			_, _ = io.WriteString(w, `{"groups": [{"versions": [{"groupVersion": "metrics.k8s.io/v1beta1"}]}]}`)
		case "/apis/metrics.k8s.io/v1beta1":
			asked.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	if _, served, err := client.Capabilities(t.Context()); err != nil || len(served) != 1 || asked.Load() != 1 {
		t.Errorf("after %d requests: %v, %v", asked.Load(), served, err)
	}
}
