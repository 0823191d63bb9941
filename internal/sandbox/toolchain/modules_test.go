package toolchain

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// publish puts v1.0.0 of a module into a folder that serves as Go's proxy.
func publish(t *testing.T, proxy, module string, files map[string]string) {
	t.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, text := range files {
		file, err := writer.Create(module + "@v1.0.0/" + name)
		if err == nil {
			_, err = file.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	at := filepath.Join(proxy, module, "@v", "v1.0.0")
	if err := errors.Join(writer.Close(), os.MkdirAll(filepath.Dir(at), 0o700), os.WriteFile(at+".zip", archive.Bytes(), 0o600),
		os.WriteFile(at+".mod", []byte(files["go.mod"]), 0o600), os.WriteFile(at+".info", []byte(`{"Version": "v1.0.0"}`), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestAProgramIsBuiltOnceFromItsModule(t *testing.T) {
	proxy := t.TempDir()
	for name, value := range map[string]string{"KEELSON_CACHE_DIR": t.TempDir(), "GOMODCACHE": t.TempDir(), "GOPROXY": "file://" + proxy, "GOSUMDB": "off"} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() { // Go makes its copies read-only.
		if out, err := exec.Command("go", "clean", "-modcache").CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	})
	const program = "package main\nimport \"example.com/tool/api\"\nfunc main() { print(api.Name, %s) }"
	publish(t, proxy, "example.com/tool/api", map[string]string{"go.mod": "module example.com/tool/api\ngo 1.24\n", "api.go": "package api\nconst Name = \"tool\""})
	publish(t, proxy, "example.com/tool", map[string]string{
		"go.mod": "module example.com/tool\ngo 1.24\nrequire example.com/tool/api v1.0.0\nreplace example.com/tool/api => ./api\n", "go.sum": "",
		"cmd/main.go": strings.Replace(program, "%s", `" of theirs"`, 1),
	})
	theirs := Source{Title: "example/tool v1.0.0", Module: "example.com/tool", Version: "v1.0.0", Package: "./cmd", Takes: 2 * time.Minute}
	ours := theirs
	ours.Package, ours.Main = "./ours", strings.Replace(program, "%s", `" of ours"`, 1)

	var progress strings.Builder
	paths, err := EnsureSources(t.Context(), &progress, theirs, ours, theirs)
	if err != nil || !strings.Contains(progress.String(), "takes about 4 min") {
		t.Fatalf("got %v, after:\n%s", err, &progress)
	}
	for i, want := range []string{"tool of theirs", "tool of ours", "tool of theirs"} {
		if out, err := exec.CommandContext(t.Context(), paths[i]).CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("%s printed %q, %v; want %q", paths[i], out, err, want)
		}
	}
	progress.Reset()
	if _, err := EnsureSources(t.Context(), &progress, theirs, ours); err != nil || progress.Len() > 0 {
		t.Errorf("the second time: %v, after:\n%s", err, &progress)
	}
	theirs.Version = "v1.1.0"
	if _, err := EnsureSources(t.Context(), nil, theirs); err == nil || !strings.Contains(err.Error(), "downloading example.com/tool@v1.1.0") {
		t.Errorf("a version that does not exist: %v", err)
	}
}
