package sandbox

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
)

const (
	// serveVariable holds the state folder in the environment of the daemon, and of no other process.
	serveVariable = "KEELSON_SANDBOX_SERVE"
	daemonName    = "daemon"
	// The daemon inherits the state's lock, and a pipe on which it reports readyMessage or why it failed.
	lockFD, reportFD = 3, 4
	readyMessage     = "ready"
)

// mainCanServe keeps Start from running a program that would ignore serveVariable, and so start itself for ever.
var mainCanServe atomic.Bool

// MaybeServe returns at once, unless the sandbox ran this process to be its daemon, or a pod's keeper. Then it serves,
// and exits.
func MaybeServe() {
	isolate.MaybeKeep()
	mainCanServe.Store(true)
	dir := os.Getenv(serveVariable)
	if dir == "" {
		return
	}
	err := errors.Join(os.Unsetenv(serveVariable), serve(state(dir)))
	if err != nil {
		slog.Error("the sandbox has ended", "error", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(s state) error {
	syscall.CloseOnExec(lockFD)
	syscall.CloseOnExec(reportFD)
	lock, pipe := os.NewFile(lockFD, "lock"), os.NewFile(reportFD, "report")
	var once sync.Once
	report := func(message string) {
		once.Do(func() {
			_, _ = io.WriteString(pipe, message) // The caller may have been interrupted.
			_, _ = pipe.Close(), lock.Close()
		})
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()

	err := s.group().Record(daemonName, os.Getpid())
	if err == nil {
		err = runDaemon(ctx, s, func() { report(readyMessage) })
	}
	if err = errors.Join(err, s.group().Reap(context.Background())); err != nil {
		report(err.Error())
	}
	return err
}
