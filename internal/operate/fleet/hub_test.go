package fleet

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

func serveHub(t *testing.T, answer http.HandlerFunc) *kube.Client {
	t.Helper()
	server := httptest.NewTLSServer(answer)
	t.Cleanup(server.Close)
	hub, err := kube.New(kube.Config{Server: server.URL, CA: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})})
	if err != nil {
		t.Fatal(err)
	}
	return hub
}
