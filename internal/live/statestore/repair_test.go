package statestore_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/internal/live/statestore/storetest"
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

func TestOnlyTheNamedProvidersResourcesAreAbandoned(t *testing.T) {
	const provider = "urn:pulumi:dev::keelson::pulumi:providers:kubernetes::"
	cluster := func(key string) string {
		return `{"urn": "` + provider + key + `", "type": "pulumi:providers:kubernetes", "id": "1"},
			{"urn": "urn:pulumi:dev::keelson::kubernetes:core/v1:Secret::` + key + `", "type": "kubernetes:core/v1:Secret", "provider": "` + provider + key + `::1"}`
	}
	b := storetest.New(t)
	stale := b.Guard(current(t, b))
	b.Put(storetest.Checkpoint, `{"version": 3, "checkpoint": {"latest": {"resources": [`+cluster("shop")+","+cluster("shop2")+`]}}}`)
	wantError(t, stale.Abandon(t.Context(), []string{provider + "shop"}), "has changed since")

	guard := b.Guard(current(t, b))
	if err := errors.Join(guard.Abandon(t.Context(), []string{provider + "shop"}), guard.Check(t.Context())); err != nil {
		t.Fatal(err)
	}
	var file struct {
		Checkpoint struct {
			Latest struct {
				Resources []struct{ RetainOnDelete bool }
			}
		}
	}
	err := json.Unmarshal([]byte(b.Files(storetest.Checkpoint)[storetest.Checkpoint]), &file)
	if got := fmt.Sprint(file.Checkpoint.Latest.Resources); err != nil || got != "[{false} {true} {false} {false}]" {
		t.Errorf("retained are %s (%v)", got, err)
	}
}
