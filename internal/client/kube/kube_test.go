package kube_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

// kubeconfig starts a server, and returns a kubeconfig for it with this user.
func kubeconfig(t *testing.T, user string, answer http.HandlerFunc) string {
	return kubetest.Kubeconfig(kubetest.Server(t, answer), user)
}

func connect(t *testing.T, kubeconfig string) *kube.Client {
	t.Helper()
	client, err := kube.Connect(kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestWritesSayWhatTheyMean(t *testing.T) {
	requests := make(chan string, 1)
	client := kubetest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- strings.TrimSpace(fmt.Sprint(r.Method, " ", r.URL, " ", string(body)))
	})
	ctx, web, object := t.Context(), kube.Secrets.In("shop").Named("web"), map[string]any{"a": nil, "n": 9007199254740993}
	const secrets = " /api/v1/namespaces/shop/secrets"
	for want, write := range map[string]func() error{
		"PATCH" + secrets + `/web?dryRun=All&fieldManager=me&fieldValidation=Strict&force=true {"a":null,"n":9007199254740993}`: func() error {
			return client.DryRun().Apply(ctx, web, "me", object)
		},
		"POST" + secrets + `?fieldManager=me {"a":null,"metadata":{"name":"web"},"n":9007199254740993}`: func() error {
			return client.As("me").Create(ctx, web, object, nil)
		},
		"PATCH" + secrets + `/web/status {"a":null,"n":9007199254740993}`: func() error { return client.MergePatch(ctx, web.Sub("status"), object) },
		"DELETE" + secrets + "?labelSelector=a%3Db {":                     func() error { return client.DeleteAll(ctx, kube.Secrets.In("shop").Labelled("a=b")) },
	} {
		if err := write(); err != nil {
			t.Fatal(err)
		}
		if got := <-requests; !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if err := client.Delete(ctx, web.Named("")); err == nil || len(requests) > 0 {
		t.Errorf("a deletion without a name must not reach the collection: %v", err)
	}
}

func TestAListIsReadToItsEndThroughThrottling(t *testing.T) {
	var throttled atomic.Bool
	client := connect(t, kubeconfig(t, `{"token": "t"}`, func(w http.ResponseWriter, r *http.Request) {
		name, next := "first", "more"
		if r.URL.Query().Get("continue") == "more" {
			if name, next = "second", ""; !throttled.Swap(true) {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
		}
		kind := `"apiVersion": "v1", "kind": "SecretList"`
		if strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadataList") {
			kind, name = `"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadataList"`, name+" without data"
		}
		_, _ = fmt.Fprintf(w, `{%s, "metadata": {"continue": %q}, "items": [{"metadata": {"name": %q}}]}`, kind, next, name)
	}))
	whole, err := kube.List[struct{ Metadata struct{ Name string } }](t.Context(), client, kube.Secrets)
	if got := fmt.Sprint(whole); err != nil || got != "[{{first}} {{second}}]" || !throttled.Load() {
		t.Errorf("got %s, %v", got, err)
	}
	if brief, err := client.ListMeta(t.Context(), kube.Secrets); err != nil || len(brief) != 2 || brief[1].Name != "second without data" {
		t.Errorf("got %v, %v", brief, err)
	}
}

// signsInWith puts a script first on PATH as aws, and returns the user of a kubeconfig that runs it.
func signsInWith(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "aws"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return `{"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "aws", "args": ["eks", "get-token", "--cluster-name", "hub"]}}`
}

func TestAFailedSignInSaysWhy(t *testing.T) {
	user := signsInWith(t, `echo "An error occurred (ExpiredToken) for $*" >&2; exit 254`)
	err := connect(t, kubeconfig(t, user, http.NotFound)).Ping(t.Context())
	if awscli.Code(err) != "ExpiredToken" || !strings.HasSuffix(err.Error(), "for eks get-token --cluster-name hub") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyKubeconfigLeadsToNoOtherCluster(t *testing.T) {
	ambient := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(ambient, []byte(kubeconfig(t, `{"token": "t"}`, http.NotFound)), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", ambient)
	if client, err := kube.Connect(""); err == nil {
		t.Errorf("it leads to %s", client.Server())
	}
}

func TestLocateKnowsWhichKindsHaveANamespace(t *testing.T) {
	client := kubetest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"resources": [{"name": "pods", "kind": "Pod", "namespaced": true}, {"name": "pods/status", "kind": "Pod"},
			{"name": "nodes", "kind": "Node"}]}`)
	})
	for kind, want := range map[string]string{"Pod": "pods/shop/web", "Node": "nodes/web", "Widget": ""} {
		if found, err := client.Locate(t.Context(), "v1", kind, "shop", "web"); found.String() != want || kube.IsNotFound(err) != (want == "") {
			t.Errorf("%s: got %s, %v", kind, found, err)
		}
	}
}

func TestARefusalCanBeToldWithoutItsWords(t *testing.T) {
	err := kubetest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "hunter2 is too short", http.StatusUnprocessableEntity)
	}).Get(t.Context(), kube.Secrets.In("shop").Named("web"), nil)
	if !kube.IsInvalid(err) || !strings.HasPrefix(err.Error(), "get secrets/shop/web: hunter2") {
		t.Errorf("got %v", err)
	}
	if quiet := kube.WithoutMessage(err).Error(); strings.Contains(quiet, "hunter2") || !strings.Contains(quiet, "422") {
		t.Errorf("got %s", quiet)
	}
	if other := errors.New("no route"); !errors.Is(kube.WithoutMessage(other), other) {
		t.Error("an error of the network lost its words")
	}
}
