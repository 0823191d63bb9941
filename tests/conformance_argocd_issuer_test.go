//go:build conformance

package tests

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// identityProvider is a small OpenID Connect issuer on loopback. Whoever signs in is in the group that login_hint names.
// The client called confidential must send its secret, and any other must use PKCE.
type identityProvider struct {
	*httptest.Server
	t   testing.TB
	key *rsa.PrivateKey
	// trust is a file with its certificate.
	trust string
}

var base64URL = base64.RawURLEncoding.EncodeToString

func newIdentityProvider(t testing.TB) *identityProvider {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	mux := http.NewServeMux()
	i := &identityProvider{Server: httptest.NewTLSServer(mux), t: t, key: key, trust: filepath.Join(t.TempDir(), "issuer.pem")}
	t.Cleanup(i.Close)
	must(t, os.WriteFile(i.trust, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw}), 0o600))
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		i.answer(w, object{
			"issuer": i.URL, "authorization_endpoint": i.URL + "/authorize", "token_endpoint": i.URL + "/token", "jwks_uri": i.URL + "/keys",
			"response_types_supported": []string{"code"}, "id_token_signing_alg_values_supported": []string{"RS256"},
		})
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		i.answer(w, object{"keys": []object{{"kty": "RSA", "alg": "RS256", "n": base64URL(key.N.Bytes()), "e": "AQAB"}}})
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		// The code is the request itself, so there is nothing to remember.
		back := url.Values{"code": {r.URL.RawQuery}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", i.exchange)
	return i
}

func (i *identityProvider) exchange(w http.ResponseWriter, r *http.Request) {
	asked, _ := url.ParseQuery(r.FormValue("code")) // A damaged code proves nothing below.
	challenge := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	proven := base64URL(challenge[:]) == asked.Get("code_challenge")
	if asked.Get("client_id") == "confidential" {
		_, secret, _ := r.BasicAuth()
		proven = secret == "sandbox-placeholder"
	}
	if !proven {
		http.Error(w, "invalid_client", http.StatusUnauthorized)
		return
	}
	group := asked.Get("login_hint")
	signed := base64URL([]byte(`{"alg":"RS256"}`)) + "." + base64URL(i.encode(object{
		"iss": i.URL, "aud": asked.Get("client_id"), "sub": "member-of-" + group, "groups": strings.Fields(group),
		"iat": time.Now().Unix(), "exp": time.Now().Add(2 * time.Hour).Unix(),
	}))
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:])
	if err != nil {
		i.t.Error(err)
	}
	i.answer(w, object{"token_type": "Bearer", "access_token": "unused", "id_token": signed + "." + base64URL(signature)})
}

func (i *identityProvider) encode(o object) []byte {
	encoded, err := json.Marshal(o)
	if err != nil {
		i.t.Error(err)
	}
	return encoded
}

func (i *identityProvider) answer(w http.ResponseWriter, o object) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(i.encode(o)) // The client reports what it misses.
}

// visit asks for one page as a browser would, without following a redirect.
func (i *identityProvider) visit(t testing.TB, address string, cookies ...*http.Cookie) (location string, set []*http.Cookie) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	response, err := i.Client().Transport.RoundTrip(request)
	must(t, err)
	must(t, response.Body.Close())
	return response.Header.Get("Location"), response.Cookies()
}

// approve signs a member of a group in at an address of the provider, and returns where it sends them back to.
func (i *identityProvider) approve(t testing.TB, address, group string) string {
	t.Helper()
	if !strings.HasPrefix(address, i.URL+"/") {
		t.Fatalf("Argo CD sends people to %q, and not to the provider", address)
	}
	back, _ := i.visit(t, address+"&login_hint="+group)
	return back
}
