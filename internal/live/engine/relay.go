package engine

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// pipePatience bounds the wait for a plugin that is left over, and holds Pulumi's output open.
const pipePatience = 5 * time.Second

// start starts Pulumi, and returns the function that waits for it.
//
// If this process is killed, Pulumi's next line of output would meet a broken pipe and kill it too, in mid-step and with
// the lock held. So where that matters, the output passes through two shells. When they cannot pass it on, they discard
// it, and one interrupts Pulumi, which records the steps under way and releases the lock.
func start(cmd *exec.Cmd, outlive bool) (wait func() error, err error) {
	if !outlive {
		return cmd.Wait, cmd.Start()
	}
	stdout, stderr := cmd.Stdout, cmd.Stderr
	outRead, outWrite, err1 := os.Pipe()
	errRead, errWrite, err2 := os.Pipe()
	defer func() { _ = errors.Join(outRead.Close(), outWrite.Close(), errRead.Close(), errWrite.Close()) }() // the children have copies
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = outWrite, errWrite
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	relay := func(from *os.File, to io.Writer, script string) *exec.Cmd {
		shell := exec.CommandContext(ctx, "/bin/sh", "-c", script, "keelson-relay", strconv.Itoa(cmd.Process.Pid))
		shell.Stdin, shell.Stdout, shell.SysProcAttr = from, to, &syscall.SysProcAttr{Setpgid: true}
		shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
		return shell
	}
	relays := []*exec.Cmd{
		relay(outRead, stdout, `command -p cat || { kill -INT "$1"; command -p cat >/dev/null; }`),
		relay(errRead, stderr, `command -p cat || command -p cat >/dev/null`),
	}
	wait = func() error {
		err := cmd.Wait()
		defer stop()
		defer time.AfterFunc(pipePatience, stop).Stop()
		for _, shell := range relays {
			_ = shell.Wait() // only Pulumi's outcome counts
		}
		return err
	}
	if err := errors.Join(relays[0].Start(), relays[1].Start()); err != nil {
		_ = errors.Join(cmd.Process.Kill(), wait()) // it has had no time to take the lock
		return nil, err
	}
	return wait, nil
}
