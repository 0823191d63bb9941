// Package identity issues credentials, says who signed a request and what they may do, and serves STS.
package identity

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/moto"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/sigv4"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// loginSession is the session name of a role that was logged in to.
const loginSession = "sandbox"

// Credentials sign requests.
type Credentials struct{ AccessKeyID, SecretAccessKey, SessionToken string }

// Session is the holder of one set of credentials. It never changes.
type Session struct {
	Credentials Credentials
	Principal   wire.Principal
	Name        string
	Expires     time.Time // zero for a login
	// RoleID is the unique id of the assumed role. It is empty for a login, which IAM need not know.
	RoleID string

	tags       map[string]string
	transitive map[string]string
}

// ARN is what GetCallerIdentity answers.
func (s *Session) ARN() string { return s.Principal.SessionARN(s.Name) }

func (s *Session) isLogin() bool { return s.RoleID == "" }

// Service keeps every session.
type Service struct {
	iam *moto.Client
	now func() time.Time

	mu       sync.Mutex
	sessions map[string]*Session // by access key
	logins   map[wire.Principal]*Session
	denials  []Denial
}

// New returns a Service that reads roles from iam.
func New(iam *moto.Client, now func() time.Time) *Service {
	return &Service{iam: iam, now: now, sessions: map[string]*Session{}, logins: map[wire.Principal]*Session{}}
}

// Login returns the principal's one set of lasting credentials. They stand for whichever role has that ARN at the time
// of a call, and for an administrator while none has.
func (s *Service) Login(p wire.Principal) Credentials {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logins[p] == nil {
		session := &Session{Principal: p, Name: loginSession, Credentials: newCredentials(p)}
		s.logins[p], s.sessions[session.Credentials.AccessKeyID] = session, session
	}
	return s.logins[p].Credentials
}

func (s *Service) issue(session *Session, life time.Duration) *Session {
	now := s.now()
	session.Credentials = newCredentials(session.Principal)
	session.Expires = now.Add(life).UTC().Truncate(time.Second)

	s.mu.Lock()
	defer s.mu.Unlock()
	// An expired session stays for a while, so that its holder hears that it has expired.
	maps.DeleteFunc(s.sessions, func(_ string, old *Session) bool {
		return !old.isLogin() && now.Sub(old.Expires) > 24*time.Hour
	})
	s.sessions[session.Credentials.AccessKeyID] = session
	return session
}

func newCredentials(p wire.Principal) Credentials {
	// The prefix is none of AWS's, so that neither people nor secret scanners take these for real keys.
	c := Credentials{AccessKeyID: "SANDBOX" + rand.Text()[:13], SecretAccessKey: rand.Text()}
	if p.IsRole() {
		c.SessionToken = rand.Text()
	}
	return c
}

// Verify returns the session that signed a request.
func (s *Service) Verify(r *http.Request, body []byte, signature sigv4.Signature) (*Session, error) {
	s.mu.Lock()
	session := s.sessions[signature.AccessKeyID]
	s.mu.Unlock()

	codes := refusalCodes[wire.ProtocolOf(signature.Service)]
	switch {
	case session == nil || session.Credentials.SessionToken != signature.SessionToken:
		return nil, wire.Errorf(http.StatusForbidden, codes.unknown,
			"The security token included in the request is invalid. The sandbox takes only credentials that it has issued since it started: see `keelson sandbox env`.")
	case !signature.Matches(r, body, session.Credentials.SecretAccessKey):
		return nil, wire.Errorf(http.StatusForbidden, codes.mismatch, "The request's signature does not match the secret access key.")
	case !session.isLogin() && !s.now().Before(session.Expires):
		return nil, wire.Errorf(http.StatusForbidden, codes.expired, "The security token included in the request is expired.")
	}
	return session, nil
}

var refusalCodes = map[wire.Protocol]struct{ unknown, mismatch, expired string }{
	wire.Query: {"InvalidClientTokenId", "SignatureDoesNotMatch", "ExpiredToken"},
	wire.JSON:  {"UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException"},
	wire.EC2:   {"AuthFailure", "AuthFailure", "RequestExpired"},
	wire.S3:    {"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken"},
}

// role returns the role with exactly that ARN, or nil.
func (s *Service) role(ctx context.Context, p wire.Principal) (*moto.Role, error) {
	role, err := s.iam.Role(ctx, p)
	if err != nil || role == nil || role.ARN != p.ARN() {
		return nil, err
	}
	return role, nil
}
