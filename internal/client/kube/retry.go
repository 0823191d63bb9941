package kube

import (
	"context"
	"fmt"
	"net/http"
)

// persistent is a transport that gets over the refusals at which client-go would give up.
type persistent struct {
	// next signs each request, and drops a token that the server has refused.
	next http.RoundTripper
}

func (p persistent) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.next.RoundTrip(request.Clone(request.Context()))
	// A token ends early if the AWS credentials that signed it do.
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close() // nothing was written to it
		response, err = p.repeat(request)
	}
	if err != nil {
		return nil, err
	}
	// client-go tries ten more times, but only if the answer says how long to wait. A load balancer's does not.
	down := response.StatusCode == http.StatusServiceUnavailable && request.Context().Value(outageExpected{}) == nil
	if (down || response.StatusCode == http.StatusTooManyRequests) && response.Header.Get("Retry-After") == "" {
		response.Header.Set("Retry-After", "1")
	}
	return response, nil
}

// repeat sends a request again. Each of this package's has its body in memory, if it has one.
func (p persistent) repeat(request *http.Request) (_ *http.Response, err error) {
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, fmt.Errorf("read the request again: %w", err)
		}
	}
	return p.next.RoundTrip(again)
}

type outageExpected struct{}

// expectingOutage marks the requests for which 503 is an answer, and no reason to wait.
func expectingOutage(ctx context.Context) context.Context {
	return context.WithValue(ctx, outageExpected{}, true)
}
