package kubelet

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

type noProcesses struct{}

func (noProcesses) Sync([]Pod, mirror.Signal) map[string]State { return nil }
func (noProcesses) Close()                                     {}

// reportsOn runs the kubelet for one pod, on an API server where nothing ever changes, and returns what it says of the pod.
func reportsOn(t *testing.T, namespaceDelay, podDelay string) <-chan Pod {
	t.Helper()
	reports := make(chan Pod, 100)
	items := map[string]string{
		"/api/v1/namespaces": fmt.Sprintf(`{"metadata": {"name": "a", "annotations": {%q: %q}}}`, DelayAnnotation, namespaceDelay),
		"/api/v1/pods": fmt.Sprintf(`{"metadata": {"namespace": "a", "name": "b", "uid": "1", "annotations": {%q: %q}},
			"spec": {"nodeName": "sandbox", "restartPolicy": "Always"}}`, DelayAnnotation, podDelay),
	}
	client := kubetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		var pod Pod
		switch {
		case r.Method == http.MethodGet:
			_, _ = fmt.Fprintf(w, `{"metadata": {"resourceVersion": "1"}, "items": [%s]}`, items[r.URL.Path])
		case json.NewDecoder(r.Body).Decode(&pod) == nil:
			reports <- pod
		}
	})
	go runPods(t.Context(), client, noProcesses{}, func(string) bool { return false }, slog.New(slog.DiscardHandler))
	return reports
}

func TestADelayedPodBecomesReadyByItselfAndNoSooner(t *testing.T) {
	for _, delays := range [][2]string{{"300ms", ""}, {"24h", "300ms"}} {
		start := time.Now()
		for reports := reportsOn(t, delays[0], delays[1]); !(<-reports).Ready(); {
		}
		if took := time.Since(start); took < 300*time.Millisecond {
			t.Errorf("with the delays %q, it was ready after %s", delays, took)
		}
	}
}

func TestAPodSaysThatItsDelayIsNoDuration(t *testing.T) {
	for pod := range reportsOn(t, "10", "") {
		if pod.Ready() {
			t.Fatal("it became ready")
		} else if pod.Status.Message == badDelay.message {
			return
		}
	}
}
