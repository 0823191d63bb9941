package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// EventType says what an Event reports.
type EventType string

// The types of Event.
const (
	// Listed carries the whole collection, which replaces all that earlier events said.
	Listed   EventType = "LISTED"
	Added    EventType = "ADDED"
	Modified EventType = "MODIFIED"
	Deleted  EventType = "DELETED"
)

// Event is one step of a Watch.
type Event struct {
	Type EventType
	// Objects holds every object for Listed, and otherwise the one that changed.
	Objects []json.RawMessage
}

// reopenInterval is the least time between two watch requests, for servers and proxies that end them at once.
const reopenInterval = time.Second

type versioned struct {
	Metadata struct {
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
}

// Watch calls handle with the collection at path, and then with each change to it. It resumes when the server
// ends the stream, and lists again when the server no longer has the history.
//
// It returns when ctx ends, handle returns an error or a request fails, and always with that error.
func (c *Client) Watch(ctx context.Context, path string, handle func(Event) error) error {
	for {
		var list struct {
			versioned
			Items []json.RawMessage `json:"items"`
		}
		if err := c.Get(ctx, path, &list); err != nil {
			return err
		}
		if err := handle(Event{Type: Listed, Objects: list.Items}); err != nil {
			return err
		}
		for version := list.Metadata.ResourceVersion; version != ""; {
			reopen := time.After(reopenInterval)
			var err error
			if version, err = c.stream(ctx, path, version, handle); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-reopen:
			}
		}
		if list.Metadata.ResourceVersion == "" {
			return fmt.Errorf("%s cannot be watched: its list has no resource version", path)
		}
	}
}

// stream follows one watch request. It returns the version to resume from, or "" when that has expired.
func (c *Client) stream(ctx context.Context, path, version string, handle func(Event) error) (string, error) {
	query := url.Values{"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {version}}
	body, err := c.open(ctx, http.MethodGet, withQuery(path, query), "", nil)
	if statusOf(err).Code == http.StatusGone {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()

	for decoder := json.NewDecoder(body); ; {
		var event struct {
			Type   EventType       `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		switch err := decoder.Decode(&event); {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return version, nil
		case err != nil:
			return "", fmt.Errorf("watching %s: %w", path, err)
		}
		if event.Type == "ERROR" {
			if err := newStatusError(http.MethodGet, path, 0, event.Object); err.Code != http.StatusGone {
				return "", err
			}
			return "", nil
		}
		var object versioned
		if err := json.Unmarshal(event.Object, &object); err != nil {
			return "", fmt.Errorf("watching %s: %w", path, err)
		}
		version = object.Metadata.ResourceVersion
		if event.Type == "BOOKMARK" {
			continue
		}
		if err := handle(Event{Type: event.Type, Objects: []json.RawMessage{event.Object}}); err != nil {
			return "", err
		}
	}
}
