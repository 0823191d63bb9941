// Package acme stands in for Let's Encrypt with Pebble, its makers' test server. Pebble runs in a network of its own, in
// which it reaches only the sandbox's DNS. So it validates DNS-01 challenges for real, and fails every other kind.
package acme

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

// Image names Pebble among the programs that a sandbox is given. No pod can have it.
const Image = "(pebble)"

const (
	// port is that of the front, and pebblePort the one in config.
	port, pebblePort = 443, 14000

	config = `{"pebble": {"listenAddress": "127.0.0.1:14000", "certificate": "/tls.crt", "privateKey": "/tls.key", "httpPort": 80, "tlsPort": 5001}}`
)

var hosts = []string{"acme-v02.api.letsencrypt.org", "acme-staging-v02.api.letsencrypt.org"}

// Server is the one Pebble of a sandbox.
type Server struct {
	// Certificate is what it presents for Let's Encrypt's host names, as PEM. It is self-signed, and signs nothing else.
	Certificate []byte
	key         []byte

	mu  sync.Mutex
	box *isolate.Box
}

// New returns a Server that does not run yet.
func New() (*Server, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: hosts, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
	template.Subject.CommonName = "keelson-sandbox-acme"
	certificate, unsigned := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	encoded, err := x509.MarshalECPrivateKey(key)
	return &Server{
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		key:         pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}),
	}, errors.Join(unsigned, err)
}

// Start runs the program with dir as its root, unless Pebble runs already. serveDNS must answer on port 53 of its loopback.
func (s *Server) Start(ctx context.Context, group proc.Group, program, dir string, serveDNS func(*isolate.Box) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box != nil {
		return nil
	}
	err := os.MkdirAll(dir, 0o700)
	for name, content := range map[string][]byte{"config.json": []byte(config), "tls.crt": s.Certificate, "tls.key": s.key} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	if err != nil {
		return err
	}
	box, err := isolate.Open(ctx, group, isolate.Spec{Hostname: "pebble", Spec: proc.Spec{
		Name: "pebble", Path: program, Dir: dir, Args: []string{"-config", "/config.json", "-dnsserver", "127.0.0.1:53"},
		// By default it delays, refuses and skips some steps at random, to try its clients.
		Env: []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "PEBBLE_AUTHZREUSE=0"},
	}})
	if err != nil {
		return err
	}
	if err := errors.Join(serveDNS(box), s.serveFront(box), box.Run()); err != nil {
		box.Close()
		return err
	}
	s.box = box
	return nil
}

// serveFront answers in Let's Encrypt's place, until the box ends.
func (s *Server) serveFront(box *isolate.Box) error {
	pair, err := tls.X509KeyPair(s.Certificate, s.key)
	if err != nil {
		return err
	}
	listener, err := box.Listen(fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:   front(pair.Leaf, func() (net.Conn, error) { return box.Dial(pebblePort) }),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}}, ReadHeaderTimeout: time.Minute,
	}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return nil
}

// front gives Pebble's directory the path that it has at Let's Encrypt. Pebble makes all other URLs from the request's host.
func front(trusted *x509.Certificate, dial func() (net.Conn, error)) http.Handler {
	roots := x509.NewCertPool()
	roots.AddCert(trusted)
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "https", r.In.Host
			if r.In.URL.Path == "/directory" {
				r.Out.URL.Path = "/dir"
			}
		},
		Transport: &http.Transport{
			DialContext:     func(context.Context, string, string) (net.Conn, error) { return dial() },
			TLSClientConfig: &tls.Config{RootCAs: roots},
		},
	}
}

// Serves reports whether an address, with its port, is one of Let's Encrypt's.
func Serves(address string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool { return address == fmt.Sprintf("%s:%d", host, port) })
}

// Dial connects to Pebble.
func (s *Server) Dial() (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box == nil {
		return nil, errors.New("the sandbox stands in for Let's Encrypt only while it runs cert-manager")
	}
	return s.box.Dial(port)
}
