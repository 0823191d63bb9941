package engine

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"

	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

// collect returns a stream for the events of one run, and the function that returns their findings once that has ended.
func collect() (chan events.EngineEvent, func() Findings) {
	stream, ended, collected := make(chan events.EngineEvent), make(chan struct{}), make(chan Findings)
	go func() {
		found := Findings{Changes: []Change{}, Idle: true}
		defer func() { collected <- found }()
		for {
			select {
			case event, open := <-stream:
				if !open {
					return
				}
				found.add(event)
			case <-ended: // nothing closes the stream if Pulumi fails early
				return
			}
		}
	}()
	return stream, func() Findings {
		close(ended)
		return <-collected
	}
}

// onlyStopped reports whether a run has failed for no other reason than that it was asked to stop after a ring.
func (f Findings) onlyStopped() bool {
	isStop := func(message string) bool { return strings.Contains(message, rollout.ErrStopped.Error()) }
	return f.unreadable == nil && slices.ContainsFunc(f.Errors, isStop) &&
		!slices.ContainsFunc(f.Errors, func(message string) bool { return !isStop(message) && message != "update failed" })
}
