package images

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/keelson-platform/keelson/internal/base/imageref"
)

func isManifest(in *http.Request) bool { return strings.Contains(in.URL.Path, "/manifests/") }

func TestTheDigestChangesWhenTheTagMovesAndOnlyThen(t *testing.T) {
	w := newWorld(t)
	ref := imageref.Ref{Repository: w.host + "/shop", Tag: "main"}
	for range 2 {
		want := w.push("shop:main")
		for range 2 {
			if digests, _, err := Resolve(t.Context(), []imageref.Ref{ref}, false); err != nil || digests[ref.String()] != want {
				t.Errorf("got %v and %v, want %s", digests, err, want)
			}
		}
	}
}

func TestTheIndexIsPinnedAndNotAPlatformsManifest(t *testing.T) {
	for _, mediaType := range []types.MediaType{types.OCIImageIndex, types.DockerManifestList} {
		w := newWorld(t)
		index := mutate.IndexMediaType(empty.Index, mediaType)
		for _, architecture := range []string{"amd64", "arm64"} {
			index = mutate.AppendManifests(index, mutate.IndexAddendum{
				Add: must(random.Image(16, 1)), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}},
			})
		}
		image, want := w.host+"/shop:1", must(index.Digest()).String()
		if err := remote.WriteIndex(must(name.NewTag(image)), index); err != nil {
			t.Fatal(err)
		}
		// Real registries answer a client that does not accept the index with one platform's manifest.
		for _, servesHead := range []bool{true, false} {
			w.intercept(func(out http.ResponseWriter, in *http.Request) bool {
				if isManifest(in) && !strings.Contains(in.Header.Get("Accept"), string(mediaType)) {
					t.Errorf("%s is not accepted", mediaType)
				}
				if in.Method == http.MethodHead && !servesHead {
					out.WriteHeader(http.StatusMethodNotAllowed)
					return true
				}
				return false
			})
			w.wantDigest(image, want)
			if pulls := w.count("GET http://" + w.host + "/v2/shop/"); servesHead && pulls > 0 {
				t.Errorf("%d pulls, where HEAD would do", pulls)
			}
		}
	}
}

func TestAHeadWithoutADigestIsFollowedByAGet(t *testing.T) {
	w := newWorld(t)
	want := w.push("shop:1")
	w.intercept(func(_ http.ResponseWriter, in *http.Request) bool { return in.Method == http.MethodHead })
	w.wantDigest(w.host+"/shop:1", want)
}

func TestADigestNeedsNoRegistry(t *testing.T) {
	w := newWorld(t)
	for _, loopbackOnly := range []bool{false, true} {
		w.loopbackOnly = loopbackOnly
		w.wantDigest("registry.test/shop@"+digestA, digestA)
		w.wantDigest(w.host+"/shop:1@"+digestB, digestB)
	}
	if w.count("") > 0 {
		t.Errorf("asked for %v", w.requests)
	}
}

func TestImagesAreLookedUpTogetherAndOnceEach(t *testing.T) {
	w := newWorld(t)
	want := map[string]string{w.host + "/shop:1": w.push("shop:1"), w.host + "/cart:1": w.push("cart:1")}
	var arrived atomic.Int32
	both := make(chan struct{})
	release := sync.OnceFunc(func() { close(both) })
	w.intercept(func(_ http.ResponseWriter, in *http.Request) bool {
		if isManifest(in) {
			if arrived.Add(1) == 2 {
				release()
			}
			select {
			case <-both:
			case <-in.Context().Done():
			}
		}
		return false
	})
	got, _, err := w.resolve(w.host+"/shop:1", w.host+"/shop:1", w.host+"/cart:1")
	if err != nil || !maps.Equal(got, want) || arrived.Load() != 2 {
		t.Errorf("got %v and %v in %d lookups, want %v in 2", got, err, arrived.Load(), want)
	}
}

func TestEveryUnknownTagIsReportedAndNoDigestReturned(t *testing.T) {
	w := newWorld(t)
	w.push("shop:1")
	digests, _, err := w.resolve(w.host+"/shop:1", w.host+"/shop:2", w.host+"/cart:1")
	wantError(t, err, "image "+w.host+"/shop:2:", "no tag 2 in shop", "image "+w.host+"/cart:1:", "push the image")
	if digests != nil {
		t.Errorf("got %v", digests)
	}
}

