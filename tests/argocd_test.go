package tests

import (
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// openedArgoCD is a running `keelson argocd`.
type openedArgoCD struct {
	p   *project
	url *url.URL
	// advice is what the command has told the user.
	advice func() string
}

// openArgoCD forwards a port to a stack's Argo CD until the step ends.
func (p *project) openArgoCD(stack string) openedArgoCD {
	p.t.Helper()
	t, forward := p.t, p.start("argocd", stack, "--sandbox", "--port", "0")
	t.Cleanup(func() {
		_ = forward.cmd.Process.Signal(os.Interrupt) // If it has ended already, exits says why.
		forward.exits(0)
	})
	forward.says("until you press Ctrl-C")
	forward.until("it printed the address", func() bool { return strings.HasSuffix(forward.stdout.String(), "\n") })
	address, err := url.Parse(strings.TrimSpace(forward.stdout.String()))
	must(t, err)
	return openedArgoCD{p, address, forward.stderr.String}
}

// argoUser is someone with the argocd command, and a home of their own in which it keeps their session.
type argoUser struct {
	p   *project
	env []string
}

func (p *project) newArgoUser(env ...string) argoUser {
	return argoUser{p, append(env, "HOME="+p.t.TempDir())}
}

// argocd starts the command without the variables of whoever runs the tests, which could name a real server.
func (u argoUser) argocd(args ...string) *run {
	u.p.t.Helper()
	tools, err := toolchain.EnsureServers(u.p.t.Context(), io.Discard)
	must(u.p.t, err)
	return u.p.startProgram("env", slices.Concat([]string{"-i"}, u.env, []string{tools.Path("argocd")}, args)...)
}

// firstPassword runs the command that `keelson argocd` has printed for it.
func (a openedArgoCD) firstPassword() string {
	a.p.t.Helper()
	eventually(a.p.t, "it has said how to get the password", func() bool { return strings.Contains(a.advice(), "base64 -d") })
	_, rest, _ := strings.Cut(a.advice(), "the first password:\n")
	command, _, _ := strings.Cut(rest, "\n")
	return a.p.inShell("dev", command).exits(0)
}

// security is the flag with which the CLI accepts the server's own certificate, or does without TLS.
func (a openedArgoCD) security() string {
	return map[string]string{"https": "--insecure", "http": "--plaintext"}[a.url.Scheme]
}

func (a openedArgoCD) logIn(user argoUser, password string) *run {
	a.p.t.Helper()
	return user.argocd("login", a.url.Host, a.security(), "--skip-test-tls", "--username", "admin", "--password", password)
}

// asAdmin signs in with the first password.
func (a openedArgoCD) asAdmin() argoUser {
	a.p.t.Helper()
	user := a.p.newArgoUser()
	a.logIn(user, a.firstPassword()).exits(0, "logged in successfully")
	return user
}
