package images

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"

	"github.com/keelson-platform/keelson/internal/base/formats"
)

// standIn is stable, so that a second preview is empty, and starts with zeros, so that people can tell it too.
func standIn(image string) string {
	sum := sha256.Sum256([]byte(image))
	return fmt.Sprintf("sha256:%032d%x", 0, sum[:16])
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
	case formats.IsLoopback(request.URL.Host):
	case g.loopbackOnly:
		return nil, errLeavesLoopback
	case request.URL.Scheme != "https": // go-containerregistry would send passwords in the clear to private addresses.
		return nil, errPlainHTTP
	}
	return g.next.RoundTrip(request)
}