func TestAFailingRegistryIsTriedAFewTimes(t *testing.T) {
	for code, message := range map[int]string{503: "answered 503", 429: "limiting requests"} {
		w := newWorld(t)
		want := w.push("shop:1")
		var failures atomic.Int32
		w.intercept(func(out http.ResponseWriter, in *http.Request) bool {
			fail := isManifest(in) && failures.Add(-1) >= 0
			if fail {
				out.WriteHeader(code)
			}
			return fail
		})
		failures.Store(attempts - 1)
		w.wantDigest(w.host+"/shop:1", want)
		failures.Store(attempts)
		w.wantFailure(w.host+"/shop:1", message, LockFile)
	}
}

func TestAnUnreachableRegistryIsAnError(t *testing.T) {
	w := newWorld(t)
	w.server.Close()
	w.wantFailure(w.host+"/shop:1", "cannot reach "+w.host, "connection refused", LockFile)
}

func TestAnUntrustedCertificateIsAnError(t *testing.T) {
	newWorld(t)
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = quiet
	server.StartTLS()
	defer server.Close()
	_, _, err := Resolve(t.Context(), []imageref.Ref{{Repository: server.Listener.Addr().String() + "/shop", Tag: "1"}}, false)
	wantError(t, err, "unknown authority")
}

func TestASilentRegistryIsNotWaitedForOncePerImage(t *testing.T) {
	w := newWorld(t)
	w.timeout = 50 * time.Millisecond
	w.intercept(func(_ http.ResponseWriter, in *http.Request) bool {
		<-in.Context().Done()
		return true
	})
	w.loopbackOnly = true // So that the short timeout cannot strike the search for credentials.
	var images []string
	for i := range 10 * parallel {
		images = append(images, fmt.Sprintf("%s/shop:%d", w.host, i))
	}
	_, _, err := w.resolve(images...)
	wantError(t, err, append(images, "did not answer in time")...)
	if got := w.count("http://"); got > parallel*attempts {
		t.Errorf("%d requests", got)
	}
}

func TestAnInterruptIsNotBlamedOnTheRegistry(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := newResolver(w, false).resolve(ctx, []imageref.Ref{{Repository: w.host + "/shop", Tag: "1"}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	w := newWorld(t)
	w.push("shop:1")
	w.wantFailure(privateHost+"/shop:1", "plain HTTP")
	if w.count("http://") > 0 {
		t.Errorf("asked for %v", w.requests)
	}
}

func TestTheSandboxMakesUpStableDigestsForOtherRegistries(t *testing.T) {
	w := newWorld(t)
	w.loopbackOnly = true
	w.program("aws", "echo "+secret)
	w.program("docker-credential-test", "")
	w.write("config.json", `{"credsStore": "test"}`)
	local, real := w.host+"/shop:1", w.push("shop:1")
	others := []string{ecr + "/shop:1", "127.0.0.1.test/shop:1", "localhost.test/shop:1", "shop:1"}
	slices.Sort(others)

	digests, standIns, err := w.resolve(slices.Concat(others, others, []string{local})...)
	if err != nil || !slices.Equal(standIns, others) || digests[local] != real {
		t.Fatalf("got %v, stand-ins %v and %v", digests, standIns, err)
	}
	if again, _, _ := w.resolve(append(others, local)...); !maps.Equal(again, digests) {
		t.Errorf("got %v and then %v", digests, again)
	}
	if distinct := slices.Compact(slices.Sorted(maps.Values(digests))); len(distinct) != len(digests) || !imageref.IsDigest(digests["shop:1"]) {
		t.Errorf("got %v", digests)
	}
	if w.count("") != w.count("//"+w.host+"/") || len(w.calls()) > 0 {
		t.Errorf("asked for %v, and ran %v", w.requests, w.calls())
	}
	w.wantFailure(w.host+"/shop:2", "no tag 2")
}

func TestTheSandboxFollowsNoRegistryOffLoopback(t *testing.T) {
	for _, front := range []http.HandlerFunc{
		func(out http.ResponseWriter, in *http.Request) {
			http.Redirect(out, in, "https://elsewhere.test"+in.URL.Path, http.StatusTemporaryRedirect)
		},
		func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("WWW-Authenticate", `Bearer realm="https://elsewhere.test/token"`)
			out.WriteHeader(http.StatusUnauthorized)
		},
	} {
		w := newWorld(t)
		w.loopbackOnly = true
		w.intercept(func(out http.ResponseWriter, in *http.Request) bool { front(out, in); return true })
		w.wantFailure(w.host+"/shop:1", "not on loopback")
		if w.count("elsewhere.test") > 0 {
			t.Errorf("asked for %v", w.requests)
		}
	}
}
