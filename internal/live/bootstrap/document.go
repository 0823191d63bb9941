package bootstrap

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/components/awspolicy"
)

// samePolicy reports whether two policies say the same. AWS does not return a policy as it was written: it reorders
// lists and unwraps those of one element.
func samePolicy(a, b string) bool {
	canonicalA, errA := canonical([]byte(a))
	canonicalB, errB := canonical([]byte(b))
	return errA == nil && errB == nil && canonicalA == canonicalB
}

func canonical(value json.RawMessage) (string, error) {
	var (
		text   string
		list   []json.RawMessage
		object map[string]json.RawMessage
		parts  []string
	)
	switch {
	case json.Unmarshal(value, &text) == nil:
		return strconv.Quote(text), nil
	case json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			part, err := canonical(item)
			if err != nil || len(list) == 1 {
				return part, err
			}
			parts = append(parts, part)
		}
	case json.Unmarshal(value, &object) == nil:
		for key, item := range object {
			part, err := canonical(item)
			if err != nil {
				return "", err
			}
			parts = append(parts, strconv.Quote(key)+":"+part)
		}
	case json.Valid(value): // policies mean the same by false and "false"
		return strconv.Quote(string(value)), nil
	default:
		return "", fmt.Errorf("not JSON: %q", value)
	}
	slices.Sort(parts)
	return "(" + strings.Join(parts, ",") + ")", nil
}

// withStatement returns the policy with the statement in place of any of the same Sid. All else in it stays.
func withStatement(policy string, statement awspolicy.Statement) (string, error) {
	alone := awspolicy.Document{statement}.String()
	if policy == "" {
		return alone, nil
	}
	document, statements, err := splitPolicy(policy)
	if err != nil {
		return "", fmt.Errorf("cannot read the existing policy: %w", err)
	}
	_, ours, err := splitPolicy(alone)
	if err != nil {
		return "", err
	}
	statements = slices.DeleteFunc(statements, func(raw json.RawMessage) bool {
		var existing struct{ Sid string }
		return json.Unmarshal(raw, &existing) == nil && existing.Sid == statement.Sid
	})
	if document["Statement"], err = json.Marshal(append(statements, ours...)); err != nil {
		return "", err
	}
	merged, err := json.Marshal(document)
	return string(merged), err
}

func splitPolicy(policy string) (document map[string]json.RawMessage, statements []json.RawMessage, err error) {
	if err := json.Unmarshal([]byte(policy), &document); err != nil {
		return nil, nil, err
	}
	raw, found := document["Statement"]
	if !found {
		return nil, nil, fmt.Errorf("no Statement in %s", policy)
	}
	if json.Unmarshal(raw, &statements) != nil {
		statements = []json.RawMessage{raw} // a lone statement needs no list
	}
	return document, statements, nil
}
