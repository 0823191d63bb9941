// Package doctor checks what a stack needs of its account and of the network. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// Status is a check's outcome.
type Status string

// The outcomes.
const (
	OK Status = "ok"
	// Warning is for what needs a look, and does not stop an update.
	Warning Status = "warning"
	Failed  Status = "failed"
	// Unknown is for what could not be checked.
	Unknown Status = "unknown"
	// Skipped is for what is not there to be checked, such as a cluster before the first update.
	Skipped Status = "skipped"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Judge passes a check with a detail, or fails it with an error and its fix.
func Judge(name, detail string, err error, fix string) Check {
	if err != nil {
		return Check{name, Failed, err.Error(), fix}
	}
	return Check{Name: name, Status: OK, Detail: detail}
}

// Skip says why there is nothing to check.
func Skip(name, format string, args ...any) Check {
	return Check{Name: name, Status: Skipped, Detail: fmt.Sprintf(format, args...)}
}

// Probe makes one check.
type Probe func(context.Context) Check

const (
	atOnce   = 8
	patience = 2 * time.Minute
)

// Run makes the checks side by side, and returns them in order.
func Run(ctx context.Context, probes []Probe) []Check {
	checks := make([]Check, len(probes))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, probe := range probes {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			checks[i] = probe(ctx)
			return nil
		})
	}
	_ = group.Wait() // a probe's error is its check
	return checks
}
