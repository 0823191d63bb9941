package isolate

import (
	"io"
	"net"
	"net/http"
	"time"
)

// Forward makes an address of this machine's loopback answer in the box too.
func (b *Box) Forward(address string) error {
	listener, err := b.Listen(address)
	if err != nil {
		return err
	}
	go func() {
		for {
			inside, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = inside.Close() }()
				if outside, err := net.Dial("tcp", address); err == nil {
					defer func() { _ = outside.Close() }()
					Relay(inside, outside)
				}
			}()
		}
	}()
	return nil
}

// Serve answers HTTP on an address in the box.
func (b *Box) Serve(address string, handler http.Handler) error {
	listener, err := b.Listen(address)
	if err != nil {
		return err
	}
	go func() { _ = (&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener) }() // It ends with the box.
	return nil
}

// Relay copies both ways until either side ends.
func Relay(a, b net.Conn) {
	ended := make(chan struct{}, 2)
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		ended <- struct{}{}
	}
	go pipe(a, b)
	go pipe(b, a)
	<-ended
}

// Tunnel answers a CONNECT request, and hands its connection to serve.
func Tunnel(w http.ResponseWriter, serve func(net.Conn)) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		serve(conn)
	}
}
