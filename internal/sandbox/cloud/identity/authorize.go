package identity

import (
	"context"
	"maps"
	"net/http"

	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/moto"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// rights are what a session's role says about it at this moment. A login has no role.
type rights struct {
	session  *Session
	role     *moto.Role
	policies policy.Document
}

// Authorize checks an action against the identity policies of the caller's role.
func (s *Service) Authorize(ctx context.Context, caller *Session, action, resource string) error {
	const code = "AccessDeniedException"
	own, err := s.rightsOf(ctx, caller, code)
	if err != nil {
		return err
	}
	if decision := own.decide(own.request(action, resource, nil)); decision != policy.Allowed {
		return denied(code, caller.ARN(), action, resource, explain(decision, "its identity policies"))
	}
	return nil
}

func (s *Service) rightsOf(ctx context.Context, session *Session, code string) (rights, error) {
	own := rights{session: session}
	if session.isLogin() {
		return own, nil
	}
	var err error
	if own.role, err = s.role(ctx, session.Principal); err != nil {
		return own, err
	}
	if own.role == nil || own.role.ID != session.RoleID {
		return own, wire.Errorf(http.StatusForbidden, code, "The role of the session %s has been deleted.", session.ARN())
	}
	own.policies, err = s.iam.RolePolicies(ctx, session.Principal)
	return own, err
}

func (r rights) decide(request policy.Request) policy.Decision {
	if r.session.isLogin() {
		return policy.Allowed
	}
	return r.policies.Evaluate(request)
}

func (r rights) request(action, resource string, extra map[string]string) policy.Request {
	p := r.session.Principal
	keys := map[string]string{"aws:PrincipalArn": p.ARN(), "aws:PrincipalAccount": p.Account}
	if r.role != nil {
		addTags(keys, "aws:PrincipalTag/", r.role.Tags)
	}
	addTags(keys, "aws:PrincipalTag/", r.session.tags)
	maps.Copy(keys, extra)
	return policy.Request{Action: action, Resource: resource, Context: keys, Account: p.Account}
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

func denied(code, who, action, resource, reason string) error {
	return wire.Errorf(http.StatusForbidden, code,
		"User: %s is not authorized to perform: %s on resource: %s because %s", who, action, resource, reason)
}
