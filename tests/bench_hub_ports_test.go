package tests

import (
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"
)

// deadServer holds a loopback port until the benchmark ends, and returns its URL. The nth fails in one of three ways:
// it refuses connections, it takes them and says nothing, or it drops their packets as a security group does.
func deadServer(b *testing.B, n int) string {
	b.Helper()
	syscall.ForkLock.RLock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(socket)
	syscall.ForkLock.RUnlock()
	must(b, err)
	b.Cleanup(func() { must(b, syscall.Close(socket)) })
	must(b, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	must(b, err)
	address := fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port)
	switch n % 3 {
	case 1:
		must(b, syscall.Listen(socket, syscall.SOMAXCONN))
	case 2: // Linux drops what arrives at a full backlog, and one connection fills this one.
		must(b, syscall.Listen(socket, 0))
		plug, err := (&net.Dialer{Timeout: time.Minute}).DialContext(b.Context(), "tcp", address)
		must(b, err)
		b.Cleanup(func() { must(b, plug.Close()) })
	}
	return "https://" + address
}
