package sandbox

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"
)

// The daemon's control calls.
const (
	statusCall     = "/status"
	publishCall    = "/publish"
	loginCall      = "/login"
	kubeconfigCall = "/kubeconfig"
	runCall        = "/run"
	podsCall       = "/pods"
	servingCall    = "/serving"
)

// contactFile exists once the daemon is ready.
const contactFile = "daemon.json"

// contact says how to make control calls.
type contact struct {
	URL    string `json:"url"`
	Secret string `json:"secret"`
}

// controlClient has a transport of its own, so that no proxy setting applies.
var controlClient = &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// call makes a control call. It never dials the port of a daemon that has ended, which may be another program's now.
func call[Out any](ctx context.Context, s state, name string, in any) (out Out, err error) {
	alive, err := s.daemonAlive()
	if err != nil {
		return out, err
	}
	data, err := os.ReadFile(s.run(contactFile))
	if !alive || errors.Is(err, fs.ErrNotExist) {
		return out, ErrNotRunning
	} else if err != nil {
		return out, err
	}
	var daemon contact
	if err := json.Unmarshal(data, &daemon); err != nil {
		return out, fmt.Errorf("%s is damaged (%w): run `keelson sandbox down`", s.run(contactFile), err)
	}
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, daemon.URL+name, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	req.Header.Set("Authorization", "Bearer "+daemon.Secret)
	resp, err := controlClient.Do(req)
	if ctx.Err() != nil {
		return out, ctx.Err()
	} else if err != nil {
		return out, fmt.Errorf("the sandbox's daemon does not answer (%w): run `keelson sandbox down`", err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode == http.StatusNotFound {
		return out, errors.New("another version of Keelson started the sandbox: run `keelson sandbox down`")
	}
	if resp.StatusCode != http.StatusOK {
		message, err := io.ReadAll(resp.Body)
		return out, errors.Join(errors.New(string(bytes.TrimSpace(message))), err)
	}
	err = json.NewDecoder(resp.Body).Decode(&out)
	return out, err
}

// answer serves one control call.
func answer[In, Out any](do func(context.Context, In) (Out, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in In
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			http.Error(w, fmt.Sprintf("another version of Keelson started the sandbox (%v): run `keelson sandbox down`", err), http.StatusBadRequest)
			return
		}
		out, err := do(r.Context(), in)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		_ = json.NewEncoder(w).Encode(out) // It fails only when the caller has gone.
	})
}

func requireSecret(secret string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+secret)) != 1 {
			http.Error(w, "this call needs the sandbox's secret", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
