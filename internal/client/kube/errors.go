package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// StatusError is an API server's refusal of a request.
type StatusError struct {
	Method string
	Path   string
	// Code is the HTTP status code.
	Code int
	// Reason is the server's one-word cause, such as "AlreadyExists". It may be empty.
	Reason  string
	Message string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s %s: %s (HTTP %d)", e.Method, e.Path, e.Message, e.Code)
}

// newStatusError reads a Status object from body, or takes body as the message when it is something else.
// A code of zero is taken from the Status.
func newStatusError(method, path string, code int, body []byte) *StatusError {
	var status struct {
		Code    int    `json:"code"`
		Reason  string `json:"reason"`
		Message string `json:"message"`
	}
	if json.Unmarshal(body, &status) != nil {
		status.Message = strings.TrimSpace(string(body))
	}
	code = cmp.Or(code, status.Code)
	return &StatusError{
		Method: method, Path: path, Code: code,
		Reason: status.Reason, Message: cmp.Or(status.Message, http.StatusText(code)),
	}
}

func statusOf(err error) StatusError {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return *status
	}
	return StatusError{}
}

// IsNotFound reports whether the object, or its kind, does not exist.
func IsNotFound(err error) bool { return statusOf(err).Code == http.StatusNotFound }

// IsAlreadyExists reports whether an object of that name was there before.
func IsAlreadyExists(err error) bool { return statusOf(err).Reason == "AlreadyExists" }

// IsConflict reports whether the object changed after it was read.
func IsConflict(err error) bool {
	return statusOf(err).Code == http.StatusConflict && !IsAlreadyExists(err)
}

// IsUnauthorized reports whether the server did not accept the token.
func IsUnauthorized(err error) bool { return statusOf(err).Code == http.StatusUnauthorized }

// IsForbidden reports whether the server knows the caller and denies the request.
func IsForbidden(err error) bool { return statusOf(err).Code == http.StatusForbidden }

// IsInvalid reports whether the object failed validation.
func IsInvalid(err error) bool { return statusOf(err).Code == http.StatusUnprocessableEntity }
