// Package mirror keeps local copies of Kubernetes collections, for the sandbox's simulated controllers.
package mirror

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// Meta is the part of an object's metadata that the sandbox reads. Mirrored types embed it as "metadata".
type Meta struct {
	Name              string            `json:"name"`
	Namespace         string            `json:"namespace"`
	UID               string            `json:"uid"`
	ResourceVersion   string            `json:"resourceVersion"`
	Generation        int64             `json:"generation"`
	Labels            map[string]string `json:"labels"`
	Annotations       map[string]string `json:"annotations"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
	// DeletionGrace is zero once only finalizers keep a deleted object.
	DeletionGrace int64 `json:"deletionGracePeriodSeconds"`
}

// Metadata makes every type that embeds Meta an Object.
func (m Meta) Metadata() Meta { return m }

// In returns the reference to the object in its collection.
func (m Meta) In(collection kube.Ref) kube.Ref { return collection.In(m.Namespace).Named(m.Name) }

// Object is a type that embeds Meta.
type Object interface{ Metadata() Meta }

// Mirror is a copy of one collection.
type Mirror[T Object] struct {
	mu      sync.Mutex
	objects map[string]T
}

// Start mirrors a collection until ctx ends, through any failures. Each change raises changed.
func Start[T Object](ctx context.Context, client *kube.Client, collection kube.Ref, changed Signal) *Mirror[T] {
	m := &Mirror[T]{objects: map[string]T{}}
	go func() {
		for ctx.Err() == nil {
			// A watch fails while the API server restarts or a new kind is not served yet. Both pass.
			_ = client.Watch(ctx, collection, func(event kube.Event) error {
				defer changed.Raise()
				return m.apply(event)
			})
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}()
	return m
}

func (m *Mirror[T]) apply(event kube.Event) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if event.Listed {
		clear(m.objects)
	}
	for _, raw := range event.Objects {
		var object T
		if err := json.Unmarshal(raw, &object); err != nil {
			return err
		}
		meta := object.Metadata()
		if key := meta.Namespace + "/" + meta.Name; event.Deleted {
			delete(m.objects, key)
		} else {
			m.objects[key] = object
		}
	}
	return nil
}

// List returns the objects, in order of namespace and name.
func (m *Mirror[T]) List() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	list := make([]T, 0, len(m.objects))
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		list = append(list, m.objects[key])
	}
	return list
}

// Get returns one object. The namespace is empty for a cluster-scoped one.
func (m *Mirror[T]) Get(namespace, name string) (T, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	object, ok := m.objects[namespace+"/"+name]
	return object, ok
}
