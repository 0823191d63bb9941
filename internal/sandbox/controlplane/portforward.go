package controlplane

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"sync"

	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

// portForwardPath is where the API server asks a node for a pod's ports.
const portForwardPath = "/portForward/{namespace}/{pod}"

// forwardPorts is the node's end of kubectl port-forward. For each connection, kubectl opens a stream for errors, and
// then one for the data.
func (n *network) forwardPorts(w http.ResponseWriter, r *http.Request) {
	if _, err := httpstream.Handshake(r, w, []string{"portforward.k8s.io"}); err != nil {
		return // It has answered with the reason.
	}
	var errorStreams sync.Map // By the connection's number.
	session := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, accepted <-chan struct{}) error {
		number := stream.Headers().Get("requestID")
		if stream.Headers().Get("streamType") == "error" {
			errorStreams.Store(number, stream)
			return nil
		}
		stored, _ := errorStreams.LoadAndDelete(number)
		problems, found := stored.(httpstream.Stream)
		if !found {
			return fmt.Errorf("connection %s has no stream for errors", number)
		}
		go func() {
			<-accepted
			if err := n.forward(r.Context(), stream, kube.Pods.In(r.PathValue("namespace")).Named(r.PathValue("pod"))); err != nil {
				_, _ = io.WriteString(problems, err.Error()) // It fails only if kubectl has gone.
			}
			_, _ = stream.Close(), problems.Close()
		}()
		return nil
	})
	if session != nil {
		<-session.CloseChan()
	}
}

// forward relays one connection to a pod's process, until that process closes it.
func (n *network) forward(ctx context.Context, stream httpstream.Stream, at kube.Ref) error {
	var pod kubelet.Pod
	if err := n.client.Get(ctx, at, &pod); err != nil {
		return err
	}
	address, err := netip.ParseAddrPort(pod.Status.PodIP + ":" + stream.Headers().Get("port"))
	if err != nil {
		return fmt.Errorf("find the pod %s: %w", pod.Name, err)
	}
	conn, err := n.runtime.Dial(address)
	if err != nil {
		return fmt.Errorf("connect to the pod %s: %w", pod.Name, err)
	}
	// A connection that breaks is no error, since kubectl would end all the others for it.
	go func() {
		_, _ = io.Copy(conn, stream)
		_ = conn.Close()
		_, _ = io.Copy(io.Discard, stream) // Data that nobody reads would hold up the other streams.
	}()
	_, _ = io.Copy(stream, conn)
	return nil
}
