// Package kube is a small client for the Kubernetes REST API.
//
// Paths are plain API paths with their query, such as
// "/api/v1/namespaces/argocd/secrets?labelSelector=a%3Db". Objects are anything that encoding/json handles.
package kube

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// requestTimeout bounds every call but a watch. The API server gives up on a request after one minute.
const requestTimeout = 70 * time.Second

// Config says where an API server is and how to sign in to it.
type Config struct {
	// Server is the API server's https URL.
	Server string
	// CA holds the PEM certificates that the server's must chain to. When empty, the system's are used.
	CA []byte
	// Token returns the bearer token for one request. When nil, requests are anonymous.
	Token func(context.Context) (string, error)
}

// StaticToken returns a Config.Token that always gives token.
func StaticToken(token string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return token, nil }
}

// Client talks to one API server. It is safe for concurrent use.
type Client struct {
	server string
	token  func(context.Context) (string, error)
	http   *http.Client
	// kinds holds the apiResources that Path has found.
	kinds sync.Map
}

// New returns a client for the server in cfg. It makes no request.
func New(cfg Config) (*Client, error) {
	if u, err := url.Parse(cfg.Server); err != nil || u.Scheme != "https" || u.Host == "" {
		return nil, fmt.Errorf("the Kubernetes API server's address must be an https URL, not %q", cfg.Server)
	}
	tlsConfig := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(cfg.CA) > 0 {
		tlsConfig.RootCAs = x509.NewCertPool()
		if !tlsConfig.RootCAs.AppendCertsFromPEM(cfg.CA) {
			return nil, fmt.Errorf("the certificate authority of %s holds no PEM certificate", cfg.Server)
		}
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	return &Client{
		server: strings.TrimSuffix(cfg.Server, "/"),
		token:  cfg.Token,
		http: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Server returns the API server's URL.
func (c *Client) Server() string { return c.server }

// Close drops the client's idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Get decodes the object or list at path into out. A nil out discards it.
func (c *Client) Get(ctx context.Context, path string, out any) error {
	return c.call(ctx, http.MethodGet, path, "", nil, out)
}

// Create posts obj to the collection at path, and decodes the answer into out unless that is nil.
func (c *Client) Create(ctx context.Context, path string, obj, out any) error {
	return c.call(ctx, http.MethodPost, path, "application/json", obj, out)
}

// Apply applies obj server-side at the object's own path. It takes over fields that other managers hold,
// and fails on a field that the server's schema lacks. Add "?dryRun=All" to path to only validate.
func (c *Client) Apply(ctx context.Context, path, fieldManager string, obj any) error {
	query := url.Values{"fieldManager": {fieldManager}, "force": {"true"}, "fieldValidation": {"Strict"}}
	return c.call(ctx, http.MethodPatch, withQuery(path, query), "application/apply-patch+yaml", obj, nil)
}

// Replace writes obj over the object at path. If obj has a resourceVersion that is outdated, the error satisfies IsConflict.
func (c *Client) Replace(ctx context.Context, path string, obj any) error {
	return c.call(ctx, http.MethodPut, path, "application/json", obj, nil)
}

// MergePatch sends a JSON merge patch: null removes a key, and a list is replaced whole.
func (c *Client) MergePatch(ctx context.Context, path string, patch any) error {
	return c.call(ctx, http.MethodPatch, path, "application/merge-patch+json", patch, nil)
}

// Delete asks for the deletion of the object at path, without waiting for its finalizers.
// Options go in the query, as in "?propagationPolicy=Orphan".
func (c *Client) Delete(ctx context.Context, path string) error {
	return c.call(ctx, http.MethodDelete, path, "", nil, nil)
}

func (c *Client) call(ctx context.Context, method, path, contentType string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := c.open(ctx, method, path, contentType, in)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if out == nil {
		_, err = io.Copy(io.Discard, body)
	} else {
		err = json.NewDecoder(body).Decode(out)
	}
	if err != nil {
		return fmt.Errorf("%s %s: reading the answer: %w", method, path, err)
	}
	return nil
}

// open sends one request and returns the body of a successful answer.
func (c *Client) open(ctx context.Context, method, path, contentType string, in any) (io.ReadCloser, error) {
	if !strings.HasPrefix(path, "/") {
		return nil, fmt.Errorf("the API path %q must start with a slash", path)
	}
	var payload []byte
	if contentType != "" {
		var err error
		if payload, err = json.Marshal(in); err != nil {
			return nil, fmt.Errorf("%s %s: encoding the request: %w", method, path, err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.server+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "keelson")
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	if c.token != nil {
		token, err := c.token(ctx)
		if err != nil {
			return nil, fmt.Errorf("getting a token for %s: %w", c.server, err)
		}
		if token == "" {
			return nil, errors.New("the token for " + c.server + " is empty")
		}
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		defer func() { _ = resp.Body.Close() }()
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // The status code alone still says what failed.
		return nil, newStatusError(method, req.URL.Path, resp.StatusCode, body)
	}
	return resp.Body, nil
}

func withQuery(path string, query url.Values) string {
	if strings.Contains(path, "?") {
		return path + "&" + query.Encode()
	}
	return path + "?" + query.Encode()
}
