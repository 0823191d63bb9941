package statestore

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/ciutil"
)

const recordPrefix = "_keelson-"

// Entry is one change to the state.
type Entry struct {
	// Kind is Pulumi's update, destroy, refresh or resource-import, or Keelson's unlock, restore, adopt or clear-pending.
	Kind string `json:"kind"`
	// Result is succeeded, failed, or unfinished for what still runs or was killed.
	Result  string    `json:"result"`
	Started time.Time `json:"started"`
	// Caller is an AWS identity. Plain pulumi records none.
	Caller string `json:"caller,omitempty"`
	// Job is the URL of a CI job.
	Job     string         `json:"job,omitempty"`
	Commit  string         `json:"commit,omitempty"`
	Author  string         `json:"author,omitempty"`
	Dirty   bool           `json:"dirty,omitempty"`
	Message string         `json:"message,omitempty"`
	Changes map[string]int `json:"changes,omitempty"`
	// Version is the checkpoint that an operation of Pulumi's left, while the bucket has it.
	Version string `json:"version,omitempty"`

	// recorded is when the bucket got the entry.
	recorded time.Time
	ofPulumi bool
}

// record is an entry of Keelson's own. Pulumi's history has neither what is under way nor what was killed.
type record struct {
	Entry
	Host string `json:"host"`
	PID  int    `json:"pid"`
}

func (s *Store) newRecord(kind, result, message string) record {
	host, _ := os.Hostname() // without one, no lock is matched to the record
	entry := Entry{Kind: kind, Result: result, Message: message, Started: time.Now().UTC(), Caller: s.caller, Job: ciutil.DetectVars().BuildURL}
	return record{entry, host, os.Getpid()}
}

func (r record) id() string { return strconv.FormatInt(r.Started.UnixNano(), 10) }

func (s *Store) recordKey(r record) string {
	return s.path("history") + "/" + recordPrefix + r.id() + ".json"
}

func (s *Store) save(ctx context.Context, r record) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.put(ctx, s.recordKey(r), content)
}

// History returns the latest entries, newest first.
func (s *Store) History(ctx context.Context, limit int) ([]Entry, error) {
	objects, err := s.list(ctx, s.path("history")+"/")
	if err != nil {
		return nil, err
	}
	type file struct {
		key, nanos string
		own        bool
		written    time.Time
	}
	var files []file
	for _, object := range objects {
		name := path.Base(*object.Key)
		if own := strings.HasPrefix(name, recordPrefix); own || strings.Contains(name, ".history.json") {
			nanos, _, _ := strings.Cut(name[strings.LastIndex(name, "-")+1:], ".")
			files = append(files, file{*object.Key, nanos, own, aws.ToTime(object.LastModified)})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(b.nanos, a.nanos) })

	entries, finished := []Entry{}, map[string]bool{}
	for _, f := range files {
		if len(entries) == limit {
			break
		}
		if f.own && finished[f.nanos] { // Pulumi outlived Keelson
			continue
		}
		content, _, err := s.get(ctx, f.key, "")
		if isGone(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		var entry Entry
		if f.own {
			err = json.Unmarshal(content, &entry)
		} else {
			var id string
			entry, id, err = parseUpdate(content)
			finished[id] = true
		}
		if err != nil {
			entry = Entry{Kind: "unknown", Result: "unknown", Started: f.written, Message: fmt.Sprintf("%s is damaged", s.url(f.key))}
		}
		entry.recorded, entry.ofPulumi = f.written, !f.own
		entries = append(entries, entry)
	}
	return entries, nil
}

// agent is what Pulumi is told to record with an operation.
func (r record) agent() string { return "keelson " + r.id() + " " + r.Caller }

// parseUpdate reads an entry of Pulumi's, without the stack's configuration, and the id of Keelson's record of it.
func parseUpdate(content []byte) (entry Entry, id string, err error) {
	var update struct {
		Kind, Result, Message string
		StartTime             int64
		Environment           map[string]string
		ResourceChanges       map[string]int
	}
	if err := codecOf(content).Unmarshal(content, &update); err != nil {
		return entry, "", err
	}
	delete(update.ResourceChanges, "same")
	env := update.Environment
	entry = Entry{
		Kind: update.Kind, Result: update.Result, Started: time.Unix(update.StartTime, 0).UTC(), Message: update.Message, Changes: update.ResourceChanges,
		Job: env["ci.build.url"], Commit: env["git.head"], Author: env["git.author"], Dirty: env["git.dirty"] == "true",
	}
	if agent := strings.Fields(env["exec.agent"]); len(agent) == 3 && agent[0] == "keelson" {
		id, entry.Caller = agent[1], agent[2]
	}
	return entry, id, nil
}
