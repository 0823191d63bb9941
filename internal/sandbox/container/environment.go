package container

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

// Environment resolves a container's variables as a kubelet does, but for those that the caller replaces.
func Environment(ctx context.Context, client *kube.Client, pod kubelet.Pod, container kubelet.Container, replaced func(name string) bool) (map[string]string, error) {
	r := newResolver(client, pod)
	env := map[string]string{}
	for _, from := range container.EnvFrom {
		_, data, err := r.read(ctx, from.ConfigMapRef, from.SecretRef)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			if !replaced(from.Prefix + key) {
				env[from.Prefix+key] = string(value)
			}
		}
	}
	for _, v := range container.Env {
		switch from := v.ValueFrom; {
		case replaced(v.Name):
		case from == nil:
			env[v.Name] = Expand(v.Value, env)
		case from.ConfigMapKeyRef != nil || from.SecretKeyRef != nil:
			ref, data, err := r.read(ctx, from.ConfigMapKeyRef, from.SecretKeyRef)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", v.Name, err)
			}
			if value, ok := data[ref.Key]; ok {
				env[v.Name] = string(value)
			} else if !ref.Optional {
				return nil, fmt.Errorf("%s: %s has no key %s", v.Name, ref.Name, ref.Key)
			}
		default:
			if value, known := downward(pod, container, from.Downward); known {
				env[v.Name] = value
			}
		}
	}
	return env, nil
}

// downward returns what a pod may learn about itself. A limit that is not set stays unknown.
func downward(pod kubelet.Pod, container kubelet.Container, from kubelet.Downward) (value string, known bool) {
	if ref := from.ResourceFieldRef; ref.Resource != "" {
		bound, name, _ := strings.Cut(ref.Resource, ".")
		amount, set := map[string]kubelet.Amounts{"limits": container.Resources.Limits, "requests": container.Resources.Requests}[bound][name]
		unit := cmp.Or(ref.Divisor.MilliValue(), 1000)
		return strconv.FormatInt((amount.MilliValue()+unit-1)/unit, 10), set
	}
	field, key, _ := strings.Cut(strings.TrimSuffix(from.FieldRef.FieldPath, "']"), "['")
	value, known = map[string]string{
		"metadata.name": pod.Name, "metadata.namespace": pod.Namespace, "metadata.uid": pod.UID,
		"metadata.labels": pod.Labels[key], "metadata.annotations": pod.Annotations[key],
		"spec.nodeName": pod.Spec.NodeName, "spec.serviceAccountName": pod.Spec.ServiceAccountName,
		// A process has no address but its loopback's.
		"status.podIP": "127.0.0.1", "status.hostIP": "127.0.0.1",
	}[field]
	return value, known
}

// resolver reads each ConfigMap and Secret once.
type resolver struct {
	client    *kube.Client
	namespace string
	fetched   map[string]map[string][]byte
}

func newResolver(client *kube.Client, pod kubelet.Pod) *resolver {
	return &resolver{client: client, namespace: pod.Namespace, fetched: map[string]map[string][]byte{}}
}

// read returns whichever reference is set, with the data of the object that it names.
func (r *resolver) read(ctx context.Context, configMap, secret *kubelet.Reference) (ref *kubelet.Reference, data map[string][]byte, err error) {
	ref, collection, get := configMap, "configmaps", r.configMap
	if ref == nil {
		ref, collection, get = secret, "secrets", r.secret
	}
	at := kube.Resource("v1", collection).In(r.namespace).Named(ref.ObjectName())
	if data, ok := r.fetched[at.String()]; ok {
		return ref, data, nil
	}
	if data, err = get(ctx, at); kube.IsNotFound(err) && ref.Optional {
		return ref, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	r.fetched[at.String()] = data
	return ref, data, nil
}

func (r *resolver) secret(ctx context.Context, at kube.Ref) (map[string][]byte, error) {
	var secret struct{ Data map[string][]byte }
	err := r.client.Get(ctx, at, &secret)
	return secret.Data, err
}

func (r *resolver) configMap(ctx context.Context, at kube.Ref) (map[string][]byte, error) {
	configMap := struct {
		Data       map[string]string
		BinaryData map[string][]byte
	}{BinaryData: map[string][]byte{}}
	err := r.client.Get(ctx, at, &configMap)
	for key, text := range configMap.Data {
		configMap.BinaryData[key] = []byte(text)
	}
	return configMap.BinaryData, err
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// Expand replaces $(NAME) by Kubernetes's rules: $$ is a dollar sign, and an unknown name stays as written.
func Expand(text string, env map[string]string) string {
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

const tokenSeconds = 365 * 24 * 60 * 60

// Token returns a token of the pod's service account, which outlasts any sandbox.
func Token(ctx context.Context, client *kube.Client, pod kubelet.Pod) (string, error) {
	var answer struct{ Status struct{ Token string } }
	tokens := kube.ServiceAccounts.In(pod.Namespace).Named(pod.Spec.ServiceAccountName).Sub("token")
	err := client.Create(ctx, tokens, map[string]any{"spec": map[string]int{"expirationSeconds": tokenSeconds}}, &answer)
	return answer.Status.Token, err
}
