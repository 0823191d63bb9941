package container

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"regexp"
	"strconv"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/isolate"
)

var serviceAddress = regexp.MustCompile(`^([^.]+)\.([^.]+)\.svc(?:\.cluster\.local)?\.?:(\d+)$`)

type namedPort struct {
	Name string
	Port uint16
}

// DialService connects to a ready pod of the Service at an address such as NAME.NAMESPACE.svc:80. It refuses any
// other address.
func (r *Runtime) DialService(ctx context.Context, address string) (net.Conn, error) {
	parts := serviceAddress.FindStringSubmatch(address)
	if parts == nil {
		return nil, fmt.Errorf("the sandbox reaches only loopback, not %s", address)
	}
	name, namespace, port := parts[1], parts[2], parts[3]
	var service struct{ Spec struct{ Ports []namedPort } }
	if err := r.cfg.Client.Get(ctx, kube.Services.In(namespace).Named(name), &service); err != nil {
		return nil, err
	}
	groups, err := kube.List[endpointSlice](ctx, r.cfg.Client,
		kube.Resource("discovery.k8s.io/v1", "endpointslices").In(namespace).Labelled("kubernetes.io/service-name="+name))
	if err != nil {
		return nil, err
	}
	for _, offered := range service.Spec.Ports {
		for _, group := range groups {
			if target, found := group.ready(offered.Name); found && strconv.Itoa(int(offered.Port)) == port {
				return r.Dial(target)
			}
		}
	}
	return nil, fmt.Errorf("no pod is ready behind %s", address)
}

type endpointSlice struct {
	Ports     []namedPort
	Endpoints []struct {
		Addresses  []netip.Addr
		Conditions struct{ Ready bool }
	}
}

func (s endpointSlice) ready(portName string) (target netip.AddrPort, found bool) {
	for _, port := range s.Ports {
		for _, endpoint := range s.Endpoints {
			if port.Name == portName && endpoint.Conditions.Ready {
				return netip.AddrPortFrom(endpoint.Addresses[0], port.Port), true
			}
		}
	}
	return target, false
}

// Proxy is an HTTP proxy that makes its connections with dial.
func Proxy(dial func(ctx context.Context, address string) (net.Conn, error)) http.Handler {
	refuse := func(w http.ResponseWriter, _ *http.Request, err error) {
		http.Error(w, err.Error(), http.StatusForbidden)
	}
	plain := &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, ErrorHandler: refuse,
		Transport: &http.Transport{
			DialContext:       func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
			DisableKeepAlives: true,
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			plain.ServeHTTP(w, r)
			return
		}
		target, err := dial(r.Context(), r.RequestURI)
		if err != nil {
			refuse(w, r, err)
			return
		}
		defer func() { _ = target.Close() }()
		isolate.Tunnel(w, func(conn net.Conn) { isolate.Relay(conn, target) })
	})
}
