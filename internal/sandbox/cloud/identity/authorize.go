package identity

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/moto"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// Denial is an action that a role was refused, with the message of the first refusal.
type Denial struct {
	Role    string `json:"role"`
	Action  string `json:"action"`
	Message string `json:"message"`
}

// rights are what a session's role says about it at this moment. An administrator has no role.
type rights struct {
	session *Session
	moto.Rights
}

// IsAdministrator reports whether the caller is a login that IAM has no role for.
func (s *Service) IsAdministrator(ctx context.Context, caller *Session) (bool, error) {
	if !caller.isLogin() {
		return false, nil
	}
	own, err := s.rightsOf(ctx, caller)
	return own.Role == nil, err
}

// Authorize checks a request against the policies and the boundary of the caller's role. If those neither allow nor
// deny it, granted says whether the resource does.
func (s *Service) Authorize(ctx context.Context, caller *Session, request policy.Request, granted func(policy.Request) (bool, error)) error {
	own, err := s.rightsOf(ctx, caller)
	if err != nil {
		return err
	}
	request = own.complete(request)
	decision, reason := own.decide(request)
	if decision == policy.Allowed {
		return nil
	}
	if decision == policy.Silent {
		request.Partial, request.ARNs = true, []string{caller.Principal.ARN(), caller.ARN()}
		if ok, err := granted(request); ok || err != nil {
			return err
		}
	}
	return s.deny(caller, request.Action, request.Resource, reason)
}

// Denials lists what has been refused, in order, once for each role and action.
func (s *Service) Denials() []Denial {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.denials)
}

func (s *Service) rightsOf(ctx context.Context, session *Session) (rights, error) {
	found, err := s.iam.Rights(ctx, session.Principal)
	switch {
	case err != nil:
		return rights{}, err
	case session.isLogin() && (found.Role == nil || found.Role.ARN != session.Principal.ARN()):
		return rights{session: session}, nil
	case !session.isLogin() && (found.Role == nil || found.Role.ID != session.RoleID):
		return rights{}, wire.Errorf(http.StatusForbidden, wire.Denied, "The role of the session %s has been deleted.", session.ARN())
	}
	return rights{session, found}, nil
}

// decide returns the answer of the role's policies within its boundary, and the reason for any but Allowed.
func (r rights) decide(request policy.Request) (decision policy.Decision, reason string) {
	if r.Role == nil {
		return policy.Allowed, ""
	}
	request.Partial = true
	var names []string
	for _, p := range r.Policies {
		if decision = max(decision, p.Evaluate(request)); decision == policy.Denied {
			return decision, explain(decision, "its policy "+p.Name)
		}
		names = append(names, p.Name)
	}
	if r.Boundary != nil {
		if limit := r.Boundary.Evaluate(request); limit == policy.Denied || limit == policy.Silent && decision == policy.Allowed {
			return limit, explain(limit, "its permissions boundary "+r.Boundary.Name)
		}
	}
	return decision, explain(decision, "its identity policies ("+cmp.Or(strings.Join(names, ", "), "it has none")+")")
}

// complete adds the condition keys that describe the caller.
func (r rights) complete(request policy.Request) policy.Request {
	p := r.session.Principal
	keys := map[string]string{"aws:PrincipalArn": p.ARN(), "aws:PrincipalAccount": p.Account}
	if r.Role != nil {
		addTags(keys, "aws:PrincipalTag/", r.Role.Tags)
	}
	addTags(keys, "aws:PrincipalTag/", r.session.tags)
	maps.Copy(keys, request.Context)
	request.Context, request.Account = keys, p.Account
	request.Complete = append([]string{"aws:PrincipalTag/*"}, request.Complete...)
	return request
}

func addTags(keys map[string]string, prefix string, tags map[string]string) {
	for key, value := range tags {
		keys[prefix+key] = value
	}
}

func explain(decision policy.Decision, where string) string {
	if decision == policy.Denied {
		return "a statement in " + where + " denies it"
	}
	return "nothing in " + where + " allows it"
}

func (s *Service) deny(caller *Session, action, resource, reason string) error {
	return s.record(caller.Principal, caller.ARN(), action, resource, reason)
}

// record keeps a denial under its role, and returns it as an error.
func (s *Service) record(role wire.Principal, who, action, resource, reason string) error {
	if strings.HasSuffix(action, ":") {
		action += "*"
	}
	if resource != "" {
		resource = " on resource: " + resource
	}
	denial := Denial{role.ARN(), action, fmt.Sprintf("User: %s is not authorized to perform: %s%s because %s", who, action, resource, reason)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.denials, func(d Denial) bool { return d.Role == denial.Role && d.Action == action }) {
		s.denials = append(s.denials, denial)
	}
	return wire.Errorf(http.StatusForbidden, wire.Denied, "%s", denial.Message)
}
