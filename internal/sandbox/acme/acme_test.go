package acme

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestRequestsReachPebbleUnderLetsEncryptsNames(t *testing.T) {
	s, err := New()
	if err != nil {
		t.Fatal(err)
	}
	pair, err := tls.X509KeyPair(s.Certificate, s.key)
	if err != nil {
		t.Fatal(err)
	}
	pebble := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+r.URL.Path)
	}))
	pebble.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	pebble.StartTLS()
	defer pebble.Close()
	handler := front(pair.Leaf, func() (net.Conn, error) { return net.Dial("tcp", pebble.Listener.Addr().String()) })

	for _, host := range hosts {
		for path, want := range map[string]string{"/directory": "/dir", "/order-plz": "/order-plz"} {
			answer := httptest.NewRecorder()
			handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "https://"+host+path, nil))
			if got := answer.Body.String(); got != host+want {
				t.Errorf("%s%s reached %q, with status %d", host, path, got, answer.Code)
			}
		}
		if !Serves(host+":443") || Serves(host+":80") || Serves("not-"+host+":443") {
			t.Errorf("want %s served on port 443, and no other address", host)
		}
	}
	if _, err := s.Dial(); err == nil {
		t.Error("Pebble answers before it has started")
	}
}
