package tests

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/argo"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// applicationLog follows the hub's Applications. Polling hundreds of them would load the hub that is being measured.
type applicationLog struct {
	mu      sync.Mutex
	current map[string]argo.Application
	created map[string]time.Time
	// failures holds the failed attempts of each sync, by its Application and its start.
	failures map[[2]string]int
	// largest is the size in bytes of the largest version of any Application, with its status and managed fields.
	largest int
}

func healthy(a argo.Application) bool {
	return a.Operation == nil && a.Status.Sync.Status == "Synced" && a.Status.Health.Status == "Healthy"
}

func watchApplications(b *testing.B, hub *kube.Client) *applicationLog {
	l := &applicationLog{current: map[string]argo.Application{}, created: map[string]time.Time{}, failures: map[[2]string]int{}}
	ctx, stop := context.WithCancel(b.Context())
	var watching sync.WaitGroup
	watching.Go(func() {
		if err := hub.Watch(ctx, argo.Applications, l.record); ctx.Err() == nil {
			b.Errorf("watching the Applications: %v", err)
		}
	})
	b.Cleanup(func() { stop(); watching.Wait() })
	eventually(b, "the Applications are listed", func() bool { n, _ := l.size(); return n > 0 })
	return l
}

func (l *applicationLog) record(event kube.Event) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if event.Listed {
		clear(l.current)
	}
	for _, raw := range event.Objects {
		var a argo.Application
		if err := json.Unmarshal(raw, &a); err != nil {
			return err
		}
		name, state := a.Metadata.Name, a.Status.OperationState
		l.current[name], l.largest = a, max(l.largest, len(raw))
		if event.Deleted {
			delete(l.current, name)
		}
		if l.created[name].IsZero() {
			l.created[name] = time.Now()
		}
		if a.Failed() {
			state.RetryCount++
		}
		l.failures[[2]string{name, state.StartedAt}] = state.RetryCount
	}
	return nil
}

// size returns how many Applications there are, and the bytes of the largest that there ever was.
func (l *applicationLog) size() (count, largest int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.current), l.largest
}

// parentCreated is zero until the cluster has had a parent.
func (l *applicationLog) parentCreated(key string) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.created[gitops.ParentName("dev", key)]
}

func (l *applicationLog) parent(key string) argo.Application {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current[gitops.ParentName("dev", key)]
}

func (l *applicationLog) children(key string) (found []argo.Application) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, a := range l.current {
		if strings.HasPrefix(name, gitops.ParentName("dev", key)+".") {
			found = append(found, a)
		}
	}
	return found
}

func (l *applicationLog) healthyChildren(key string) (n int) {
	for _, a := range l.children(key) {
		if healthy(a) {
			n++
		}
	}
	return n
}

// failedSyncs counts the failed attempts of the clusters' parents and children.
func (l *applicationLog) failedSyncs(keys ...string) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, key := range keys {
		for sync, failed := range l.failures {
			if strings.HasPrefix(sync[0]+".", gitops.ParentName("dev", key)+".") {
				n += failed
			}
		}
	}
	return n
}
