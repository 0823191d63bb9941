package container

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

// probeTimeout is far longer than a pod's own, since the processes may share their cores with compilers.
const probeTimeout = 20 * time.Second

// settled is how many probes a process must live through for its last crash to be forgotten, if it is not ready by then.
const settled = 10

// watchReadiness reports the process as ready while its probes say so, until ctx ends. A process that is not ready is
// asked every second, whatever its probe's delays. Without a probe it is ready once it has run for that second.
func (w *worker) watchReadiness(ctx context.Context) {
	probe := w.container.ReadinessProbe
	ready, failures := false, 0
	for period := time.Second; sleep(ctx, period); {
		passes := (ready || w.passes(ctx, w.container.StartupProbe)) && w.passes(ctx, probe)
		if failures++; passes {
			failures = 0
		}
		ready = passes || ready && failures < probe.FailureThreshold
		if state, _ := w.current(); ctx.Err() == nil && (state.Ready != ready || state.Problem != "" && failures > settled) {
			w.update(func() { w.state.Ready, w.state.Problem = ready, "" })
		}
		if period = time.Second; ready {
			period = time.Duration(cmp.Or(probe.PeriodSeconds, 10)) * time.Second
		}
	}
}

// passes runs a probe. One that would run a command, or speak gRPC, passes.
func (w *worker) passes(ctx context.Context, probe kubelet.Probe) bool {
	target := cmp.Or(probe.HTTPGet, probe.TCPSocket)
	if target == nil {
		return true
	}
	conn, err := w.dial(w.port(target.Port))
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	if probe.HTTPGet == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	url := strings.ToLower(target.Scheme) + "://127.0.0.1/" + strings.TrimPrefix(target.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	transport := &http.Transport{
		DialContext:     func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, // A kubelet checks no certificate either.
	}
	response, err := transport.RoundTrip(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusBadRequest
}

func (w *worker) port(port intstr.IntOrString) uint16 {
	for _, declared := range w.container.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			return declared.ContainerPort
		}
	}
	return uint16(port.IntValue())
}
