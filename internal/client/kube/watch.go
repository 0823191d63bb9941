package kube

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

// Event is one step of a Watch.
type Event struct {
	// Listed marks the first event, whose Objects are the whole collection. Later ones have the object that changed.
	Listed  bool
	Deleted bool
	Objects []json.RawMessage
}

// Watch calls handle with a collection, and then with each change to it. It returns when ctx ends, when handle or a
// request fails, or when the server ends the watch, which it does after half an hour or more.
func (c *Client) Watch(ctx context.Context, r Ref, handle func(Event) error) error {
	options, listed := r.selection(), Event{Listed: true}
	if err := request(ctx, "list", r, func(ctx context.Context) error {
		list, err := c.at(r).List(ctx, options)
		if err != nil {
			return err
		}
		options.ResourceVersion = list.GetResourceVersion()
		return convert(list.UnstructuredContent()["items"], &listed.Objects)
	}); err != nil {
		return err
	}
	if err := handle(listed); err != nil {
		return err
	}
	changes, err := c.at(r).Watch(ctx, options)
	if err != nil {
		return fmt.Errorf("watch %s: %w", r, err)
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		if change.Type == watch.Error {
			return fmt.Errorf("watch %s: %w", r, apierrors.FromObject(change.Object))
		}
		object, err := json.Marshal(change.Object)
		if err != nil {
			return fmt.Errorf("watch %s: %w", r, err)
		}
		if err := handle(Event{Deleted: change.Type == watch.Deleted, Objects: []json.RawMessage{object}}); err != nil {
			return err
		}
	}
	return ctx.Err()
}
