package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/client/roles"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

const (
	accessEntryType  = "aws:eks/accessEntry:AccessEntry"
	accessPolicyType = "aws:eks/accessPolicyAssociation:AccessPolicyAssociation"
)

// entryKey is what EKS knows an access entry by.
type entryKey struct{ cluster, principal string }

func entryOf(r engine.Resource) entryKey {
	return entryKey{tree.Get[string](r.Outputs, "clusterName"), tree.Get[string](r.Outputs, "principalArn")}
}

func (k entryKey) input() awscli.Input {
	return awscli.Input{"clusterName": k.cluster, "principalArn": k.principal}
}

// accountOf returns the account in an ARN.
func accountOf(arn string) string {
	if parts := strings.Split(arn, ":"); len(parts) > 4 {
		return parts[4]
	}
	return ""
}

// checkEntries finds the access entries that admit nobody. EKS binds an entry to the id of its role or user, and does
// not show that id. So the sign is a principal that is younger than its entry. IAM shows only those of its own account.
func (s Stack) checkEntries(ctx context.Context) Report {
	byPrincipal := map[string][]engine.Resource{}
	for _, r := range s.Resources {
		if !s.Limit.Covers(r.URN) {
			continue
		}
		if principal := entryOf(r).principal; r.Type == accessEntryType && accountOf(principal) == accountOf(tree.Get[string](r.Outputs, "accessEntryArn")) {
			byPrincipal[principal] = append(byPrincipal[principal], r)
		}
	}
	var checks []func(*Report)
	for principal, entries := range byPrincipal {
		checks = append(checks, func(r *Report) {
			created, err := roles.Created(ctx, s.Region, principal)
			for _, entry := range entries {
				switch {
				case errors.Is(err, roles.ErrDenied):
					r.skip(awsSubject(entry), err)
				case err != nil:
					r.cannotTell(awsSubject(entry), err)
				default:
					s.checkEntry(ctx, r, entry, created)
				}
			}
		})
	}
	return inParallel(checks)
}

// checkEntry takes the time at which the entry's principal was created, which is zero if that is gone.
func (s Stack) checkEntry(ctx context.Context, r *Report, entry engine.Resource, created time.Time) {
	key := entryOf(entry)
	outlived := func(made time.Time) bool { return created.Truncate(time.Second).After(made) }
	note := fmt.Sprintf("%s was deleted and made again at %s, and the entry admits only the old one", key.principal, created.UTC().Format(time.RFC3339))
	if created.IsZero() && s.managesRole(key.principal) { // the update will make it again
		outlived, note = func(time.Time) bool { return true }, key.principal+" was deleted, and the entry will not admit a new one"
	}
	if made, _ := time.Parse(time.RFC3339, tree.Get[string](entry.Outputs, "createdAt")); !outlived(made) {
		return
	}
	// The entry may have been made again too, without the state's knowledge.
	var live struct {
		AccessEntry struct{ CreatedAt awscli.Time }
	}
	switch err := awscli.Call(ctx, s.Region, "eks describe-access-entry", key.input(), &live); {
	case awscli.Code(err) == "ResourceNotFoundException": // a refresh reports that
	case err != nil:
		r.cannotTell(awsSubject(entry), err)
	case outlived(live.AccessEntry.CreatedAt.Time):
		r.found(Finding{
			Subject: awsSubject(entry), Change: edited, Note: note, Repair: "delete it, and create it again with its policies", Remakes: s.goingWith(key),
			Fix: func(ctx context.Context) error {
				return awscli.Call(ctx, s.Region, "eks delete-access-entry", key.input(), nil)
			},
		})
	}
}

func (s Stack) managesRole(arn string) bool {
	return slices.ContainsFunc(s.Resources, func(r engine.Resource) bool { return r.Type == urns.IAMRole && r.Outputs["arn"] == arn })
}

// goingWith returns the URNs of an entry and of its policies, which EKS deletes along with it.
func (s Stack) goingWith(key entryKey) (all []string) {
	for _, r := range s.Resources {
		if (r.Type == accessEntryType || r.Type == accessPolicyType) && entryOf(r) == key {
			all = append(all, string(r.URN))
		}
	}
	return all
}
