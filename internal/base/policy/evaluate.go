package policy

import (
	"slices"
	"strings"
)

// Request is one action to decide on.
type Request struct {
	Action   string
	Resource string
	Context  map[string]string // condition keys, in any case

	// Who asks, for trust policies: a service, or an account and the ARNs that name the caller in it.
	Service string
	Account string
	ARNs    []string
}

// Decision is a policy's answer. A greater one overrides a lesser.
type Decision int

const (
	// Silent means that no statement applies.
	Silent Decision = iota
	// Delegated means that a trust policy allows the caller's account, whose own policies then decide.
	Delegated
	// Allowed means that a statement allows the caller itself.
	Allowed
	// Denied means that a statement denies.
	Denied
)

// Evaluate decides on a request.
func (d Document) Evaluate(r Request) Decision {
	decision := Silent
	for _, s := range d {
		if !s.coversAction(r.Action) || !s.coversResource(r) {
			continue
		}
		reach := s.reach(r)
		holds, understood := s.conditionsHold(r.Context)
		if s.NotPrincipal != nil {
			reach, understood = Allowed, false
		}
		switch {
		case reach == Silent || !holds:
		case s.Effect != "Allow":
			return Denied
		case understood:
			decision = max(decision, reach)
		}
	}
	return decision
}

// TrustsService reports whether a trust policy lets a service take an action under any conditions at all, which is
// all that can be known before the service tries.
func (d Document) TrustsService(service, action string) bool {
	return slices.ContainsFunc(d, func(s statement) bool {
		return s.Effect == "Allow" && s.coversAction(action) && slices.Contains(s.Principal["Service"], service)
	})
}

func (s statement) coversAction(action string) bool {
	matches := func(pattern string) bool { return like(strings.ToLower(pattern), strings.ToLower(action)) }
	if s.NotAction != nil {
		return !slices.ContainsFunc(s.NotAction, matches)
	}
	return slices.ContainsFunc(s.Action, matches)
}

func (s statement) coversResource(r Request) bool {
	switch {
	case s.NotResource != nil:
		return !s.NotResource.match(like, r.Resource, r.Context)
	case s.Resource != nil:
		return s.Resource.match(like, r.Resource, r.Context)
	}
	return s.Principal != nil || s.NotPrincipal != nil // a trust policy is about its own role
}

// reach says how a statement's Principal takes in the caller.
func (s statement) reach(r Request) Decision {
	if s.Principal == nil {
		return Allowed
	}
	if r.Service != "" {
		if slices.Contains(s.Principal["Service"], r.Service) {
			return Allowed
		}
		return Silent
	}
	reach := Silent
	for _, name := range s.Principal["AWS"] {
		switch {
		case name == "*" || slices.Contains(r.ARNs, name):
			return Allowed
		case name == r.Account || strings.HasSuffix(name, ":iam::"+r.Account+":root"):
			reach = Delegated
		}
	}
	return reach
}
