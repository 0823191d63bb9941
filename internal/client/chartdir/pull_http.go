package chartdir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"time"
)

const (
	maxDownload     = 100 << 20
	downloadTimeout = 5 * time.Minute
)

// fetcher gets documents over HTTPS. It allows plain HTTP on loopback when the repository itself is there.
type fetcher struct {
	client   *http.Client
	loopback bool
}

func newFetcher(repo *url.URL) *fetcher {
	f := &fetcher{loopback: isLoopback(repo)}
	f.client = &http.Client{Timeout: downloadTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		if next.URL.Host != via[0].URL.Host {
			next.Header.Del("Authorization")
		}
		return f.allow(next.URL)
	}}
	return f
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && address.IsLoopback()
}

func (f *fetcher) allow(u *url.URL) error {
	if u.Scheme == "https" || u.Scheme == "http" && f.loopback && isLoopback(u) {
		return nil
	}
	return fmt.Errorf("the repository points to %s://%s, which is not HTTPS", u.Scheme, u.Host)
}

// statusError is an answer other than 200.
type statusError struct {
	code      int
	path      string
	challenge string // the WWW-Authenticate header
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s: %d %s", e.path, e.code, http.StatusText(e.code))
}

func hasStatus(err error, code int) bool {
	var status *statusError
	return errors.As(err, &status) && status.code == code
}

func isDenied(err error) bool {
	return hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden)
}

func (f *fetcher) get(ctx context.Context, u *url.URL, header http.Header) ([]byte, error) {
	if err := f.allow(u); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header.Clone()
	}
	// Otherwise the client unzips an archive that a server labels with Content-Encoding: gzip.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := f.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, &statusError{response.StatusCode, u.Path, response.Header.Get("WWW-Authenticate")}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if err == nil && len(body) > maxDownload {
		err = fmt.Errorf("%s is larger than %d MiB", u.Path, maxDownload>>20)
	}
	return body, err
}
