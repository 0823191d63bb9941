package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
)

func TestEachProjectFolderHasOneSandbox(t *testing.T) {
	t.Setenv("KEELSON_SANDBOX_DIR", "")
	t.Setenv("KEELSON_CACHE_DIR", t.TempDir())
	project, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(project, link))
	dirOf := func(project string) string {
		s, err := Open(project)
		check(t, err)
		return s.Dir()
	}
	if dirOf(project) != dirOf(link) || dirOf(project) == dirOf(t.TempDir()) {
		t.Error("the state folder must follow the project's real folder, and only that")
	}
}

func TestASandboxThatNeverStartedSaysSoAndWritesNothing(t *testing.T) {
	s := openIn(t, filepath.Join(t.TempDir(), "state"))
	if statusOf(t, s).Running {
		t.Error("it shows as running")
	}
	if _, err := s.Env(t.Context(), roles+"admin", region); !errors.Is(err, ErrNotRunning) {
		t.Errorf("Env: %v", err)
	}
	check(t, s.Down(t.Context()))
	if _, err := os.Stat(s.Dir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the state folder: %v", err)
	}
}

func TestDownSparesAFolderThatIsNotASandbox(t *testing.T) {
	s := openIn(t, t.TempDir())
	file := filepath.Join(s.Dir(), "thesis.tex")
	check(t, os.WriteFile(file, nil, 0o600))
	if err := s.Down(t.Context()); err == nil || !strings.Contains(err.Error(), "KEELSON_SANDBOX_DIR") {
		t.Errorf("Down: %v", err)
	}
	_, err := os.Stat(file)
	check(t, err)
}

func TestTheLockHasOneHolder(t *testing.T) {
	s := state(t.TempDir())
	first, err := s.lock(t.Context())
	check(t, err)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.lock(impatient); !errors.Is(err, context.Canceled) {
		t.Errorf("a second holder: %v", err)
	}
	check(t, errors.Join(s.remove(), first.Close()))
	second, err := s.lock(t.Context())
	check(t, err)
	check(t, second.Close())
}

func TestControlCallsNeedTheSecret(t *testing.T) {
	handler := requireSecret("right", new(daemon).controlHandler())
	for secret, want := range map[string]int{"right": http.StatusOK, "wrong": http.StatusUnauthorized, "": http.StatusUnauthorized} {
		req, got := httptest.NewRequest(http.MethodPost, runCall, strings.NewReader("[]")), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+secret)
		if handler.ServeHTTP(got, req); got.Code != want {
			t.Errorf("with secret %q: %d, want %d", secret, got.Code, want)
		}
	}
}

func TestEnvDropsAllThatCouldLeadToSomethingReal(t *testing.T) {
	ambient := []string{
		"AWS_PROFILE=real", "AWS_SESSION_TOKEN=real", "AWS_ENDPOINT_URL_S3=real", "AWS_ACCESS_KEY_ID=real",
		"PULUMI_ACCESS_TOKEN=real", "PULUMI_BACKEND_URL=real", "KUBECONFIG=real", "KUBERNETES_SERVICE_HOST=real", "HELM_KUBETOKEN=real",
		"HOME=/home/me", "GOCACHE=/cache", "PATH=/bin", "no_proxy=corp.example",
	}
	envFor := func(environ []string) []string {
		login := session{Credentials: cloud.Credentials{AccessKeyID: "key"}}
		return state("/state").env(login, region, []string{"/tools"}, environ).Apply(environ)
	}
	got := envFor(ambient)
	if slices.ContainsFunc(got, func(v string) bool { return strings.HasSuffix(v, "=real") }) {
		t.Errorf("something real is left in %q", got)
	}
	for _, want := range []string{"HOME=/home/me", "GOCACHE=/cache", "PATH=/tools:/bin", "AWS_ACCESS_KEY_ID=key", "NO_PROXY=" + loopbackHosts + ",corp.example"} {
		if !slices.Contains(got, want) {
			t.Errorf("%s is not in %q", want, got)
		}
	}
	if again := envFor(got); !slices.Equal(again, got) {
		t.Errorf("a second Env changed it to %q", again)
	}
}
