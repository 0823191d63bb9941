package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Ping asks for the list of API versions. Everyone who is signed in may read that, and nobody else.
func (c *Client) Ping(ctx context.Context) error { return c.describe(ctx, "/api", nil) }

// Ready asks whether the API server has started in full.
func (c *Client) Ready(ctx context.Context) error { return c.describe(ctx, "/readyz", nil) }

// Metrics returns those of the one API server that answers, in Prometheus's text format.
func (c *Client) Metrics(ctx context.Context) (string, error) {
	text, err := c.rest.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain, application/json").Timeout(requestTimeout).DoRaw(ctx)
	if err != nil {
		return "", fmt.Errorf("get /metrics: %w", err)
	}
	return string(text), nil
}

// describe reads one of the documents in which the server describes itself.
func (c *Client) describe(ctx context.Context, path string, out any) error {
	result := c.rest.Get().AbsPath(path).Timeout(requestTimeout).Do(ctx)
	if err := result.Error(); err != nil {
		return fmt.Errorf("get %s: %w", path, err)
	}
	if out == nil {
		return nil
	}
	body, _ := result.Raw() // its error is the one above
	return json.Unmarshal(body, out)
}

// Locate returns the reference to an object. The namespace counts only for a kind that has one. For a kind that the
// cluster does not serve, the error satisfies IsNotFound.
func (c *Client) Locate(ctx context.Context, apiVersion, kind, namespace, name string) (Ref, error) {
	key := [2]string{apiVersion, kind}
	if _, known := c.kinds.Load(key); !known {
		if _, err := c.discover(ctx, apiVersion); err != nil {
			return Ref{}, err
		}
	}
	found, known := c.kinds.Load(key)
	if !known {
		return Ref{}, &apierrors.StatusError{ErrStatus: metav1.Status{
			Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: "the cluster does not serve the kind " + kind + " in " + apiVersion,
		}}
	}
	served := found.(metav1.APIResource)
	if !served.Namespaced {
		namespace = ""
	}
	return Resource(apiVersion, served.Name).In(namespace).Named(name), nil
}

// Capabilities returns what a chart may ask of a cluster: its version, and what it serves, both as GROUP/VERSION and as
// GROUP/VERSION/KIND. The kinds of an aggregated API that is down are left out.
func (c *Client) Capabilities(ctx context.Context) (version string, served []string, err error) {
	var build struct{ GitVersion string }
	var apis metav1.APIGroupList
	if err := errors.Join(c.describe(ctx, "/version", &build), c.describe(ctx, "/apis", &apis)); err != nil {
		return "", nil, err
	}
	for _, group := range apis.Groups {
		for _, v := range group.Versions {
			served = append(served, v.GroupVersion)
			resources, _ := c.discover(expectingOutage(ctx), v.GroupVersion)
			for _, r := range resources {
				served = append(served, v.GroupVersion+"/"+r.Kind)
			}
		}
	}
	return build.GitVersion, served, nil
}

// discover returns the kinds of an API version, without their subresources, and remembers them.
func (c *Client) discover(ctx context.Context, apiVersion string) ([]metav1.APIResource, error) {
	path := "/apis/" + apiVersion
	if !strings.Contains(apiVersion, "/") {
		path = "/api/" + apiVersion
	}
	var served metav1.APIResourceList
	err := c.describe(ctx, path, &served)
	resources := slices.DeleteFunc(served.APIResources, func(r metav1.APIResource) bool { return strings.Contains(r.Name, "/") })
	for _, r := range resources {
		c.kinds.Store([2]string{apiVersion, r.Kind}, r)
	}
	return resources, err
}
