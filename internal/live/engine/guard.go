package engine

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/live/statestore"
)

// lockingOperations holds the commands that take the lock, with their names in the history.
var lockingOperations = map[string]string{"up": "update", "destroy": "destroy", "refresh": "refresh"}

const lockAttempts = 5

// Watch puts the stack's operations on this process's present backend under a guard.
func (s *Stack) Watch(guard *statestore.Guard) {
	s.cli.guard, s.cli.backend = guard, os.Getenv(options.BackendVariable)
}

func (c *command) guards(k call) bool {
	backend := os.Getenv(options.BackendVariable)
	for _, pair := range k.env {
		if other, set := strings.CutPrefix(pair, options.BackendVariable+"="); set {
			backend = other
		}
	}
	return c.guard != nil && backend == c.backend && lockingOperations[k.args[0]] != ""
}

// runGuarded reports its own problems as Pulumi does, on the call's standard error.
//
// To lock, Pulumi looks for other locks, writes its own and looks again. Two that start together can each see the other
// and both give up, or one can fail on a lock that is gone before it is read. So a loser waits a random time, and then
// either finds the holder or tries again.
func (c *command) runGuarded(ctx context.Context, k call) (stdout, stderr string, code int, err error) {
	problems := io.MultiWriter(k.stderrs...)
	defer func() { _, _ = io.WriteString(problems, stderr) }() // callers collect it in memory
	k.stderrs = nil
	writes := !slices.Contains(k.args, "--preview-only")
	for attempt := 1; ; attempt++ {
		if writes || attempt > 1 {
			if err := c.mayStart(ctx, k.args[0]); err != nil {
				return "", err.Error(), -1, err
			}
		}
		if writes {
			stdout, stderr, code, err = c.runRecorded(ctx, k)
		} else {
			stdout, stderr, code, err = c.run(ctx, k)
		}
		if err == nil || attempt == lockAttempts || !lostTheLock(stdout, stderr) {
			break
		}
		select {
		case <-ctx.Done():
		case <-time.After(500*time.Millisecond + rand.N(2*time.Second)):
		}
	}
	if writes && stdout != "" {
		c.guard.CatchUp(ctx)
	}
	if err != nil && code == -1 && ctx.Err() == nil {
		stderr += "\nPulumi ended with " + err.Error() + ". `keelson state` shows its lock, and what was in flight."
	} else if interrupted := c.guard.Interrupted(); err != nil && writes && interrupted != "" {
		stderr += "\nThe cause may be that " + interrupted
	}
	return stdout, stderr, code, err
}

func (c *command) mayStart(ctx context.Context, operation string) error {
	if err := c.guard.Check(ctx); err != nil || operation != "up" {
		return err
	}
	return c.guard.Unsettled()
}

// runRecorded has the caller recorded in Pulumi's history, and in Keelson's for as long as Pulumi has not written that.
func (c *command) runRecorded(ctx context.Context, k call) (stdout, stderr string, code int, err error) {
	agent, started := c.guard.Record(ctx, lockingOperations[k.args[0]])
	finished := func() {}
	k.args = slices.Insert(slices.Clone(k.args), 1, "--exec-agent="+agent)
	k.started = func(pid int) { finished = started(pid) }
	if stdout, stderr, code, err = c.run(ctx, k); code != -1 { // not killed
		finished()
	}
	return stdout, stderr, code, err
}

// lostTheLock tells an operation that never began, since Pulumi prints its heading once it has the lock.
func lostTheLock(stdout, stderr string) bool {
	return stdout == "" && (strings.Contains(stderr, "currently locked") || strings.Contains(stderr, "/locks/") && strings.Contains(stderr, "NotFound"))
}
