package argocd

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

// replaced reports whether a variable is the sandbox's to set. Redis's password is among them: the Job that makes
// its Secret does not really run.
func replaced(name string) bool {
	return strings.HasPrefix(name, "REDIS_") && name != "REDIS_COMPRESSION" ||
		strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") ||
		name == "ARGOCD_CONTROLLER_SHARD" || name == "ARGOCD_BINARY_NAME"
}

// environment resolves a container's variables as a kubelet does, but for those that the sandbox replaces.
func environment(ctx context.Context, client *kube.Client, pod kubelet.Pod, container kubelet.Container) (map[string]string, error) {
	r := &resolver{client: client, namespace: pod.Namespace, fetched: map[string]map[string]string{}}
	env := map[string]string{}
	for _, from := range container.EnvFrom {
		_, data, err := r.read(ctx, from.ConfigMapRef, from.SecretRef)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			if !replaced(from.Prefix + key) {
				env[from.Prefix+key] = value
			}
		}
	}
	for _, v := range container.Env {
		switch from := v.ValueFrom; {
		case replaced(v.Name):
		case from == nil:
			env[v.Name] = expand(v.Value, env)
		case from.ConfigMapKeyRef != nil || from.SecretKeyRef != nil:
			ref, data, err := r.read(ctx, from.ConfigMapKeyRef, from.SecretKeyRef)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", v.Name, err)
			}
			if value, ok := data[ref.Key]; ok {
				env[v.Name] = value
			} else if !ref.Optional {
				return nil, fmt.Errorf("%s: %s has no key %s", v.Name, ref.Name, ref.Key)
			}
		case from.FieldRef.FieldPath == "metadata.namespace":
			env[v.Name] = pod.Namespace
		case from.FieldRef.FieldPath == "metadata.name":
			env[v.Name] = pod.Name
		}
	}
	return env, nil
}

// resolver reads each ConfigMap and Secret once.
type resolver struct {
	client    *kube.Client
	namespace string
	fetched   map[string]map[string]string
}

// read returns whichever reference is set, with the data of the object that it names.
func (r *resolver) read(ctx context.Context, configMap, secret *kubelet.Reference) (*kubelet.Reference, map[string]string, error) {
	ref, resource := configMap, "configmaps"
	if ref == nil {
		ref, resource = secret, "secrets"
	}
	at := kube.Resource("v1", resource).In(r.namespace).Named(ref.Name)
	if data, ok := r.fetched[at.String()]; ok {
		return ref, data, nil
	}
	var object struct{ Data map[string]string }
	if err := r.client.Get(ctx, at, &object); kube.IsNotFound(err) && ref.Optional {
		return ref, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	if configMap == nil {
		for key, encoded := range object.Data {
			value, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return nil, nil, fmt.Errorf("%s, key %s: %w", at, key, err)
			}
			object.Data[key] = string(value)
		}
	}
	r.fetched[at.String()] = object.Data
	return ref, object.Data, nil
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) by Kubernetes's rules: $$ is a dollar sign, and an unknown name stays as written.
func expand(text string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, ok := env[match[2:len(match)-1]]; ok {
			return value
		}
		return match
	})
}
