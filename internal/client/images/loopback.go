package images

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
)

// LoopbackOnly names the variable that the sandbox sets. While it is not empty no credentials are read, and a registry
// that is not on loopback is never contacted: its images get stand-in digests.
const LoopbackOnly = "KEELSON_IMAGES_LOOPBACK_ONLY"

// standIn is stable, so that a second preview is empty, and starts with zeros, so that people can tell it too.
func standIn(image string) string {
	sum := sha256.Sum256([]byte(image))
	return fmt.Sprintf("sha256:%032d%x", 0, sum[:16])
}

// isLoopback goes by the spelling of HOST[:PORT]: asking DNS would itself leave the machine.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

var (
	errLeavesLoopback = errors.New("it refers to a server that is not on loopback, which the sandbox never contacts")
	errPlainHTTP      = errors.New("it would need plain HTTP, which is only used on loopback")
)

// guard sees every request, including the redirects and token requests that a registry asks for.
type guard struct {
	next         http.RoundTripper
	loopbackOnly bool
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case isLoopback(request.URL.Host):
	case g.loopbackOnly:
		return nil, errLeavesLoopback
	case request.URL.Scheme != "https": // go-containerregistry would send passwords in the clear to private addresses.
		return nil, errPlainHTTP
	}
	return g.next.RoundTrip(request)
}
