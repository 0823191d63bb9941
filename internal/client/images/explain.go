package images

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// explain says what went wrong and what to do. It never repeats err, which can quote a server's answer, and with it
// a token or the request's own password. loginFix is the advice for a refusal.
func explain(err error, tag name.Tag, loginFix string) error {
	const otherwise = "or take digests from " + LockFile + " with keelson:images.locked"
	host, code := tag.RegistryStr(), status(err)
	answer := fmt.Sprintf("%d %s", code, http.StatusText(code))
	// This comes first: on loopback, err also holds what a TLS server answered to plain HTTP.
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s is not trusted (%w): repair its certificate, or add its authority to this machine's trust store", host, untrusted)
	}
	switch cause := networkCause(err); {
	case code == http.StatusNotFound:
		return fmt.Errorf("%s has no tag %s in %s: push the image, or correct its name", host, tag.TagStr(), tag.RepositoryStr())
	case refused(err): // Many registries answer so for a repository that does not exist.
		return fmt.Errorf("%s refused access (%s): check the repository's name, and %s", host, answer, loginFix)
	case code == http.StatusTooManyRequests:
		return fmt.Errorf("%s is limiting requests (%s): try again later, log in for a higher limit, %s", host, answer, otherwise)
	case code != 0:
		return fmt.Errorf("%s answered %s: try again, %s", host, answer, otherwise)
	case timedOut(err):
		return fmt.Errorf("%s did not answer in time: check the network and HTTPS_PROXY, %s", host, otherwise)
	case cause != nil:
		return fmt.Errorf("cannot reach %s (%w): check its name and the network, %s", host, cause, otherwise)
	}
	return fmt.Errorf("%s did not answer as a registry does: check its name and port, and see what `docker manifest inspect %s` says", host, tag)
}

// status returns the HTTP status that err reports, or 0.
func status(err error) int {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return answer.StatusCode
	}
	return 0
}

func refused(err error) bool {
	return status(err) == http.StatusUnauthorized || status(err) == http.StatusForbidden
}

func timedOut(err error) bool { return errors.Is(err, context.DeadlineExceeded) }

// networkCause returns the part of err that tells why no connection was made, or nil. It holds no URL.
func networkCause(err error) error {
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause
	}
	for _, cause := range []error{errLeavesLoopback, errPlainHTTP, http.ErrSchemeMismatch} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	return nil
}
