package controlplane

import (
	"crypto/tls"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// network answers in place of any simulated pod that the API server calls. Admission webhooks allow everything
// unchanged, conversion webhooks only relabel, and aggregated APIs have no resources.
type network struct {
	client  *kube.Client
	ca      *authority
	runtime Runtime
}

// serve answers one request on conn. Closing it then makes the API server look for a ready pod on every call.
func (n *network) serve(conn net.Conn) {
	closed := make(chan struct{})
	server := &http.Server{
		Handler:           podHandler(),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				close(closed)
			}
		},
	}
	server.SetKeepAlivesEnabled(false)
	secured := tls.Server(conn, &tls.Config{GetCertificate: n.certificate, MinVersion: tls.VersionTLS12})
	_ = server.Serve(&onceListener{conn: secured}) // It returns at the second Accept.
	<-closed
}

func podHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /", answerWebhook)
	mux.HandleFunc("GET /apis/{group}/{version}", func(w http.ResponseWriter, r *http.Request) {
		groupVersion := strings.TrimPrefix(r.URL.Path, "/apis/")
		writeJSON(w, fields{"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": groupVersion, "resources": []fields{}})
	})
	mux.HandleFunc("GET /", http.NotFound)
	return mux
}

func answerWebhook(w http.ResponseWriter, r *http.Request) {
	var review struct {
		APIVersion, Kind string
		Request          struct {
			UID, DesiredAPIVersion string
			Objects                []fields
		}
	}
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response := fields{"uid": review.Request.UID}
	switch review.Kind {
	case "AdmissionReview":
		response["allowed"] = true
	case "ConversionReview":
		for _, object := range review.Request.Objects {
			object["apiVersion"] = review.Request.DesiredAPIVersion
		}
		response["convertedObjects"], response["result"] = review.Request.Objects, fields{"status": "Success"}
	default:
		http.NotFound(w, r)
		return
	}
	writeJSON(w, fields{"apiVersion": review.APIVersion, "kind": review.Kind, "response": response})
}

// onceListener yields one connection that is already open.
type onceListener struct {
	conn  net.Conn
	taken bool
}

func (l *onceListener) Accept() (net.Conn, error) {
	if l.taken {
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *onceListener) Close() error   { return nil }
func (l *onceListener) Addr() net.Addr { return l.conn.LocalAddr() }
