package statestore

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Lock is a process's claim on the stack. It never expires.
type Lock struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	User  string    `json:"user"`
	Host  string    `json:"host"`
	PID   int       `json:"pid"`
	// Process is running, ended, or unknown for another machine's.
	Process string `json:"process"`
	// Operation, Caller and Job are known if Keelson started the process.
	Operation string `json:"operation,omitempty"`
	Caller    string `json:"caller,omitempty"`
	Job       string `json:"job,omitempty"`

	key string
}

// lockFile is Pulumi's format. Keelson's own locks add the holder's program.
type lockFile struct {
	PID       int       `json:"pid"`
	Username  string    `json:"username"`
	Hostname  string    `json:"hostname"`
	Timestamp time.Time `json:"timestamp"`
	Program   string    `json:"program,omitempty"`
}

// String names the holder, and says since when it has the lock.
func (l Lock) String() string {
	text := fmt.Sprintf("%s@%s (pid %d", l.User, l.Host, l.PID)
	if l.Process != Unknown {
		text += ", " + l.Process
	}
	text += ")"
	if l.PID == 0 {
		text = "someone whose lock file is damaged"
	}
	if l.Caller != "" {
		text = fmt.Sprintf("the %s of %s, as %s", l.Operation, l.Caller, text)
	}
	text += fmt.Sprintf(" since %s (%s ago)", l.Since.Format(time.RFC3339), time.Since(l.Since).Round(time.Second))
	if l.Job != "" {
		text += ", in " + l.Job
	}
	return text
}

func (s *Store) lockFolder() string { return s.path("locks/organization") + "/" }

// Locks returns the stack's locks. There are several only while processes compete, or after they were killed at that.
func (s *Store) Locks(ctx context.Context) ([]Lock, error) {
	objects, err := s.list(ctx, s.lockFolder())
	if err != nil {
		return nil, err
	}
	locks := []Lock{}
	for _, object := range objects {
		content, _, err := s.get(ctx, *object.Key, "")
		if isGone(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		var file lockFile
		_ = json.Unmarshal(content, &file) // one that is damaged locks all the same
		locks = append(locks, Lock{
			ID: strings.TrimSuffix(path.Base(*object.Key), ".json"), Since: aws.ToTime(object.LastModified).UTC(),
			User: file.Username, Host: file.Hostname, PID: file.PID, Process: file.process(), key: *object.Key,
		})
	}
	if len(locks) > 0 {
		s.addCallers(ctx, locks)
	}
	return locks, nil
}

// addCallers adds what it can: a lock is to be reported even if its record cannot be read.
func (s *Store) addCallers(ctx context.Context, locks []Lock) {
	const recent = 10
	objects, _ := s.list(ctx, s.path("history")+"/"+recordPrefix)
	for _, object := range objects[max(0, len(objects)-recent):] {
		var r record
		if content, _, err := s.get(ctx, *object.Key, ""); err != nil || json.Unmarshal(content, &r) != nil || r.Result != unfinished {
			continue
		}
		for i, l := range locks {
			if l.Host == r.Host && l.PID == r.PID {
				locks[i].Operation, locks[i].Caller, locks[i].Job = r.Kind, r.Caller, r.Job
			}
		}
	}
}

// Locked is the error for a stack that others hold, or nil if none does.
func (s *Store) Locked(locks []Lock) error {
	if len(locks) == 0 {
		return nil
	}
	var holders []string
	for _, l := range locks {
		holders = append(holders, l.String())
	}
	return fmt.Errorf("%s is locked by %s.\nWait for it to end. If it was killed, `keelson state %[1]s` shows how to release the lock",
		s.Stack, strings.Join(holders, ", and by "))
}

// Releasable returns the lock with an id, unless its holder is seen to run.
func (s *Store) Releasable(ctx context.Context, id string) (Lock, error) {
	locks, err := s.Locks(ctx)
	if err != nil {
		return Lock{}, err
	}
	at := slices.IndexFunc(locks, func(l Lock) bool { return l.ID == id })
	switch {
	case at < 0:
		return Lock{}, fmt.Errorf("%s has no lock %q: `keelson state %[1]s` shows those that it has now", s.Stack, id)
	case locks[at].Process == Running:
		return Lock{}, fmt.Errorf("the lock stays, because its holder is alive: %s.\nWait for it, or stop it with `kill -INT %d`, and it releases the lock itself",
			locks[at], locks[at].PID)
	}
	return locks[at], nil
}

// Unlock releases one lock, unless the checkpoint is no longer the one that the caller saw: then its holder is at work.
func (s *Store) Unlock(ctx context.Context, l Lock, seen *Checkpoint) error {
	if changed, err := s.changedSince(ctx, seen); err != nil {
		return err
	} else if changed {
		return fmt.Errorf("the lock stays, because the checkpoint has been written meanwhile, so its holder is alive: %s", l)
	}
	if err := s.delete(ctx, l.key); err != nil {
		return err
	}
	if err := s.save(ctx, s.newRecord("unlock", succeeded, fmt.Sprintf("released the lock of %s@%s (pid %d)", l.User, l.Host, l.PID))); err != nil {
		return fmt.Errorf("the lock is released, but the history lacks that: %w", err)
	}
	return nil
}

// whileLocked takes the lock as Pulumi does: it looks for others, writes its own, and looks again.
func (s *Store) whileLocked(ctx context.Context, run func() error) (err error) {
	key := s.lockFolder() + rand.Text() + ".json"
	alone := func() error {
		locks, err := s.Locks(ctx)
		if err != nil {
			return err
		}
		return s.Locked(slices.DeleteFunc(locks, func(l Lock) bool { return l.key == key }))
	}
	if err := alone(); err != nil {
		return err
	}
	file := lockFile{PID: os.Getpid(), Timestamp: time.Now(), Program: filepath.Base(os.Args[0])}
	file.Hostname, _ = os.Hostname() // the lock holds without either name
	if u, err := user.Current(); err == nil {
		file.Username = u.Username
	}
	content, err := json.Marshal(file)
	if err != nil {
		return err
	}
	// A write that seems to have failed may have arrived.
	defer func() { err = errors.Join(err, s.delete(context.WithoutCancel(ctx), key)) }()
	if err := s.put(ctx, key, content); err != nil {
		return err
	}
	if err := alone(); err != nil {
		return err
	}
	return run()
}
