package statestore_test

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/statestore"
	"github.com/keelson-platform/keelson/internal/statestore/storetest"
)

const othersLock = `{"pid": 7, "username": "runner", "hostname": "elsewhere"}`

func current(t *testing.T, b *storetest.Bucket) *statestore.Checkpoint {
	t.Helper()
	c, err := b.Current(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
}

func TestARestoreKeepsThePresentCheckpointFirstAndHoldsTheLock(t *testing.T) {
	b := storetest.New(t)
	earlier := current(t, b)
	b.Put(storetest.Checkpoint, "trunc")
	b.AfterPut = func(key string) {
		if key == storetest.Checkpoint && (len(b.Files(storetest.Locks)) != 1 || len(b.Files(".pulumi/backups/")) != 1) {
			t.Errorf("it was written with %v", b.Files(""))
		}
	}
	kept, err := b.Restore(t.Context(), current(t, b), earlier)
	key := strings.TrimPrefix(kept, "s3://bucket/")
	if err != nil || b.Files(key)[key] != "trunc" || current(t, b).Damage != "" || len(b.Files(storetest.Locks)) > 0 {
		t.Errorf("%v: %v", err, b.Files(""))
	}
}

func TestARestoreGivesWayToWhoeverCameBetween(t *testing.T) {
	for want, key := range map[string]string{"locked by runner@elsewhere": storetest.Locks + "other.json", "written the checkpoint meanwhile": storetest.Checkpoint} {
		b := storetest.New(t)
		earlier := current(t, b)
		b.Put(storetest.Checkpoint, "trunc")
		b.AfterPut = func(string) { b.Put(key, othersLock) }
		_, err := b.Restore(t.Context(), current(t, b), earlier)
		wantError(t, err, want)
		for _, content := range b.Files("") {
			if content != "trunc" && content != othersLock {
				t.Errorf("it left %s", content)
			}
		}
	}
}

func TestOnlyTheNamedLockIsReleasedAndNotWhileItsHolderWrites(t *testing.T) {
	b := storetest.New(t)
	b.Put(storetest.Locks+"one.json", othersLock)
	b.Put(storetest.Locks+"two.json", "damaged")
	_, err := b.Releasable(t.Context(), "three")
	wantError(t, err, `no lock "three"`)
	lock, err := b.Releasable(t.Context(), "one")
	if err != nil {
		t.Fatal(err)
	}
	shown := current(t, b)
	b.Put(storetest.Checkpoint, `{"version": 3, "checkpoint": {"latest": {}}}`)
	wantError(t, b.Unlock(t.Context(), lock, shown), "its holder is alive")

	if err := b.Unlock(t.Context(), lock, current(t, b)); err != nil {
		t.Fatal(err)
	}
	wantError(t, b.Guard(current(t, b)).Check(t.Context()), "locked by someone whose lock file is damaged since")
	history, err := b.History(t.Context(), 5)
	if err != nil || len(b.Files(storetest.Locks)) != 1 || len(history) != 1 || history[0].Kind != "unlock" || history[0].Caller != storetest.Caller {
		t.Errorf("%v: %v", err, b.Files(""))
	}
}
