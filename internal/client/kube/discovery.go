package kube

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type apiResource struct {
	Name, Kind string
	Namespaced bool
}

// Path returns the API path of an object. The namespace counts only for a kind that has one. For a kind that the
// cluster does not serve, the error satisfies IsNotFound.
func (c *Client) Path(ctx context.Context, apiVersion, kind, namespace, name string) (string, error) {
	path := "/apis/" + apiVersion
	if !strings.Contains(apiVersion, "/") {
		path = "/api/" + apiVersion
	}
	key := path + "/" + kind
	if _, known := c.kinds.Load(key); !known {
		if _, err := c.discover(ctx, path); err != nil {
			return "", err
		}
	}
	found, known := c.kinds.Load(key)
	if !known {
		return "", &StatusError{Method: http.MethodGet, Path: path, Code: http.StatusNotFound, Message: "the cluster does not serve the kind " + kind}
	}
	resource := found.(apiResource)
	if resource.Namespaced {
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	return path + "/" + resource.Name + "/" + url.PathEscape(name), nil
}

// Capabilities returns what a chart may ask of a cluster: its version, and what it serves, both as GROUP/VERSION and as
// GROUP/VERSION/KIND. The kinds of an aggregated API that is down are left out.
func (c *Client) Capabilities(ctx context.Context) (version string, served []string, err error) {
	var build struct{ GitVersion string }
	var apis struct {
		Groups []struct {
			Versions []struct{ GroupVersion string }
		}
	}
	if err := errors.Join(c.Get(ctx, "/version", &build), c.Get(ctx, "/apis", &apis)); err != nil {
		return "", nil, err
	}
	for _, group := range apis.Groups {
		for _, v := range group.Versions {
			served = append(served, v.GroupVersion)
			resources, _ := c.discover(ctx, "/apis/"+v.GroupVersion)
			for _, r := range resources {
				served = append(served, v.GroupVersion+"/"+r.Kind)
			}
		}
	}
	return build.GitVersion, served, nil
}

func (c *Client) discover(ctx context.Context, path string) ([]apiResource, error) {
	var served struct{ Resources []apiResource }
	err := c.Get(ctx, path, &served)
	resources := slices.DeleteFunc(served.Resources, func(r apiResource) bool { return strings.Contains(r.Name, "/") }) // subresources
	for _, r := range resources {
		c.kinds.Store(path+"/"+r.Kind, r)
	}
	return resources, err
}
