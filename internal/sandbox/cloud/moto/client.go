// Package moto talks to the moto server: it reads what STS and EKS need to know of IAM and EC2, and passes on the
// clients' requests, mending the answers in which moto differs from AWS. Each mend has a file named fix_*.go.
package moto

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

const accountHeader = "X-Moto-Account-Id"

// Scope is the account and region that a call is made in.
type Scope struct{ Account, Region string }

// Client is a connection to one moto server.
type Client struct {
	bucketPolicies sync.Map
	standIns       standIns
	placement      placementGroups
	logKeys        sync.Map // by logGroup
	route53Scopes  sync.Map // has a key for each Scope that may have zones
	rights         rightsCache

	server    *url.URL
	transport http.RoundTripper

	mu           sync.Mutex
	turns        map[string]chan struct{} // by service
	writes       int                      // counts the writes of trust policies
	history      map[roleKey]roleHistory
	descriptions map[string]string // by security group rule
}

// New returns a Client of the server at that URL.
func New(server *url.URL) *Client {
	return &Client{
		server:    server,
		transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true},
		turns:     map[string]chan struct{}{}, history: map[roleKey]roleHistory{}, descriptions: map[string]string{},
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes one request. Each service gets one at a time: moto has a thread for each request but does not lock its
// state, and Python runs one thread at a time anyway. A wait for a queue's messages holds up nobody.
func (c *Client) send(r *http.Request, scope Scope, service string) (reply, error) {
	c.mu.Lock()
	if c.turns[service] == nil {
		c.turns[service] = make(chan struct{}, 1)
	}
	turn := c.turns[service]
	c.mu.Unlock()
	if r.Header.Get("X-Amz-Target") == "AmazonSQS.ReceiveMessage" {
		turn = make(chan struct{}, 1)
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-r.Context().Done():
		return reply{}, r.Context().Err()
	}

	r.Header.Set(accountHeader, scope.Account)
	if r.Header.Get("Authorization") == "" {
		// moto checks no signature, but finds the service and region in this header.
		r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=SANDBOX/20000101/"+scope.Region+"/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	}
	response, err := c.transport.RoundTrip(r)
	if err != nil {
		return reply{}, fmt.Errorf("the sandbox's moto server does not answer: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{}, fmt.Errorf("reading moto's answer: %w", err)
	}
	return reply{status: response.StatusCode, header: response.Header, body: string(body)}, nil
}

// params are a call's arguments.
type params map[string]string

// query calls an action of IAM or EC2, and decodes its answer into T. A refusal is a *wire.Error.
func query[T any](ctx context.Context, c *Client, scope Scope, service, action string, args params) (T, error) {
	var result T
	form := url.Values{"Action": {action}}
	for name, value := range args {
		if value != "" {
			form.Set(name, value)
		}
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server.String(), strings.NewReader(form.Encode()))
	if err != nil {
		return result, err
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer, err := c.send(r, scope, service)
	if err != nil {
		return result, err
	}
	if answer.status != http.StatusOK {
		return result, refusal(action, answer)
	}
	if err := xml.Unmarshal([]byte(answer.body), &result); err != nil {
		return result, fmt.Errorf("reading moto's answer to %s: %w", action, err)
	}
	return result, nil
}

func refusal(action string, answer reply) error {
	var body struct {
		IAM []wire.Error `xml:"Error"`
		EC2 []wire.Error `xml:"Errors>Error"`
	}
	_ = xml.Unmarshal([]byte(answer.body), &body)
	if all := append(body.IAM, body.EC2...); len(all) > 0 {
		return wire.Errorf(answer.status, all[0].Code, "%s", all[0].Message)
	}
	return fmt.Errorf("moto answered %s with status %d: see its log", action, answer.status)
}
