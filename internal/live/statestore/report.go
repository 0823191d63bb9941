package statestore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Report is what there is to know of a state. It has no value of any resource or setting.
type Report struct {
	Stack    string      `json:"stack"`
	Locks    []Lock      `json:"locks"`
	Pending  []Operation `json:"pending"`
	Versions []Summary   `json:"versions"`
	History  []Entry     `json:"history"`
}

// Summary describes a version of the checkpoint.
type Summary struct {
	ID        string    `json:"id"`
	Written   time.Time `json:"written"`
	Present   bool      `json:"present,omitempty"`
	Resources int       `json:"resources"`
	Pending   int       `json:"pending"`
	Damage    string    `json:"damage,omitempty"`
	// Unread says why the caller could not read it.
	Unread string `json:"unread,omitempty"`
}

// Summary describes the checkpoint.
func (c *Checkpoint) Summary() Summary {
	return Summary{ID: c.Version, Written: c.Written, Resources: len(c.Resources), Pending: len(c.Pending), Damage: c.Damage}
}

// Report describes the state, with a number of its latest versions and changes. The checkpoint is nil if there is none.
func (s *Store) Report(ctx context.Context, present *Checkpoint, limit int) (r Report, err error) {
	r = Report{Stack: s.Stack, Pending: []Operation{}}
	if present != nil {
		r.Pending = append(r.Pending, present.Pending...)
	}
	if r.Locks, err = s.Locks(ctx); err != nil {
		return r, err
	}
	if r.History, err = s.History(ctx, limit); err != nil {
		return r, err
	}
	oldest := time.Now()
	if len(r.History) > 0 {
		oldest = r.History[len(r.History)-1].recorded
	}
	versions, err := s.Versions(ctx, limit, oldest)
	if err != nil {
		return r, err
	}
	for i, entry := range r.History {
		// Pulumi writes an entry right after the operation's last checkpoint.
		if at := slices.IndexFunc(versions, func(v Version) bool { return !v.Written.After(entry.recorded) }); at >= 0 && entry.ofPulumi {
			r.History[i].Version = versions[at].ID
		}
	}
	r.Versions = make([]Summary, min(limit, len(versions)))
	var reading errgroup.Group
	reading.SetLimit(4)
	for i, version := range versions[:len(r.Versions)] {
		reading.Go(func() error {
			r.Versions[i] = s.summarize(ctx, version, present)
			return ctx.Err()
		})
	}
	return r, reading.Wait()
}

func (s *Store) summarize(ctx context.Context, v Version, present *Checkpoint) (summary Summary) {
	// In a bucket without versioning, a file's one version is listed as "null", and read without any.
	if present != nil && v.key == present.key && (v.ID == present.Version || present.Version == "") {
		summary = present.Summary()
		summary.Present = true
	} else if c, err := s.read(ctx, v.key, v.ID); err != nil {
		summary.Unread = err.Error()
	} else {
		summary = c.Summary()
	}
	summary.ID, summary.Written = v.ID, v.Written
	return summary
}

// Content says in a few words what a version holds.
func (v Summary) Content() string {
	switch {
	case v.Damage != "":
		return "damaged: " + v.Damage
	case v.Unread != "":
		return "not checked: " + v.Unread
	case v.Pending > 0:
		return fmt.Sprintf("%d resources, %d in flight", v.Resources, v.Pending)
	}
	return fmt.Sprintf("%d resources", v.Resources)
}
