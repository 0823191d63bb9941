package stacks

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

const (
	// maxPublicCIDRs is EKS's quota for a public endpoint.
	maxPublicCIDRs = 40
	// maxPrivateCIDRs keeps below a security group's 60 rules, with room for those that Keelson adds.
	maxPrivateCIDRs = 50
	// widestProductionPrefix refuses 0.0.0.0/0 however it is cut up: 40 ranges of this size are a sixth of it.
	widestProductionPrefix = 8
)

func (l *loader) checkAccess() {
	access, at := l.Spec.Access, l.file.At("access")
	if len(access.Admins) == 0 {
		at.At("admins").Refuse("list the roles that deploy and administer the stack, such as ["+formats.Principal.Example+"]", "the clusters would have no admin")
	}
	eachOnce(at.At("admins"), access.Admins, func(at stackfile.Cursor, arn string) { l.checkPrincipal(at, arn, l.previewers()) })
	eachOnce(at.At("viewers"), access.Viewers, func(at stackfile.Cursor, arn string) {
		l.checkPrincipal(at, arn, slices.Concat(l.admins(), l.previewers()))
	})
	ownAccount := func(arn string) bool { return strings.HasPrefix(arn, l.account().IAM("")) }
	if len(access.Admins) > 0 && formats.Account.Matches(l.Spec.Account) && !slices.ContainsFunc(l.admins(), ownAccount) &&
		!slices.ContainsFunc(access.Admins, func(arn string) bool { return !formats.Principal.Matches(arn) }) {
		at.At("admins").Refuse("add a role of that account", "nobody could deploy the stack, since no admin is in account %s", l.Spec.Account)
	}

	creates := false
	for _, c := range l.Spec.Clusters {
		creates = creates || c.Existing == ""
	}
	if creates && len(access.PublicCIDRs)+len(access.PrivateFrom) == 0 && !at.At("publicCidrs").Rejected() && !at.At("privateFrom").Rejected() {
		at.Refuse("list the addresses of laptops and CI runners in publicCidrs, or the ranges of a VPN or of runners in the VPC in privateFrom",
			"nobody could reach the clusters")
	}
	eachOnce(at.At("publicCidrs"), access.PublicCIDRs, l.checkPublicCIDR)
	eachOnce(at.At("privateFrom"), access.PrivateFrom, l.checkPrivateCIDR)
	warnOfOverlap(at.At("publicCidrs"), access.PublicCIDRs)
	warnOfOverlap(at.At("privateFrom"), access.PrivateFrom)
	if creates {
		l.countRanges(l.Spec.Hub.From)
	}
	l.checkCI()
}

// ranges returns what may reach the public endpoints and the private ones. Each of a hub's ranges goes where it belongs.
func (s *Stack) ranges(ofHub []string) (public, private []string) {
	public, private = slices.Clone(s.Spec.Access.PublicCIDRs), slices.Clone(s.Spec.Access.PrivateFrom)
	for _, text := range ofHub {
		if from, err := netip.ParsePrefix(text); err == nil && isPrivate(from) {
			private = append(private, text)
		} else {
			public = append(public, text)
		}
	}
	return sortedSet(public), sortedSet(private)
}

// countRanges refuses more ranges than an endpoint takes. A hub's NAT addresses are known only once it is joined.
func (s *Stack) countRanges(ofHub []string) {
	public, private := s.ranges(ofHub)
	count := func(key string, all, own []string, limit int) {
		switch at := s.file.At("access", key); {
		case len(all) <= limit:
		case len(all) > len(own):
			at.Refuse("merge or remove some, here or in keelson:hub.from", "with the hub's there are %d ranges, and the limit is %d", len(all), limit)
		default:
			at.Refuse("merge or remove some", "there are %d ranges, and the limit is %d", len(all), limit)
		}
	}
	count("privateFrom", private, s.Spec.Access.PrivateFrom, maxPrivateCIDRs)
	count("publicCidrs", public, s.Spec.Access.PublicCIDRs, maxPublicCIDRs)
}

func (l *loader) checkPrincipal(at stackfile.Cursor, arn string, taken []string) {
	partition := l.account().Partition()
	switch {
	case strings.Contains(arn, ":assumed-role/"):
		at.Reject("name the role itself, with its path: `aws iam get-role --role-name NAME` prints it", "this is the ARN of a session")
	case !checkFormat(at, arn, formats.Principal):
	case !strings.HasPrefix(arn, "arn:"+partition+":"):
		at.Refuse("start it with arn:"+partition+":", "%s is in the partition %s", l.Spec.Region, partition)
	case strings.Contains(arn, "/aws-service-role/"):
		at.Refuse("remove it", "EKS gives no access entry to a service-linked role")
	case strings.Contains(arn, ":role/AWSReservedSSO_"):
		at.Refuse("write it with its path, role/aws-reserved/sso.amazonaws.com/...: `aws iam get-role --role-name NAME` prints it", "EKS does not find an SSO role without its path")
	case slices.Contains(taken, arn):
		at.Refuse("remove it here", "%s has other rights already, and EKS allows one access entry for each principal", arn)
	}
}

func (l *loader) checkPublicCIDR(at stackfile.Cursor, text string) {
	switch prefix, ok := parseCIDR(at, text); {
	case !ok:
	case prefix.Bits() < widestProductionPrefix && l.Profile.Production:
		at.Refuse("list the addresses of your offices, VPN and runners, or use privateFrom", "%s opens the API servers to the world, which %s refuses", text, l.Spec.Environment)
	case prefix.Bits() < widestProductionPrefix:
		at.Warn("list the addresses of your offices, VPN and runners", "%s opens the API servers to the world", text)
	case isPrivate(prefix) || prefix.Addr().IsLoopback():
		at.Refuse("move it to privateFrom", "%s is a private range, so nothing reaches a public endpoint from it", text)
	}
}

func (l *loader) checkPrivateCIDR(at stackfile.Cursor, text string) {
	if prefix, ok := parseCIDR(at, text); ok && prefix.Bits() < widestProductionPrefix && l.Profile.Production {
		at.Refuse("list the ranges of your VPN and runners", "%s admits every connected network, which %s refuses", text, l.Spec.Environment)
	}
}

var (
	gitHubFormat = formats.New(`[\w.-]+(@[0-9]+)?/[\w.-]+(@[0-9]+)?`, "a GitHub repository", "example/platform")
)

func (l *loader) checkCI() {
	ci, at := l.Spec.CI, l.file.At("ci")
	if ci == nil {
		return
	}
	if (ci.GitHub == "") == (ci.GitLab == "") {
		at.Refuse("set one of github and gitlab", "must name exactly one repository")
	}
	checkOptional(at.At("github"), ci.GitHub, gitHubFormat)
	checkOptional(at.At("gitlab"), ci.GitLab, formats.GitLabProject)
	checkOptional(at.At("host"), ci.Host, formats.Domain)
	checkUnreadRef(at.At("branch"), ci.Branch, formats.Branch)
	checkOptional(at.At("environment"), ci.Environment, formats.LabelValue)
}
