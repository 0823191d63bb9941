package statestore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const (
	creating   = "creating"
	succeeded  = "succeeded"
	unfinished = "unfinished"
)

// Guard watches over the operations of one command, from the checkpoint that the command read at its start.
type Guard struct {
	store *Store
	// read is the checkpoint that was read last, and etag that of the one which the command goes by.
	read        *Checkpoint
	etag        string
	interrupted string
	unsettled   bool
	// creatingObjects says that the creation of a Kubernetes object is pending.
	creatingObjects bool
}

// Guard returns one for a command that has read a checkpoint.
func (s *Store) Guard(seen *Checkpoint) *Guard {
	unsettled := slices.ContainsFunc(seen.Pending, func(o Operation) bool { return o.Creates() && onAWS(o.URN) && !seen.Has(o.URN) })
	return &Guard{s, seen, seen.etag, s.Interrupted(seen), unsettled, slices.ContainsFunc(seen.Pending, Operation.CreatesObject)}
}

// Check refuses a stack that is locked, or that another has changed: what was previewed and confirmed no longer holds.
func (g *Guard) Check(ctx context.Context) error {
	s := g.store
	now, err := s.present(ctx) // before the locks, so that a writer who is still at work is named as the holder
	if err != nil {
		return err
	}
	locks, err := s.Locks(ctx)
	if err != nil || len(locks) > 0 || aws.ToString(now.ETag) == g.etag {
		return cmp.Or(err, s.Locked(locks))
	}
	who := ""
	if entries, err := s.History(ctx, 1); err == nil && len(entries) > 0 {
		last := entries[0]
		who = fmt.Sprintf(". The last entry of its history is the %s of %s at %s", last.Kind, cmp.Or(last.Caller, "plain pulumi"), last.Started.Format(time.RFC3339))
	}
	return fmt.Errorf("%s has changed since this command read it%s.\nSee `keelson state %[1]s`, and run the command again", s.Stack, who)
}

// Resources returns those of the present checkpoint, with their secrets encrypted. It downloads that only if it is new.
func (g *Guard) Resources(ctx context.Context) ([]apitype.ResourceV3, error) {
	now, err := g.store.present(ctx)
	switch {
	case err != nil:
		return nil, err
	case now.Key == nil:
		return nil, fmt.Errorf("the checkpoint of %s has been deleted: see `keelson state %[1]s`", g.store.Stack)
	case aws.ToString(now.ETag) != g.read.etag:
		newer, err := g.store.read(ctx, *now.Key, "")
		if err == nil {
			err = g.store.Damaged(newer)
		}
		if err != nil {
			return nil, err
		}
		g.read = newer
	}
	var file struct {
		Checkpoint struct {
			Latest struct{ Resources []apitype.ResourceV3 }
		}
	}
	if err := codecOf(g.read.content).Unmarshal(g.read.content, &file); err != nil {
		return nil, fmt.Errorf("decode the checkpoint of %s: %w", g.store.Stack, err)
	}
	return file.Checkpoint.Latest.Resources, nil
}

// CatchUp takes the present checkpoint for the command's own work.
func (g *Guard) CatchUp(ctx context.Context) {
	if now, err := g.store.present(ctx); err == nil { // otherwise the next Check refuses, which is safe
		g.etag = aws.ToString(now.ETag)
	}
}

// Record returns the text that Pulumi is to record as an operation's agent, and a function to call with its process id.
// From then until the function that this one returns is called, the history has the operation as unfinished.
//
// An operation goes ahead without that record: if the bucket takes no writes, Pulumi fails by itself.
func (g *Guard) Record(ctx context.Context, kind string) (agent string, started func(pid int) (finished func())) {
	s, r := g.store, g.store.newRecord(kind, unfinished, "")
	ctx = context.WithoutCancel(ctx)
	return r.agent(), func(pid int) func() {
		r.PID = pid
		_ = s.save(ctx, r)
		return func() { _ = s.delete(ctx, s.recordKey(r)) }
	}
}

// Damaged is the error for a checkpoint that cannot be used, or nil.
func (s *Store) Damaged(c *Checkpoint) error {
	if c.Damage == "" {
		return nil
	}
	return fmt.Errorf("the checkpoint %s is damaged: %s.\n`keelson state %s` lists its earlier versions, and --restore VERSION brings one back", s.url(c.key), c.Damage, s.Stack)
}

// Interrupted names the operations that were in flight when the command began, with the way out. It is empty without any.
func (g *Guard) Interrupted() string { return g.interrupted }

// Interrupted names a checkpoint's pending operations, with the way out. It is empty without any.
func (s *Store) Interrupted(c *Checkpoint) string {
	if len(c.Pending) == 0 {
		return ""
	}
	text := "an earlier run was cut off while it was"
	for _, operation := range c.Pending {
		text += "\n  " + operation.String()
	}
	if slices.ContainsFunc(c.Pending, func(o Operation) bool { return !o.Creates() }) {
		text += fmt.Sprintf("\nTo learn what became of an update or a deletion, run `keelson up %s --refresh`.", s.Stack)
	}
	if slices.ContainsFunc(c.Pending, Operation.CreatesObject) {
		text += fmt.Sprintf("\n`keelson up %s` settles the creation of a Kubernetes object by itself, unless it finds someone else's.", s.Stack)
	}
	if slices.ContainsFunc(c.Pending, func(o Operation) bool { return o.Creates() && !o.CreatesObject() }) {
		text += fmt.Sprintf("\nWhat was being created may exist, unknown to the state. If so, run `keelson state %s --adopt NAME=ID`, or delete it."+
			"\nThen `keelson state %[1]s --clear-pending` forgets the rest.", s.Stack)
	}
	return text
}

func onAWS(urn resource.URN) bool { return strings.HasPrefix(string(urn.Type()), "aws:") }

// Unsettled refuses to create again what AWS may have already. A second VPC, address or node group would meet no
// conflict there, and the first would stay for good. In a cluster, names are fixed, and the attempt is harmless.
func (g *Guard) Unsettled() error {
	if g.unsettled {
		return fmt.Errorf("it could create a resource twice, since %s", g.interrupted)
	}
	return nil
}
