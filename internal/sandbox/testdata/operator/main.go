// Operator does a little of all that a real controller does, and logs what it finds.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const account = "/var/run/secrets/kubernetes.io/serviceaccount/"

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func get(transport *http.Transport, url, authorization string) string {
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header.Set("Authorization", authorization)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 60))
	return fmt.Sprintf("%d %q", response.StatusCode, body)
}

func report() {
	host, _ := os.Hostname()
	interfaces, _ := net.Interfaces()
	log.Printf("arguments %q on %s, with %d network interface", os.Args[1:], host, len(interfaces))
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(read(account + "ca.crt")))
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities}, Proxy: http.ProxyFromEnvironment}
	api := "https://" + os.Getenv("KUBERNETES_SERVICE_HOST") + ":" + os.Getenv("KUBERNETES_SERVICE_PORT") + "/api/v1/namespaces/" + read(account+"namespace")
	for _, collection := range []string{"configmaps", "secrets"} {
		log.Println(collection+":", get(transport, api+"/"+collection, "Bearer "+read(account+"token")))
	}
	log.Println("credentials:", get(transport, os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"), os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN")))
	log.Println("elsewhere:", get(transport, "http://elsewhere.invalid/", ""))
	for range time.Tick(200 * time.Millisecond) {
		if answer := get(transport, "http://operator.default.svc.cluster.local./ready", ""); answer[:3] == "200" {
			log.Println("service:", answer)
			return
		}
	}
}

func main() {
	mood := func() string { return read("/etc/operator/mood") }
	http.HandleFunc("/ready", func(w http.ResponseWriter, _ *http.Request) {
		if mood() != "ready" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		log.Println("probed while", mood())
	})
	http.HandleFunc("/validate", func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		_ = json.NewDecoder(r.Body).Decode(&review)
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
			"response": {"uid": %q, "allowed": false, "status": {"message": "the operator says no"}}}`, review.Request.UID)
	})
	go func() { log.Fatal(http.ListenAndServe(":8080", nil)) }()
	go func() { log.Fatal(http.ListenAndServeTLS(":9443", "/certs/tls.crt", "/certs/tls.key", nil)) }()
	go report()

	ending := make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGTERM)
	for mood() != "crash" {
		select {
		case <-ending:
			log.Println("asked to end")
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
	log.Fatal("crashing on purpose")
}
