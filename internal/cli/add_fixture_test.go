package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// chartServer is both a chart repository and a registry, with the charts in /charts.
type chartServer struct {
	t *testing.T
	// files are what it serves, by path, and entries and tags list the versions of each chart.
	files         map[string]string
	entries, tags map[string][]string
	https, oci    string
}

func serveCharts(t *testing.T) *chartServer {
	if testing.Short() {
		t.Skip("runs helm")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	succeed(t, err)
	t.Setenv("PATH", filepath.Dir(tools.Path("helm")))
	t.Setenv(options.ChartsVariable, t.TempDir())

	s := &chartServer{t: t, files: map[string]string{"/v2/": ""}, entries: map[string][]string{}, tags: map[string][]string{}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := s.files[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		_, _ = w.Write([]byte(content))
	}))
	usual := http.DefaultTransport
	http.DefaultTransport = server.Client().Transport
	t.Cleanup(func() { http.DefaultTransport = usual; server.Close() })
	s.https, s.oci = server.URL+"/charts", "oci://"+server.Listener.Addr().String()+"/charts"
	return s
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// chartFiles returns a chart whose further files are given as a name, then a content, and so on.
func chartFiles(name, version, kubernetes string, files ...string) fstest.MapFS {
	chart := fstest.MapFS{"Chart.yaml": {Data: fmt.Appendf(nil, "{apiVersion: v2, name: %s, version: %s, kubeVersion: %q}", name, version, kubernetes)}}
	for i := 0; i < len(files); i += 2 {
		chart[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return chart
}

func (s *chartServer) publish(name, version, kubernetes string, files ...string) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	for path, file := range chartFiles(name, version, kubernetes, files...) {
		succeed(s.t, packed.WriteHeader(&tar.Header{Name: name + "/" + path, Mode: 0o644, Size: int64(len(file.Data))}))
		_, err := packed.Write(file.Data)
		succeed(s.t, err)
	}
	succeed(s.t, packed.Close())
	succeed(s.t, zipped.Close())

	repository, digest := "/v2/charts/"+name, fmt.Sprintf("sha256:%x", sha256.Sum256(archive.Bytes()))
	tag := strings.ReplaceAll(version, "+", "_")
	s.tags[name] = append(s.tags[name], `"`+tag+`"`)
	s.files[repository+"/blobs/"+digest] = archive.String()
	s.files[repository+"/tags/list"] = `{"tags": [` + strings.Join(s.tags[name], ", ") + "]}"
	s.files[repository+"/manifests/"+tag] = fmt.Sprintf(
		`{"layers": [{"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "digest": %q, "size": %d}]}`, digest, archive.Len())

	s.entries[name] = append(s.entries[name], fmt.Sprintf("{version: %s, kubeVersion: %q, urls: [%q]}", version, kubernetes, repository+"/blobs/"+digest))
	s.files["/charts/index.yaml"] = "entries:\n"
	for chart, entries := range s.entries {
		s.files["/charts/index.yaml"] += "  " + chart + ": [" + strings.Join(entries, ", ") + "]\n"
	}
}

func stackFileOf(t *testing.T, dir string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, "Pulumi.dev.yaml"))
	succeed(t, err)
	return string(content)
}

// wantAdded runs add, and compares what it has appended to the file, without the layout. The stack must then pass check
// without a word on its add-ons. It returns what add has said.
func wantAdded(t *testing.T, dir, args, want string) string {
	t.Helper()
	before := stackFileOf(t, dir)
	var out strings.Builder
	code, said := runIn(t, dir, "add dev "+args, &out)
	added, kept := strings.CutPrefix(stackFileOf(t, dir), before)
	if added = strings.TrimPrefix(strings.Join(strings.Fields(added), " "), "keelson:addons: "); code != 0 || !kept || added != want {
		t.Errorf("add %s exits with %d, and says %s\n got %s\nwant %s", args, code, said, added, want)
	}
	if code, checked := runIn(t, dir, "check dev", &strings.Builder{}); code != 0 || strings.Contains(checked, "keelson:addons") {
		t.Errorf("after add %s, check exits with %d, and says\n%s", args, code, checked)
	}
	return out.String() + said
}

func wantRefused(t *testing.T, dir, args, want string) {
	t.Helper()
	before := stackFileOf(t, dir)
	if code, said := runIn(t, dir, "add dev "+args, &strings.Builder{}); code != 1 || !strings.Contains(said, want) || strings.Contains(said, "S3CRET") {
		t.Errorf("add %s exits with %d, and says\n%s\nwant %s", args, code, said, want)
	}
	if after := stackFileOf(t, dir); after != before {
		t.Errorf("add %s has changed the file to\n%s", args, after)
	}
}
