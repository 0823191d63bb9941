package tests

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/cli"
)

// asCommand makes the test binary the keelson command, which saves linking a second one.
const asCommand = "KEELSON_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" || os.Getenv("KEELSON_SANDBOX_SERVE") != "" {
		os.Exit(cli.Main(program()))
	}
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project is a folder with stack files, and the environment in which commands run on it.
type project struct {
	t   testing.TB
	dir string
	env []string
	// sections holds each stack file's keys, without the keelson: prefix.
	sections map[string]map[string]string
}

// newProject starts with the shipped stack files. Its commands see none of the user's settings or credentials.
func newProject(t testing.TB) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir(), sections: map[string]map[string]string{}}
	must(t, os.CopyFS(filepath.Join(p.dir, "charts", "keelson"), os.DirFS("../charts/keelson")))
	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml", "Pulumi.stage.yaml", "Pulumi.prod.yaml"} {
		content, err := os.ReadFile(filepath.Join("..", name))
		must(t, err)
		p.write(name, string(content))
	}
	p.env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return !strings.HasPrefix(pair, "KEELSON_CACHE_DIR=") &&
			slices.ContainsFunc([]string{"AWS_", "PULUMI_", "KUBE", "KEELSON_"}, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
	})
	p.env = append(p.env, asCommand+"=1", "KEELSON_SANDBOX_DIR="+filepath.Join(t.TempDir(), "sandbox"),
		"AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull, "AWS_EC2_METADATA_DISABLED=true", "KUBECONFIG="+os.DevNull)
	return p
}

// newSandbox is newProject for a test that starts the sandbox.
func newSandbox(t testing.TB) *project {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the sandbox")
	}
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	p := newProject(t)
	p.env = append(p.env, "PULUMI_SKIP_CHECKPOINTS=true")
	t.Cleanup(func() { p.ok("sandbox", "down") })
	return p
}

// step runs part of a story, and ends the story if that fails.
func (p *project) step(name string, run func(t *testing.T)) {
	outer := p.t
	defer func() { p.t = outer }()
	if !outer.(*testing.T).Run(name, func(t *testing.T) { p.t = t; run(t) }) {
		outer.FailNow()
	}
}

func (p *project) write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	must(p.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600)))
}

func (p *project) read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	must(p.t, err)
	return string(content)
}

const (
	account = "111111111111"
	admin   = "arn:aws:iam::" + account + ":role/admin"
)

// set replaces whole sections, written as "key: value", of a stack file that starts with a hub and nothing else.
func (p *project) set(stack string, sections ...string) {
	p.t.Helper()
	if p.sections[stack] == nil {
		p.sections[stack] = map[string]string{}
		sections = append([]string{
			`account: "` + account + `"`, `region: us-east-1`, `backend: s3://example-` + stack,
			`network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}`,
			`access: {admins: ["` + admin + `"], publicCidrs: [203.0.113.0/24]}`,
			`gitops: {repo: "https://git.example.com/platform.git"}`,
			`hub: {cluster: hub}`, `clusters: {hub: {version: "1.35"}}`,
		}, sections...)
	}
	for _, section := range sections {
		key, _, _ := strings.Cut(section, ":")
		p.sections[stack][key] = strings.NewReplacer("\n", "\n  ", "\t", "  ").Replace(section)
	}
	p.write("Pulumi."+stack+".yaml", "config:\n  keelson:"+strings.Join(slices.Sorted(maps.Values(p.sections[stack])), "\n  keelson:")+"\n")
}

// run is a command that has been started.
type run struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr strings.Builder
	ended          chan struct{}
}

func (p *project) start(args ...string) *run {
	p.t.Helper()
	self, err := os.Executable()
	must(p.t, err)
	return p.startProgram(self, args...)
}

func (p *project) startProgram(name string, args ...string) *run {
	p.t.Helper()
	r := &run{t: p.t, cmd: exec.Command(name, args...), ended: make(chan struct{})}
	r.cmd.Dir, r.cmd.Env, r.cmd.Stdout, r.cmd.Stderr = p.dir, p.env, &r.stdout, &r.stderr
	if os.Getenv("KEELSON_TEST_TRACE") != "" {
		r.cmd.Stderr = io.MultiWriter(&r.stderr, os.Stderr)
	}
	must(p.t, r.cmd.Start())
	go func() {
		_ = r.cmd.Wait() // exits reads the outcome
		close(r.ended)
	}()
	return r
}

// exits waits for the command, and wants an exit code and these texts in what it printed. It returns its results.
func (r *run) exits(code int, texts ...string) string {
	r.t.Helper()
	<-r.ended
	printed := r.stderr.String() + r.stdout.String()
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(printed, text) })
	if got := r.cmd.ProcessState.ExitCode(); got != code || len(missing) > 0 {
		r.t.Fatalf("%q exited with %d, want %d; it did not print %q\n%s", r.cmd.Args[1:], got, code, missing, printed[max(0, len(printed)-6000):])
	}
	return r.stdout.String()
}

func (p *project) ok(args ...string) string {
	p.t.Helper()
	return p.start(args...).exits(0)
}

// startUp bounds the wait, so that a fleet that never settles fails with its reasons.
func (p *project) startUp(stack string, flags ...string) *run {
	p.t.Helper()
	return p.start(append([]string{"up", stack, "--sandbox", "--timeout", "25m"}, flags...)...)
}

func (p *project) up(stack string, flags ...string) string {
	p.t.Helper()
	return p.startUp(stack, flags...).exits(0)
}

func (p *project) wantNoChanges(stack string) {
	p.t.Helper()
	p.ok("preview", stack, "--sandbox", "--expect-no-changes", "--diff")
}

// changes returns what a preview finds, as "OP TYPE NAME".
func (p *project) changes(stack string, flags ...string) []string {
	p.t.Helper()
	var found []string
	for _, c := range decode[struct{ Changes []struct{ Op, URN string } }](p.t, p.ok(append([]string{"preview", stack, "--sandbox", "--json"}, flags...)...)).Changes {
		parts := strings.Split(c.URN, "::")
		found = append(found, c.Op+" "+parts[2][strings.LastIndex(parts[2], "$")+1:]+" "+parts[3])
	}
	return found
}

// inShell runs a script in a shell that is set up for a stack in the sandbox. In it, keelson is the command.
func (p *project) inShell(stack, script string) *run {
	p.t.Helper()
	self, err := os.Executable()
	must(p.t, err)
	return p.startProgram("sh", "-ec", `keelson() { "$0" "$@"; }; variables=$(keelson sandbox env "$1"); eval "$variables"; `+script, self, stack)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// eventually waits for a condition. Its deadline is there only to end a test that hangs.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(6 * time.Minute); !holds(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// throughout wants a condition to hold for longer than the controllers take to break it when nothing stops them.
func throughout(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(12 * time.Second); time.Now().Before(end); time.Sleep(300 * time.Millisecond) {
		if !holds() {
			t.Fatalf("it stopped being true that %s", what)
		}
	}
}

// upstream returns the folder of the charts' real CRDs and values.
func upstream(t testing.TB) string {
	t.Helper()
	dir, err := filepath.Abs("../../shared/upstream")
	must(t, err)
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the real CRDs in ../shared/upstream")
	} else {
		must(t, err)
	}
	return dir
}
