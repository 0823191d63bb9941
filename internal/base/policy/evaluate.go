package policy

import (
	"slices"
	"strings"
)

// Request is one action to decide on.
type Request struct {
	Action   string
	Resource string
	Context  map[string]string   // condition keys, in any case
	Lists    map[string][]string // the condition keys that take several values

	// Partial says that AWS would know more of the request than it gives, and decides every doubt in the caller's
	// favour. Resource may then be empty, and Action may be a service's prefix and its colon alone.
	Partial bool
	// Complete has patterns of the condition keys that are certainly absent unless they are given.
	Complete []string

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
		applies := s.coversAction(r.Action)
		if applies == no {
			continue
		}
		applies = min(applies, s.coversResource(r), s.conditionsHold(r))
		reach := s.reach(r)
		if s.NotPrincipal != nil {
			reach, applies = Allowed, min(applies, maybe)
		}
		denies := s.Effect != "Allow"
		switch {
		case reach == Silent || applies == no:
		case applies == maybe && denies == r.Partial:
		case denies:
			return Denied
		default:
			decision = max(decision, reach)
		}
	}
	return decision
}

// TrustsService reports whether a trust policy lets a service take an action under any conditions at all, which is
// all that can be known before the service tries.
func (d Document) TrustsService(service, action string) bool {
	return slices.ContainsFunc(d, func(s statement) bool {
		return s.Effect == "Allow" && s.coversAction(action) == yes && slices.Contains(s.Principal["Service"], service)
	})
}

func (s statement) coversAction(action string) truth {
	covers := no
	for _, pattern := range slices.Concat(s.Action, s.NotAction) {
		service, _, _ := strings.Cut(pattern, ":")
		if likeAnyCase(pattern, action) {
			covers = yes
		} else if strings.EqualFold(service+":", action) {
			covers = max(covers, maybe)
		}
	}
	if s.NotAction != nil {
		return covers.not()
	}
	return covers
}

func (s statement) coversResource(r Request) truth {
	patterns := slices.Concat(s.Resource, s.NotResource)
	if patterns == nil {
		return truthOf(s.Principal != nil || s.NotPrincipal != nil) // a trust policy is about its own role
	}
	covers := patterns.match(like, r.Resource, r)
	if r.Partial && r.Resource == "" {
		covers = max(covers, maybe)
	}
	if s.NotResource != nil {
		return covers.not()
	}
	return covers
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
