package policy

import (
	"regexp"
	"slices"
	"strings"
)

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

// conditionsHold reports whether the conditions with known operators hold, and whether those are all of them.
func (s statement) conditionsHold(context map[string]string) (holds, understood bool) {
	understood = true
	for name, keys := range s.Condition {
		operator, known := operators[name]
		if !known {
			understood = false
			continue
		}
		for key, patterns := range keys {
			value, present := lookup(context, key)
			if matched := present && patterns.match(operator.compare, value, context); matched == operator.negated {
				return false, true
			}
		}
	}
	return true, understood
}

// Decides reports whether Evaluate is sure to answer as AWS would: no statement about the request's action has a
// condition with an unknown operator, or with a key that the request does not give.
func (d Document) Decides(r Request) bool {
	for _, s := range d {
		if !s.coversAction(r.Action) {
			continue
		}
		if s.NotPrincipal != nil {
			return false
		}
		for name, keys := range s.Condition {
			_, known := operators[name]
			for key := range keys {
				if _, given := lookup(r.Context, key); !known || !given {
					return false
				}
			}
		}
	}
	return true
}

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

// match reports whether any pattern matches, once its policy variables are filled in.
func (v values) match(compare comparison, value string, context map[string]string) bool {
	return slices.ContainsFunc(v, func(pattern string) bool {
		complete := true
		pattern = variable.ReplaceAllStringFunc(pattern, func(reference string) string {
			filling, present := lookup(context, reference[2:len(reference)-1])
			complete = complete && present
			return filling
		})
		return complete && compare(pattern, value)
	})
}

func lookup(context map[string]string, key string) (string, bool) {
	for name, value := range context {
		if strings.EqualFold(name, key) {
			return value, true
		}
	}
	return "", false
}

func equal(pattern, value string) bool { return pattern == value }

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func like(pattern, value string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == value
	}
	matched, err := regexp.MatchString("(?s)^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", value)
	return err == nil && matched
}

// arnLike compares an ARN's six fields one by one, so that no wildcard spans two.
func arnLike(pattern, value string) bool {
	return pattern == "*" || slices.EqualFunc(strings.SplitN(pattern, ":", 6), strings.SplitN(value, ":", 6), like)
}
