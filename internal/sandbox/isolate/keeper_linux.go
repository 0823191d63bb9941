package isolate

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// daemonFD is the keeper's connection to the daemon.
const daemonFD = 3

func socketPair() (a, b *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(pair[0]), "keeper"), os.NewFile(uintptr(pair[1]), "daemon"), nil
}

// MaybeKeep returns at once, unless Open ran this process to be a keeper. Then it exits when its program does.
func MaybeKeep() {
	if os.Getenv(KeeperVariable) == "" {
		return
	}
	fmt.Fprintln(os.Stderr, "keeping the pod's namespaces:", keep(os.Args[1], os.Args[2], os.Args[3:]))
	os.Exit(1)
}

// keep answers the daemon's requests. It returns only with an error.
func keep(hostname, program string, args []string) error {
	// The program's parent must be a thread that lives on, since the program dies with it.
	runtime.LockOSThread()
	// The whole process group is told to end, and the keeper must wait for the program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	syscall.CloseOnExec(daemonFD)
	conn, err := net.FileConn(os.NewFile(daemonFD, "daemon"))
	daemon, isUnix := conn.(*net.UnixConn)
	if err != nil || !isUnix {
		return errors.Join(errors.New("the sandbox's daemon did not start this process"), err)
	}
	inside := "/.sandbox/" + filepath.Base(program)
	unfit := errors.Join(unix.Sethostname([]byte(hostname)), raiseLoopback(), share(program, inside))
	for request := make([]byte, 1024); ; {
		n, err := daemon.Read(request)
		if err != nil {
			return err
		}
		var socket *os.File
		switch verb, address, _ := strings.Cut(string(request[:n]), " "); {
		case unfit != nil:
			err = unfit
		case verb == runIt:
			err = start(inside, args)
		default:
			socket, err = openSocket(verb, address)
		}
		if err := answer(daemon, socket, err); err != nil {
			return err
		}
	}
}

func answer(daemon *net.UnixConn, socket *os.File, failure error) error {
	text, rights := done, []byte(nil)
	if failure != nil {
		text = failure.Error()
	} else if socket != nil {
		defer func() { _ = socket.Close() }()
		rights = syscall.UnixRights(int(socket.Fd()))
	}
	_, _, err := daemon.WriteMsgUnix([]byte(text), rights, nil)
	return err
}

func openSocket(verb, address string) (_ *os.File, err error) {
	var socket interface{ Close() error }
	switch verb {
	case listenTCP:
		socket, err = net.Listen("tcp", address)
	case listenUDP:
		socket, err = net.ListenPacket("udp", address)
	default:
		socket, err = net.DialTimeout("tcp", address, 5*time.Second)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	return socket.(interface{ File() (*os.File, error) }).File()
}

// start runs the program with the working folder as its root. The keeper takes on its exit code.
func start(program string, args []string) error {
	cmd := &exec.Cmd{
		Path: program, Args: append([]string{program}, args...), Dir: "/", Stdout: os.Stdout, Stderr: os.Stderr,
		Env:         slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, KeeperVariable+"=") }),
		SysProcAttr: &syscall.SysProcAttr{Chroot: ".", Pdeathsig: syscall.SIGKILL},
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			os.Exit(128 + int(status.Signal()))
		}
		os.Exit(cmd.ProcessState.ExitCode())
	}()
	return nil
}

// share mounts the program, and what any program expects of the system, under the working folder. No other process
// sees these mounts.
func share(program, inside string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("keeping its mounts private: %w", err)
	}
	if err := errors.Join(os.MkdirAll("proc", 0o755), unix.Mount("/proc", "proc", "", unix.MS_BIND|unix.MS_REC, "")); err != nil {
		return fmt.Errorf("mounting /proc: %w", err)
	}
	for at, file := range map[string]string{inside: program, os.DevNull: os.DevNull, "/dev/urandom": "/dev/urandom"} {
		at = "." + at
		if err := errors.Join(os.MkdirAll(filepath.Dir(at), 0o755), os.WriteFile(at, nil, 0o644), unix.Mount(file, at, "", unix.MS_BIND, "")); err != nil {
			return fmt.Errorf("mounting %s: %w", file, err)
		}
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request); err != nil {
		return fmt.Errorf("bringing up its loopback interface: %w", err)
	}
	return nil
}
