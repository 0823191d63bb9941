package workflow

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/live/engine"
)

var (
	guardedName = regexp.MustCompile(`^(vpc|zone|(cluster|key|vpc|zone)/.+)$`)
	// notInFlag matches what a shell or a list would take apart.
	notInFlag = regexp.MustCompile(`[^\w./-]`)
)

// Allowed names what an update may destroy.
type Allowed struct {
	// Deletions are names from Guarded, and Addons the add-ons that may be uninstalled in production.
	Deletions, Addons []string
}

// Refusal is why up stops, and the flag with which it goes on.
type Refusal struct {
	Reason string `json:"reason"`
	Flag   string `json:"flag"`
}

func (r Refusal) String() string { return r.Reason + ": if that is meant, pass " + r.Flag }

// Check refuses a name that nothing could have.
func (a Allowed) Check() error {
	for _, name := range a.Deletions {
		if !guardedName.MatchString(name) {
			return fmt.Errorf("--allow-delete takes names such as cluster/shop, key/shop, vpc and zone, not %q: preview prints those that a change needs", name)
		}
	}
	return nil
}

func (a Allowed) refusals(changes []engine.Change, production bool) []Refusal {
	lost := slices.DeleteFunc(slices.Clone(changes), func(c engine.Change) bool { return !c.Loses() })
	found := unnamedDeletions(lost, a.Deletions)
	if production {
		found = append(found, unnamedReleases(lost, a.Addons)...)
	}
	return found
}

// refuse returns the refusals as one error, or nil.
func refuse(refusals []Refusal) error {
	var errs []error
	for _, r := range refusals {
		errs = append(errs, errors.New(r.String()))
	}
	return errors.Join(errs...)
}

// unnamedDeletions gives the whole flag, with the names that were passed already.
func unnamedDeletions(lost []engine.Change, allowed []string) []Refusal {
	var unnamed, needed []string
	for _, change := range lost {
		name, owner := Guarded(resource.URN(change.URN))
		switch {
		case name == "":
			continue
		case owner != "" && (slices.Contains(allowed, owner) || slices.ContainsFunc(lost, func(c engine.Change) bool {
			other, _ := Guarded(resource.URN(c.URN))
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
	return []Refusal{{"this would " + joinSet(unnamed, ", "), "--allow-delete " + joinSet(needed, ",")}}
}

// Guarded returns a resource's name for --allow-delete, if it needs one, and for a cluster's own key also the cluster's.
func Guarded(urn resource.URN) (name, owner string) {
	own := notInFlag.ReplaceAllString(urn.Name(), "-")
	under := func(component string) bool { return strings.Contains(string(urn.QualifiedType()), component+"$") }
	switch token := urn.Type(); {
	case token == urns.EKSCluster:
		return "cluster/" + urns.KeyOfControlPlane(own), ""
	case token == urns.KMSKey && under(urns.Cluster):
		return "key/" + own, "cluster/" + own
	case token == urns.KMSKey:
		return "key/" + own, ""
	case token == urns.VPC && under(urns.Network):
		return "vpc", ""
	case token == urns.VPC:
		return "vpc/" + own, ""
	case token == urns.HostedZone && under(urns.Zone):
		return "zone", ""
	case token == urns.HostedZone:
		return "zone/" + own, ""
	}
	return "", ""
}

// unnamedReleases catches what the program cannot see: releases that go along with their cluster's entry, and those
// that must be replaced.
func unnamedReleases(lost []engine.Change, allowed []string) []Refusal {
	var unnamed []string
	for _, change := range lost {
		urn := resource.URN(change.URN)
		name := urns.AddonOfRelease(urn.Name())
		if urn.Type() == urns.HelmRelease && !slices.Contains(allowed, name) {
			unnamed = append(unnamed, name)
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	return []Refusal{{"this would uninstall " + joinSet(unnamed, ",") + " in production", "--remove-addon " + joinSet(slices.Concat(allowed, unnamed), ",")}}
}

func joinSet(items []string, separator string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), separator)
}
