// Package kube reaches Kubernetes API servers through client-go's dynamic and metadata clients, and decodes their
// answers into the caller's own small structs. It leaves out the typed clientset and the discovery client, which every
// project would need minutes to compile.
package kube

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	dialTimeout = 15 * time.Second
	// requestTimeout bounds every request but a watch. The API server gives up on one after a minute.
	requestTimeout = 70 * time.Second
)

// Client talks to one API server. It is safe for concurrent use.
type Client struct {
	server   string
	rest     rest.Interface
	objects  dynamic.Interface
	metadata metadata.Interface
	// kinds holds what Locate has found out about each kind.
	kinds *sync.Map

	// manager and dryRun apply to every write.
	manager string
	dryRun  []string
}

// shared holds the clients that Connect has made, by their kubeconfig.
var shared sync.Map

// Connect returns this process's one client for the current context of a kubeconfig, so that all who work on a cluster
// share its connection and its token. It makes no request, and reads no other kubeconfig.
func Connect(kubeconfig string) (*Client, error) {
	if known, found := shared.Load(kubeconfig); found {
		return known.(*Client), nil
	}
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	signIn(config, kubeconfig)
	client, err := newClient(config)
	if err != nil {
		return nil, err
	}
	known, _ := shared.LoadOrStore(kubeconfig, client)
	return known.(*Client), nil
}

// WithToken returns a new client for a server whose certificate comes from the authority in PEM.
func WithToken(server string, authority []byte, token string) (*Client, error) {
	return newClient(&rest.Config{Host: server, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: authority}})
}

func newClient(config *rest.Config) (*Client, error) {
	config.UserAgent, config.WarningHandler = "keelson", rest.NoWarnings{}
	config.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	config.QPS = -1 // The server says when to slow down, and client-go then waits and tries again.
	signing, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up the connection to %s: %w", config.Host, err)
	}
	connection := &http.Client{Transport: persistent{signing}}
	c := &Client{server: config.Host, kinds: &sync.Map{}}
	if c.rest, err = rest.UnversionedRESTClientForConfigAndClient(dynamic.ConfigFor(config), connection); err != nil {
		return nil, fmt.Errorf("set up the client for %s: %w", config.Host, err)
	}
	if c.metadata, err = metadata.NewForConfigAndClient(config, connection); err != nil {
		return nil, fmt.Errorf("set up the metadata client for %s: %w", config.Host, err)
	}
	c.objects = dynamic.New(c.rest)
	return c, nil
}

// Server returns the API server's URL.
func (c *Client) Server() string { return c.server }

// As returns a client whose writes are those of a field manager.
func (c *Client) As(manager string) *Client {
	other := *c
	other.manager = manager
	return &other
}

// DryRun returns a client whose writes the server only validates.
func (c *Client) DryRun() *Client {
	other := *c
	other.dryRun = []string{"All"}
	return &other
}
