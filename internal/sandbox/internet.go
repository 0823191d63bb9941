package sandbox

import (
	"context"
	"errors"

	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
)

// internetFiles make a real controller use the sandbox's DNS, and trust its stand-in for Let's Encrypt.
func (d *daemon) internetFiles() map[string][]byte {
	return map[string][]byte{
		"/etc/resolv.conf":                []byte("nameserver 127.0.0.1\n"),
		"/etc/ssl/certs/sandbox-acme.pem": d.acme.Certificate,
	}
}

// serveDNS answers on a box's port 53, for as long as the box lasts.
func (d *daemon) serveDNS(box *isolate.Box) error {
	const address = "127.0.0.1:53"
	packets, udpErr := box.ListenPacket(address)
	streams, tcpErr := box.Listen(address)
	if err := errors.Join(udpErr, tcpErr); err != nil {
		return err
	}
	go d.cloud.DNS().ServeUDP(context.Background(), packets)
	go d.cloud.DNS().ServeTCP(context.Background(), streams)
	return nil
}
