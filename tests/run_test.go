package tests

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

// run is a command that has been started.
type run struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

func (p *project) start(args ...string) *run {
	p.t.Helper()
	return p.startProgram(p.self(), args...)
}

// self returns the path of this test binary, which is also the command.
func (p *project) self() string {
	p.t.Helper()
	self, err := os.Executable()
	must(p.t, err)
	return self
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

// output is what a command has printed so far.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(more []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(more)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// until waits for a condition, and wants the command to go on running for that long.
func (r *run) until(what string, holds func() bool) {
	r.t.Helper()
	eventually(r.t, what, func() bool {
		select {
		case <-r.ended:
			r.t.Fatalf("%q ended before %s\n%s", r.cmd.Args[1:], what, tail(r.stderr.String()))
		default:
		}
		return holds()
	})
}

// says waits until the command's progress has a text.
func (r *run) says(text string) {
	r.t.Helper()
	r.until("it said "+text, func() bool { return strings.Contains(r.stderr.String(), text) })
}

func tail(printed string) string { return printed[max(0, len(printed)-6000):] }

// exits waits for the command, and wants an exit code and these texts in what it printed. It returns its results.
func (r *run) exits(code int, texts ...string) string {
	r.t.Helper()
	<-r.ended
	printed := r.stderr.String() + r.stdout.String()
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(printed, text) })
	if got := r.cmd.ProcessState.ExitCode(); got != code || len(missing) > 0 {
		r.t.Fatalf("%q exited with %d, want %d; it did not print %q\n%s", r.cmd.Args[1:], got, code, missing, tail(printed))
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
	return p.startProgram("sh", "-ec", `keelson() { "$0" "$@"; }; variables=$(keelson sandbox env "$1"); eval "$variables"; `+script, p.self(), stack)
}
