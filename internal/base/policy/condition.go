package policy

import (
	"regexp"
	"slices"
	"strings"
)

// truth is an answer that may be open. The least of several is their "and", and the greatest their "or".
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth { return yes - t }

type comparison func(pattern, value string) bool

var operators = map[string]struct {
	compare comparison
	negated bool
}{
	"StringEquals":    {equal, false},
	"StringNotEquals": {equal, true},
	"StringLike":      {like, false},
	"StringNotLike":   {like, true},
	"ArnEquals":       {arnLike, false}, // IAM makes no difference between ArnEquals and ArnLike
	"ArnLike":         {arnLike, false},
	"ArnNotEquals":    {arnLike, true},
	"ArnNotLike":      {arnLike, true},
	"Bool":            {strings.EqualFold, false},
}

func (s statement) conditionsHold(r Request) truth {
	holds := yes
	for name, keys := range s.Condition {
		for key, patterns := range keys {
			holds = min(holds, r.meets(name, key, patterns))
		}
	}
	return holds
}

// meets judges one key of a condition. The name is the operator's, with any prefix and suffix.
func (r Request) meets(name, key string, patterns values) truth {
	given, known := r.lookup(key)
	if _, plain := operators[name]; !known && (r.Partial || !plain) {
		return maybe
	}
	if name == "Null" {
		return truthOf(slices.Contains(patterns, "true") == (len(given) == 0))
	}
	name, forAll := strings.CutPrefix(name, "ForAllValues:")
	name, forAny := strings.CutPrefix(name, "ForAnyValue:")
	name, ifExists := strings.CutSuffix(name, "IfExists")
	operator, understood := operators[name]
	if !understood || len(given) > 1 && !forAll && !forAny {
		return maybe
	}
	if len(given) == 0 {
		return truthOf(forAll || ifExists || operator.negated && !forAny)
	}
	all, some := yes, no
	for _, value := range given {
		matched := patterns.match(operator.compare, value, r)
		if operator.negated {
			matched = matched.not()
		}
		all, some = min(all, matched), max(some, matched)
	}
	if forAll {
		return all
	}
	return some
}

// Decides reports whether Evaluate is sure to answer as AWS would: no statement about the request's action has a
// condition with an unknown operator, or with a key that the request does not give.
func (d Document) Decides(r Request) bool {
	for _, s := range d {
		if s.coversAction(r.Action) == no {
			continue
		}
		if s.NotPrincipal != nil {
			return false
		}
		for name, keys := range s.Condition {
			_, understood := operators[name]
			for key := range keys {
				if _, known := r.lookup(key); !understood || !known {
					return false
				}
			}
		}
	}
	return true
}

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

// match says whether any pattern matches, once its policy variables are filled in.
func (v values) match(compare comparison, value string, r Request) truth {
	matched := no
	for _, pattern := range v {
		filled := yes
		pattern = variable.ReplaceAllStringFunc(pattern, func(reference string) string {
			key := reference[2 : len(reference)-1]
			filling, known := r.lookup(key)
			switch hasDefault := strings.Contains(key, ","); {
			case len(filling) == 1:
				return filling[0]
			case r.Partial && (!known || hasDefault):
				filled = min(filled, maybe)
			default:
				filled = no
			}
			return ""
		})
		if filled == yes {
			filled = truthOf(compare(pattern, value))
		}
		matched = max(matched, filled)
	}
	return matched
}

// lookup returns a condition key's values, and whether the request is sure of them or of their absence.
func (r Request) lookup(key string) (given []string, known bool) {
	for name, value := range r.Context {
		if strings.EqualFold(name, key) {
			return []string{value}, true
		}
	}
	for name, list := range r.Lists {
		if strings.EqualFold(name, key) {
			return list, true
		}
	}
	return nil, slices.ContainsFunc(r.Complete, func(pattern string) bool { return likeAnyCase(pattern, key) })
}

func equal(pattern, value string) bool { return pattern == value }

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func like(pattern, value string) bool {
	first := strings.IndexAny(pattern, "*?")
	if first < 0 || !strings.HasPrefix(value, pattern[:first]) {
		return pattern == value
	}
	matched, err := regexp.MatchString("(?s)^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", value)
	return err == nil && matched
}

func likeAnyCase(pattern, value string) bool {
	return like(strings.ToLower(pattern), strings.ToLower(value))
}

// arnLike compares an ARN's six fields one by one, so that no wildcard spans two.
func arnLike(pattern, value string) bool {
	return pattern == "*" || slices.EqualFunc(strings.SplitN(pattern, ":", 6), strings.SplitN(value, ":", 6), like)
}
