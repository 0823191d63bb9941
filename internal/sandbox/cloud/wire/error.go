// Package wire holds what AWS's protocols have in common: errors, ARNs and generated ids.
package wire

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Error is a refusal as AWS words it.
type Error struct {
	Status  int
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Errorf returns an Error with a formatted message.
func Errorf(status int, code, format string, args ...any) error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Denied is the code of a refusal by IAM. WriteError gives it the name that it has in each protocol.
const Denied = "AccessDenied"

var deniedCodes = map[Protocol]string{JSON: "AccessDeniedException", EC2: "UnauthorizedOperation"}

// NotImplemented says that AWS has something that the sandbox lacks. No SDK retries its status.
func NotImplemented(what string) error {
	return Errorf(http.StatusNotImplemented, "NotImplemented", "the sandbox does not implement %s", what)
}

// HasCode reports whether err is an Error with that code.
func HasCode(err error, code string) bool {
	var e *Error
	return errors.As(err, &e) && e.Code == code
}

// Protocol is the way in which a service writes its errors.
type Protocol int

// The protocols that differ in their errors.
const (
	JSON Protocol = iota
	Query
	EC2
	S3
)

// ProtocolOf returns the protocol of a service, by its signing name.
func ProtocolOf(service string) Protocol {
	switch service {
	case "ec2":
		return EC2
	case "s3":
		return S3
	case "sts", "iam", "route53", "autoscaling", "elasticloadbalancing", "sns", "cloudformation", "cloudfront", "rds", "elasticache", "redshift":
		return Query
	}
	return JSON
}

// WriteError answers with err. Anything but an Error is a fault of the sandbox, and is reported as a server's.
func WriteError(w http.ResponseWriter, p Protocol, err error) {
	e := &Error{Status: http.StatusInternalServerError, Code: "InternalFailure", Message: err.Error()}
	errors.As(err, &e)
	if code := deniedCodes[p]; code != "" && e.Code == Denied {
		e = &Error{Status: e.Status, Code: code, Message: e.Message}
	}

	body := "<Code>" + EscapeXML(e.Code) + "</Code><Message>" + EscapeXML(e.Message) + "</Message>"
	w.Header().Set("Content-Type", "text/xml")
	switch p {
	case Query:
		body = "<ErrorResponse><Error><Type>Sender</Type>" + body + "</Error></ErrorResponse>"
	case EC2:
		body = "<Response><Errors><Error>" + body + "</Error></Errors></Response>"
	case S3:
		body = "<Error>" + body + "</Error>"
	case JSON:
		encoded, _ := json.Marshal(map[string]string{"__type": e.Code, "code": e.Code, "message": e.Message})
		body = string(encoded)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Amzn-Errortype", e.Code)
	}
	w.WriteHeader(e.Status)
	_, _ = io.WriteString(w, body)
}

// EscapeXML returns s as the text of an element.
func EscapeXML(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s))
	return b.String()
}
