// Package cloud is the sandbox's stand-in for AWS: one HTTP handler that serves STS and EKS itself and passes every
// other service to moto. Its state is in memory.
//
// A request belongs to the account of the credentials that signed it, and only credentials from Login, AssumeRole
// or Pod Identity are known. Every call is checked against the policies of the caller's role.
package cloud

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/dns"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/eks"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/identity"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/moto"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/needs"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/sigv4"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

type (
	// Endpoint is where a cluster's API server listens.
	Endpoint = eks.Endpoint
	// ClusterID names an EKS cluster.
	ClusterID = eks.ClusterID
	// ControlPlanes runs the API servers behind EKS clusters.
	ControlPlanes = eks.ControlPlanes
	// User is who an EKS token stands for in one cluster.
	User = eks.User
	// Policy is an EKS access policy. Without namespaces it covers the cluster.
	Policy = eks.Policy
	// Credentials sign requests to a Cloud.
	Credentials = identity.Credentials
	// Denial is an action that IAM has refused a role.
	Denial = identity.Denial
)

// maxBody bounds a request, which is held in memory to check its signature.
const maxBody = 512 << 20

// Cloud is the handler that AWS_ENDPOINT_URL points at. It is safe for concurrent use.
type Cloud struct {
	moto     *moto.Client
	identity *identity.Service
	eks      *eks.Service
	now      func() time.Time
	podKey   string
	// quotas holds the values of those that moto lacks, by account, region and code.
	quotas sync.Map
}

// New returns a Cloud in front of the moto server at motoURL, which must be on loopback.
func New(motoURL string, planes ControlPlanes) (*Cloud, error) {
	return newCloud(motoURL, planes, time.Now)
}

func newCloud(motoURL string, planes ControlPlanes, now func() time.Time) (*Cloud, error) {
	server, err := url.Parse(motoURL)
	if err != nil || server.Scheme != "http" || !isLoopback(server.Host) {
		return nil, fmt.Errorf("moto's URL %q is not of the form http://127.0.0.1:PORT", motoURL)
	}
	c := &Cloud{moto: moto.New(server), now: now, podKey: rand.Text()}
	c.identity = identity.New(c.moto, now)
	c.eks = eks.New(c.moto, planes, now)
	return c, nil
}

// MotoEnv returns the variables, as NAME=value, that the moto server must be started with. MOTO_ACCOUNT_ID must not
// be set: it would put every request in one account.
func MotoEnv() []string {
	return []string{
		"MOTO_IAM_LOAD_MANAGED_POLICIES=true",
		"MOTO_ACM_VALIDATION_WAIT=0",
		"MOTO_EC2_LOAD_DEFAULT_AMIS=false",
		"MOTO_DISABLE_GLOBAL_CORS=true",
	}
}

// Login returns the credentials of an IAM role or user, which IAM need not have. They are the same for as long as
// the Cloud lives, and never expire. They may do anything in their own account, unless IAM has that role.
func (c *Cloud) Login(principalARN string) (Credentials, error) {
	principal, err := wire.ParsePrincipal(principalARN)
	if err != nil {
		return Credentials{}, err
	}
	return c.identity.Login(principal), nil
}

// Clusters lists the clusters of every account and region in order, whatever their status.
func (c *Cloud) Clusters() []ClusterID { return c.eks.Clusters() }

// DNS returns a server for the public zones of every account.
func (c *Cloud) DNS() dns.Server { return c.moto.PublicZones }

// Denials lists what IAM has refused so far, once for each role and action.
func (c *Cloud) Denials() []Denial { return c.identity.Denials() }

// ServeHTTP answers a call to any AWS service, or a pod's request for its credentials.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	signature, unsigned := sigv4.Parse(r)
	var err error
	switch {
	case !isLoopback(r.Host):
		err = wire.Errorf(http.StatusForbidden, "AccessDenied", "The sandbox answers on loopback only, not as %s.", r.Host)
	case strings.HasPrefix(r.URL.Path, podPrefix):
		err = c.servePodCredentials(w, r)
	case unsigned != nil:
		err = wire.Errorf(http.StatusForbidden, "MissingAuthenticationToken", "The sandbox answers signed requests only: %v.", unsigned)
	default:
		err = c.serveSigned(w, r, signature)
	}
	if err != nil {
		wire.WriteError(w, wire.ProtocolOf(signature.Service), err)
	}
}

func (c *Cloud) serveSigned(w http.ResponseWriter, r *http.Request, signature sigv4.Signature) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return wire.Errorf(http.StatusBadRequest, "InvalidRequest", "Reading the request: %v.", err)
	}
	caller, err := c.identity.Verify(r, body, signature)
	if err != nil {
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	gate := func(operation, resource string) error {
		return c.authorize(caller, needs.Call{
			Request: r, Payload: body, Service: signature.Service, Operation: operation, Resource: resource,
			Scope: moto.Scope{Account: caller.Principal.Account, Region: signature.Region},
		})
	}
	// STS has rules of its own, and EKS comes to the gate once it knows what a call is about.
	if signature.Service != "sts" && signature.Service != "eks" {
		if err := gate("", ""); err != nil {
			return err
		}
	}
	switch signature.Service {
	case "sts":
		c.identity.ServeSTS(w, r, caller)
	case "eks":
		c.eks.Serve(w, r, caller, signature.Region, gate)
	case "servicequotas":
		return c.serveQuotas(w, r, body, moto.Scope{Account: caller.Principal.Account, Region: signature.Region})
	case "logs":
		return c.serveLogs(w, r, body, moto.Scope{Account: caller.Principal.Account, Region: signature.Region})
	default:
		return c.moto.Proxy(w, r, body, moto.Scope{Account: caller.Principal.Account, Region: signature.Region}, signature.Service)
	}
	return nil
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
