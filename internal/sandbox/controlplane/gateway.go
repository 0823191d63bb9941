package controlplane

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

const (
	authenticatePath = "/authenticate"
	authorizePath    = "/authorize"
)

// serveGateway starts the one server that the API server calls, and returns its URL. It answers the reviews of
// tokens and access, forwards ports as the node, and is the proxy for all other connections.
func (p *Plane) serveGateway(network *network) (string, error) {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", p.ca.mutualTLS())
	if err != nil {
		return "", err
	}
	mux := http.NewServeMux()
	mux.Handle(authenticatePath, reviewer(p.reviewToken))
	mux.Handle(authorizePath, reviewer(p.reviewAccess))
	mux.HandleFunc(portForwardPath, network.forwardPorts)
	p.nodePort = listener.Addr().(*net.TCPAddr).Port
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(p.log.Handler(), slog.LevelDebug),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodConnect {
				connect(w, r, network)
			} else {
				mux.ServeHTTP(w, r)
			}
		}),
	}
	go func() { _ = server.Serve(listener) }() // It returns when the server is closed.
	p.tasks.Go(func() {
		<-p.life.Done()
		_ = server.Close()
	})
	return "https://" + listener.Addr().String(), nil
}

// connect relays a connection to loopback or to a pod's process, lets the simulated network answer for any other pod,
// and refuses all else. It never resolves a name.
func connect(w http.ResponseWriter, r *http.Request, network *network) {
	var target net.Conn
	address, err := netip.ParseAddrPort(strings.Replace(r.RequestURI, "localhost:", "127.0.0.1:", 1))
	switch {
	case err == nil && address.Addr().IsLoopback():
		target, err = new(net.Dialer).DialContext(r.Context(), "tcp", address.String())
	case err == nil && kubelet.PodNetwork.Contains(address.Addr()):
		target, err = network.runtime.Dial(address)
	default:
		http.Error(w, "the sandbox reaches only loopback", http.StatusForbidden)
		return
	}
	switch {
	case errors.Is(err, kubelet.ErrSimulated):
		isolate.Tunnel(w, network.serve)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	default:
		defer func() { _ = target.Close() }()
		isolate.Tunnel(w, func(conn net.Conn) { isolate.Relay(conn, target) })
	}
}
