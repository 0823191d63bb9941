// Package isolate runs a program as a container runtime would: with a root folder, a host name and a loopback
// interface of its own, and no other network. It keeps a program from reaching anything by mistake, and is no defence
// against one that means harm.
//
// The first process in the new namespaces is this program again, called the keeper. It starts the real program, and
// opens sockets in its network for the daemon, which cannot enter that network itself.
package isolate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

// KeeperVariable is set in the environment of a keeper, and of no other process.
const KeeperVariable = "KEELSON_SANDBOX_KEEPER"

// The requests to a keeper. All but the last are followed by a space and an address, and answered with a socket.
const (
	listenTCP = "listen"
	listenUDP = "receive"
	dialTCP   = "dial"
	runIt     = "run"
	// done is the answer of a request that has succeeded. Any other is an error's text.
	done = "done"
)

// Spec describes a program to run. Its Dir becomes its root folder.
type Spec struct {
	proc.Spec
	Hostname string
}

// Box is one set of namespaces. It lasts as long as its program.
type Box struct {
	*proc.Process

	// mu keeps each answer with its request, and guards opened.
	mu     sync.Mutex
	keeper *net.UnixConn
	opened []interface{ Close() error }
}

// Open makes the namespaces. The program does not start before Run, so that its servers can be in place first.
func Open(ctx context.Context, group proc.Group, spec Spec) (*Box, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", spec.Name, err)
	}
	defer func() { _, _ = ours.Close(), theirs.Close() }()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", spec.Name, err)
	}
	keeper := spec.Spec
	keeper.Path, keeper.Args = "/proc/self/exe", slices.Concat([]string{spec.Hostname, spec.Path}, spec.Args)
	keeper.Env = append(slices.Clone(spec.Env), KeeperVariable+"=1")
	keeper.Inherits, keeper.Namespaced, keeper.Ready = theirs, true, func(context.Context) bool { return true }
	process, err := group.Start(ctx, keeper)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &Box{Process: process, keeper: conn.(*net.UnixConn)}, nil
}

// Run starts the program.
func (b *Box) Run() error {
	_, err := b.ask(runIt)
	return err
}

// Close kills the program, and closes every listener in its network.
func (b *Box) Close() {
	b.Stop()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, socket := range append(b.opened, b.keeper) {
		_ = socket.Close() // Its server may have closed it already.
	}
}

// Listen listens on a TCP address in the box, until Close.
func (b *Box) Listen(address string) (net.Listener, error) {
	return keepOpen(b, listenTCP+" "+address, net.FileListener)
}

// ListenPacket listens on a UDP address in the box, until Close.
func (b *Box) ListenPacket(address string) (net.PacketConn, error) {
	return keepOpen(b, listenUDP+" "+address, net.FilePacketConn)
}

// Dial connects to a port that the program listens on.
func (b *Box) Dial(port uint16) (net.Conn, error) {
	return socket(b, fmt.Sprintf("%s 127.0.0.1:%d", dialTCP, port), net.FileConn)
}

func keepOpen[T interface{ Close() error }](b *Box, request string, wrap func(*os.File) (T, error)) (T, error) {
	listener, err := socket(b, request, wrap)
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.opened = append(b.opened, listener)
	}
	return listener, err
}

func socket[T any](b *Box, request string, wrap func(*os.File) (T, error)) (result T, err error) {
	file, err := b.ask(request)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }()
	return wrap(file)
}

// ask returns the socket that comes with the answer, if one does.
func (b *Box) ask(request string) (*os.File, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.keeper.Write([]byte(request)); err != nil {
		return nil, fmt.Errorf("the process has ended: %w", err)
	}
	answer, rights := make([]byte, 1024), make([]byte, syscall.CmsgSpace(4))
	n, rightsLen, _, _, err := b.keeper.ReadMsgUnix(answer, rights)
	switch {
	case err != nil || n == 0:
		return nil, errors.Join(errors.New("the process has ended"), err)
	case string(answer[:n]) != done:
		return nil, errors.New(string(answer[:n]))
	case rightsLen == 0:
		return nil, nil
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:rightsLen])
	if err != nil {
		return nil, err
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptors[0]), request), nil
}

// Check reports whether this machine lets its user make a box.
func Check(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "keelson-isolate-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	box, err := Open(ctx, proc.Group{Dir: dir, LogDir: dir}, Spec{Spec: proc.Spec{Name: "trial", Path: os.DevNull, Dir: dir}, Hostname: "trial"})
	if err == nil {
		defer box.Close()
		_, err = box.Listen("127.0.0.1:53")
	}
	if err != nil {
		return fmt.Errorf("real controllers need Linux's user namespaces, which this machine refuses (%w): "+
			"on Ubuntu, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`", err)
	}
	return nil
}
