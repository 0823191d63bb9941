package cli

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/envvar"
	"github.com/keelson-platform/keelson/internal/live/engine"
	"github.com/keelson-platform/keelson/stacks"
)

var (
	guardedName = regexp.MustCompile(`^(vpc|zone|(cluster|key|vpc|zone)/.+)$`)
	// notInFlag matches what a shell or a list would take apart.
	notInFlag = regexp.MustCompile(`[^\w./-]`)
)

// refusal is why up stops, and the flag with which it goes on.
type refusal struct {
	Reason string `json:"reason"`
	Flag   string `json:"flag"`
}

func (r refusal) String() string { return r.Reason + ": if that is meant, pass " + r.Flag }

func (f updateFlags) checkDeletable() error {
	for _, name := range f.deletable {
		if !guardedName.MatchString(name) {
			return fmt.Errorf("--allow-delete takes names such as cluster/shop, key/shop, vpc and zone, not %q: preview prints those that a change needs", name)
		}
	}
	return nil
}

// refuseUnnamed stops an update that would destroy something that no flag names.
func (f updateFlags) refuseUnnamed(stack *stacks.Stack, changes []engine.Change) error {
	var reasons []string
	for _, r := range f.refusals(stack, changes) {
		reasons = append(reasons, r.String())
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "\n"))
}

func (f updateFlags) refusals(stack *stacks.Stack, changes []engine.Change) []refusal {
	lost := slices.DeleteFunc(slices.Clone(changes), func(c engine.Change) bool { return c.Op != "delete" && c.Op != "replace" })
	found := unnamedDeletions(lost, f.deletable)
	if stack.Profile.Production {
		found = append(found, unnamedReleases(lost)...)
	}
	return found
}

// unnamedDeletions gives the whole flag, with the names that were passed already.
func unnamedDeletions(lost []engine.Change, allowed []string) []refusal {
	var unnamed, needed []string
	for _, change := range lost {
		name, owner := guarded(resource.URN(change.URN))
		switch {
		case name == "":
			continue
		case owner != "" && (slices.Contains(allowed, owner) || slices.ContainsFunc(lost, func(c engine.Change) bool {
			other, _ := guarded(resource.URN(c.URN))
			return other == owner
		})):
			name = owner
		case !slices.Contains(allowed, name):
			unnamed = append(unnamed, change.Op+" "+name)
		}
		needed = append(needed, name)
	}
	if len(unnamed) == 0 {
		return nil
	}
	return []refusal{{"this would " + joinSet(unnamed, ", "), "--allow-delete " + joinSet(needed, ",")}}
}

// guarded returns a resource's name for --allow-delete, if it needs one, and for a cluster's own key also the cluster's.
func guarded(urn resource.URN) (name, owner string) {
	own := notInFlag.ReplaceAllString(urn.Name(), "-")
	under := func(component string) bool { return strings.Contains(string(urn.QualifiedType()), component+"$") }
	switch token := urn.Type(); {
	case token == "aws:eks/cluster:Cluster":
		return "cluster/" + strings.TrimSuffix(own, "-eksCluster"), "" // pulumi-eks adds that
	case token == "aws:kms/key:Key" && under("keelson:cluster:Cluster"):
		return "key/" + own, "cluster/" + own
	case token == "aws:kms/key:Key":
		return "key/" + own, ""
	case token == "aws:ec2/vpc:Vpc" && under("keelson:network:Network"):
		return "vpc", ""
	case token == "aws:ec2/vpc:Vpc":
		return "vpc/" + own, ""
	case token == "aws:route53/zone:Zone" && under("keelson:dns:Zone"):
		return "zone", ""
	case token == "aws:route53/zone:Zone":
		return "zone/" + own, ""
	}
	return "", ""
}

// unnamedReleases catches what the program cannot see: releases that go along with their cluster's entry, and those
// that must be replaced.
func unnamedReleases(lost []engine.Change) []refusal {
	allowed := envvar.List(envvar.RemoveAddons)
	var unnamed []string
	for _, change := range lost {
		urn := resource.URN(change.URN)
		name := path.Base(path.Dir(urn.Name())) // CLUSTER/ADDON/release
		if urn.Type() == "kubernetes:helm.sh/v3:Release" && !slices.Contains(allowed, name) {
			unnamed = append(unnamed, name)
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	return []refusal{{"this would uninstall " + joinSet(unnamed, ",") + " in production", "--remove-addon " + joinSet(slices.Concat(allowed, unnamed), ",")}}
}

func joinSet(items []string, separator string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), separator)
}
