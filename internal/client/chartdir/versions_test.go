package chartdir

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

func namesOf(versions []Version) string {
	var names []string
	for _, v := range versions {
		names = append(names, v.Name)
	}
	return strings.Join(names, " ")
}

func TestOnlyNewerVersionsAreListed(t *testing.T) {
	repo := serve(t, folder{"/index.yaml": `entries: {demo: [{version: 1.9.0}, {version: v1.10.0}, {version: 2.0.0-rc.1},
  {version: latest}, {version: "3"}, {version: 1.2.3+b}, {version: 1.9.0-rc.2}]}`}).URL
	for current, want := range map[string]string{
		"":           "v1.10.0 1.9.0 1.2.3+b",
		"v1.2.3":     "v1.10.0 1.9.0",
		"1.10.0":     "",
		"1.9.0-rc.1": "2.0.0-rc.1 v1.10.0 1.9.0 1.9.0-rc.2",
	} {
		versions, err := Versions(t.Context(), Ref{repo, "demo", current})
		if got := namesOf(versions); got != want || err != nil {
			t.Errorf("after %q: got %q, %v, want %q", current, got, err, want)
		}
	}
}

func TestTheSearchReadsNoMoreChartsThanItMust(t *testing.T) {
	var read []string
	version := func(name, kubeVersion string) Version {
		return Version{Name: name, chart: "demo", lazy: true, KubeVersion: func() (string, error) {
			read = append(read, name)
			return kubeVersion, nil
		}}
	}
	versions := []Version{version("4.0.0", ""), version("3.0.0", ">=1.36.0-0"), version("2.0.0", ">=1.30.0-0"), version("1.0.0", "")}
	supported := func(v string) string { return map[string]string{"4.0.0": ">= 1.37"}[v] }
	choice, err := NewestFor(versions, supported, "1.36", "1.35")
	must(t, err)
	if choice.Version != "2.0.0" || !strings.Contains(choice.Obstacle, `4.0.0 needs Kubernetes ">= 1.37"`) || fmt.Sprint(read) != "[3.0.0 2.0.0]" {
		t.Errorf("got %+v after reading %v", choice, read)
	}

	read, versions = nil, nil
	for i := range 2 * maxDownloads {
		versions = append(versions, version(fmt.Sprint("1.0.", i), ">=1.99.0-0"))
	}
	if choice, _ = NewestFor(versions, nil, "1.35"); choice.Version != "" || len(read) != maxDownloads || !strings.Contains(choice.Obstacle, "gave up") {
		t.Errorf("got %+v after reading %d", choice, len(read))
	}

	_, err = NewestFor([]Version{{KubeVersion: func() (string, error) { return "", errors.New("no answer") }}}, nil, "1.35")
	wantError(t, err, "no answer")
}

func TestPrivateVersionsAreListedWithHelmsCredentials(t *testing.T) {
	if testing.Short() {
		t.Skip("needs helm")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	must(t, err)
	files := folder{"/index.yaml": "apiVersion: v1\nentries:\n  demo:\n"}
	for _, version := range []string{"3.0.0-rc.1", "2.0.0", "v1.1.0", "1.0.0", "0.9.0"} {
		files["/index.yaml"] += fmt.Sprintf("  - {apiVersion: v2, name: demo, version: %s, urls: [%[1]s.tgz]}\n", version)
		files["/"+version+".tgz"] = folder{"Chart.yaml": "{apiVersion: v2, name: demo, kubeVersion: '>=1.30.0-0', version: " + version + "}"}.archive(t)
	}
	repo := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "p" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	})).URL
	for _, name := range []string{"CONFIG_HOME", "CACHE_HOME", "DATA_HOME", "REPOSITORY_CONFIG", "REPOSITORY_CACHE", "REGISTRY_CONFIG"} {
		t.Setenv("HELM_"+name, filepath.Join(t.TempDir(), name))
	}
	t.Setenv("PATH", filepath.Dir(tools.Path("helm")))
	_, err = Versions(t.Context(), Ref{repo, "demo", "1.0.0"})
	wantError(t, err, "run `helm repo add")

	must(t, exec.CommandContext(t.Context(), "helm", "repo", "add", "mine", repo, "--username", "u", "--password", "p").Run())
	for current, want := range map[string]string{"1.0.0": "2.0.0 v1.1.0", "2.0.0-rc.1": "3.0.0-rc.1 2.0.0"} {
		versions, err := Versions(t.Context(), Ref{repo, "demo", current})
		if got := namesOf(versions); got != want || err != nil {
			t.Fatalf("after %s: got %q, %v, want %q", current, got, err, want)
		}
		if kubeVersion, _ := versions[0].KubeVersion(); kubeVersion != ">=1.30.0-0" {
			t.Errorf("the kubeVersion is %q", kubeVersion)
		}
	}

	host := strings.TrimPrefix(repo, "http://")
	files["/v2/org/demo/tags/list"] = `{"tags": ["v1.0.0", "v1.1.0_a", "sha256-abc.sig"]}`
	must(t, os.WriteFile(os.Getenv("HELM_REGISTRY_CONFIG"), []byte(`{"auths": {"`+host+`": {"auth": "dTpw"}}}`), 0o600))
	if versions, err := Versions(t.Context(), Ref{"oci://" + host + "/org", "demo", "1.0.0"}); namesOf(versions) != "v1.1.0+a" {
		t.Errorf("in a registry: got %q, %v", namesOf(versions), err)
	}
}
