package kube

import (
	"context"
	"net/http"
	"net/url"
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
		var served struct{ Resources []apiResource }
		if err := c.Get(ctx, path, &served); err != nil {
			return "", err
		}
		for _, r := range served.Resources {
			if !strings.Contains(r.Name, "/") { // a subresource
				c.kinds.Store(path+"/"+r.Kind, r)
			}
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
