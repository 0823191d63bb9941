// Package proc runs the sandbox's child processes, and records them so that they can be ended after a crash.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// startTimeout is generous because servers start while compilers hold every core.
const startTimeout = 5 * time.Minute

// Group is a set of processes that are recorded in one folder.
type Group struct {
	// Dir holds the records.
	Dir string
	// LogDir holds a log file for each name.
	LogDir string
}

// Spec describes a server to run.
type Spec struct {
	// Name is unique in the group, and usable as a file name.
	Name string
	Path string
	Args []string
	// Env is the whole environment: nothing is inherited.
	Env []string
	// Dir is the working folder. It is made if need be.
	Dir string
	// Ready is polled until it reports true. When it is nil, ReadyLine is awaited in the output instead.
	Ready     func(context.Context) bool
	ReadyLine string
	// Deaf keeps the process from accepting connections, on Linux. It is for programs that insist on a listener
	// on every interface.
	Deaf bool
	// Namespaced starts the process as root of new user, mount, network and host name namespaces, on Linux.
	Namespaced bool
	// Inherits, if set, is the process's file descriptor 3.
	Inherits *os.File
}

// Process is a started program, in a process group of its own.
type Process struct {
	pid  int
	log  logFile
	done chan struct{}
	exit error // Set before done is closed.
}

// Start runs a program and waits until it is ready. ctx bounds only the wait.
func (g Group) Start(ctx context.Context, spec Spec) (*Process, error) {
	p, err := g.launch(spec)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	ready := spec.Ready
	if ready == nil {
		ready = func(context.Context) bool { return p.log.contains(spec.ReadyLine) }
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-p.done:
			return nil, p.exit
		case <-ctx.Done():
			p.Stop()
			return nil, fmt.Errorf("%s did not become ready: %w; %s", spec.Name, ctx.Err(), p.log.tail())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return p, nil
}

// Keep runs a program until ctx ends, and starts it again, with back-off, whenever it exits.
// It calls report with nil each time the program is ready, and with the cause each time it has ended.
func (g Group) Keep(ctx context.Context, spec Spec, report func(error)) {
	for delay := time.Second; ctx.Err() == nil; delay = min(2*delay, 30*time.Second) {
		p, err := g.Start(ctx, spec)
		if err == nil {
			report(nil)
			err = p.Hold(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		report(err)
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
	}
}

// Hold waits for the process to exit and says why it did. If ctx ends first, it stops the process and returns nil.
func (p *Process) Hold(ctx context.Context) error {
	defer p.Stop()
	return p.Wait(ctx)
}

// Wait is Hold, but it leaves the process running.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.done:
		return p.exit
	case <-ctx.Done():
		return nil
	}
}

// Terminate asks the process and its group to end, and stops them if ctx ends first.
func (p *Process) Terminate(ctx context.Context) {
	p.signal(syscall.SIGTERM)
	_ = p.Hold(ctx) // It was told to end, so its exit is no failure.
}

// Stop kills the process with its group, and waits for it.
func (p *Process) Stop() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

func (p *Process) signal(signal syscall.Signal) {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.pid, signal) // It fails only when the group is already gone.
	}
}

func (g Group) launch(spec Spec) (*Process, error) {
	if spec.Path == "" {
		return nil, errors.New("its program is not installed")
	}
	if err := os.MkdirAll(spec.Dir, 0o700); err != nil {
		return nil, err
	}
	output, log, err := openLog(g.LogPath(spec.Name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	cmd := exec.Command(spec.Path, spec.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = spec.Dir, output, output
	cmd.Env = append([]string{g.Marker()}, spec.Env...)
	cmd.SysProcAttr = childAttributes(spec)
	if spec.Inherits != nil {
		cmd.ExtraFiles = []*os.File{spec.Inherits}
	}

	p := &Process{log: log, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The child inherits this thread's filter and dies with it, so the thread serves it alone and is never reused.
		runtime.LockOSThread()
		err := g.fork(cmd, spec)
		if started <- err; err != nil {
			return
		}
		_ = cmd.Wait()                                      // ProcessState has the outcome.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Its own children, if any.
		_ = os.Remove(g.recordPath(spec.Name))              // A stale record is harmless.
		p.exit = fmt.Errorf("%s ended with %v; %s", spec.Name, cmd.ProcessState, log.tail())
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	p.pid = cmd.Process.Pid
	return p, nil
}

func (g Group) fork(cmd *exec.Cmd, spec Spec) error {
	if spec.Deaf {
		if err := deafenThread(); err != nil {
			return fmt.Errorf("closing its port to other machines: %w", err)
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := g.Record(spec.Name, cmd.Process.Pid); err != nil {
		return errors.Join(err, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait())
	}
	return nil
}

// LogPath returns the log file of the processes of that name.
func (g Group) LogPath(name string) string { return filepath.Join(g.LogDir, name+".log") }
