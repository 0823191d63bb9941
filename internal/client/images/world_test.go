package images

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/keelson-platform/keelson/internal/base/imageref"
)

const secret = "s3cr3t-t0ken"

var quiet = log.New(io.Discard, "", 0)

// A world is a registry on loopback, and an empty home folder and PATH.
type world struct {
	*testing.T
	loopbackOnly bool
	home, host   string
	server       *httptest.Server
	timeout      time.Duration

	mu       sync.Mutex
	front    func(http.ResponseWriter, *http.Request) (answered bool) // Sees requests before the registry.
	requests []string                                                 // The resolver's, as "METHOD URL".
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, home: t.TempDir(), timeout: time.Minute}
	for _, variable := range []string{"HOME", "PATH", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(variable, w.home)
	}
	for _, variable := range []string{"REGISTRY_AUTH_FILE", "DOCKER_AUTH_CONFIG", "AWS_USE_FIPS_ENDPOINT"} {
		t.Setenv(variable, "")
	}
	store := registry.New(registry.Logger(quiet))
	w.server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		w.mu.Lock()
		front := w.front
		w.mu.Unlock()
		if front == nil || !front(out, in) {
			store.ServeHTTP(out, in)
		}
	}))
	t.Cleanup(w.server.Close)
	w.host = w.server.Listener.Addr().String()
	return w
}

// RoundTrip is the resolver's whole network. The world's registry answers for every name, so no request can leave.
// It speaks only HTTP under its own name and under privateHost, and only HTTPS under any other.
func (w *world) RoundTrip(request *http.Request) (*http.Response, error) {
	w.mu.Lock()
	w.requests = append(w.requests, request.Method+" "+request.URL.String())
	w.mu.Unlock()
	if plain := request.URL.Host == w.host || request.URL.Host == privateHost; plain != (request.URL.Scheme == "http") {
		return nil, errors.New("wrong scheme")
	}
	local := request.Clone(request.Context())
	local.URL.Scheme, local.URL.Host = "http", w.host
	response, err := w.server.Client().Transport.RoundTrip(local)
	if err == nil {
		response.Request = request
	}
	return response, err
}

const privateHost = "10.0.0.1:5000"

func (w *world) count(part string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(w.requests), func(request string) bool { return !strings.Contains(request, part) }))
}

func (w *world) intercept(front func(http.ResponseWriter, *http.Request) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.front = front
}

// requireLogin makes refusals quote what they were sent, as a careless proxy might.
func (w *world) requireLogin(user, password string) {
	w.intercept(func(out http.ResponseWriter, in *http.Request) bool {
		u, p, _ := in.BasicAuth()
		if u == user && p == password {
			return false
		}
		out.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		http.Error(out, "wrong password "+p, http.StatusUnauthorized)
		return true
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// push puts a new image under REPOSITORY:TAG, and returns its digest.
func (w *world) push(image string) string {
	w.Helper()
	content := must(random.Image(16, 1))
	if err := remote.Write(must(name.NewTag(w.host+"/"+image)), content); err != nil {
		w.Fatal(err)
	}
	return must(content.Digest()).String()
}

func (w *world) resolve(images ...string) (map[string]string, []string, error) {
	var refs []imageref.Ref
	for _, image := range images {
		refs = append(refs, must(imageref.Parse(image)))
	}
	r := newResolver(w, w.loopbackOnly)
	r.timeout, r.pause = w.timeout, time.Millisecond
	return r.resolve(w.Context(), refs)
}

func (w *world) wantDigest(image, want string) {
	w.Helper()
	if digests, standIns, err := w.resolve(image); err != nil || digests[image] != want || len(standIns) > 0 {
		w.Errorf("%s: got %v, stand-ins %v and %v, want %s", image, digests, standIns, err, want)
	}
}

func (w *world) wantFailure(image string, parts ...string) {
	w.Helper()
	_, _, err := w.resolve(image)
	wantError(w.T, err, append(parts, "image "+image+":")...)
}

func (w *world) write(file, text string) {
	w.Helper()
	if err := os.WriteFile(filepath.Join(w.home, file), []byte(text), 0o700); err != nil {
		w.Fatal(err)
	}
}

// program puts a shell script on PATH. calls returns how it was run.
func (w *world) program(name, script string) {
	w.write(name, "#!/bin/sh\necho \"$*${AWS_USE_FIPS_ENDPOINT:+ (FIPS)}\" >>\"$HOME/calls\"\n"+script+"\n")
}

func (w *world) calls() []string {
	text, _ := os.ReadFile(filepath.Join(w.home, "calls"))
	return slices.Sorted(strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' }))
}

func (w *world) dockerLogin(host, user, password string) {
	w.write("config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(user+":"+password))))
}

var digestA, digestB = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

// wantError also checks that the tests' one secret is not in the message.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q is not in: %v", part, err)
		}
	}
	if strings.Contains(err.Error(), secret) {
		t.Errorf("the error holds a credential: %v", err)
	}
}
