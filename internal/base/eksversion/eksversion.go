// Package eksversion knows the Kubernetes versions of EKS: how long each is supported, and which changes EKS allows.
package eksversion

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Version is the minor part of a Kubernetes version: 35 for 1.35.
type Version int

var format = regexp.MustCompile(`^1\.([1-9][0-9]{0,2})$`)

// Parse reads a version such as "1.35".
func Parse(text string) (Version, bool) {
	match := format.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	minor, err := strconv.Atoi(match[1])
	return Version(minor), err == nil
}

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// OfRelease returns the minor version of a release of kube-proxy, such as "v1.35.0-eksbuild.2".
func OfRelease(release string) (Version, bool) {
	major, rest, _ := strings.Cut(strings.TrimPrefix(release, "v"), ".")
	minor, _, _ := strings.Cut(rest, ".")
	return Parse(major + "." + minor)
}

// MaxNodeLag is how many minor versions a kubelet or kube-proxy may be behind the API server.
const MaxNodeLag = 3

// Serves reports whether Kubernetes' version skew policy allows a kubelet or kube-proxy with an API server of this version.
func (v Version) Serves(node Version) bool { return node <= v && node >= v-MaxNodeLag }

// LastAL2 is the last version for which EKS has images of Amazon Linux 2.
const LastAL2 Version = 32

// ExtendedPrice compares what a control plane costs in extended and in standard support.
const ExtendedPrice = "$0.60 instead of $0.10 an hour, about $365 more a month for each cluster"

// standardEnds is from endoflife.date/amazon-eks as of 2026-08-22. Extended support lasts one more year.
var standardEnds = map[Version]string{
	31: "2025-11-26",
	32: "2026-03-23",
	33: "2026-07-29",
	34: "2026-12-02",
	35: "2027-03-27",
	36: "2027-08-02",
}

// The bounds of the table.
const (
	oldest Version = 31
	Newest Version = 36
)

// Support is the state of a version on some day.
type Support int

// A version that is newer than the table is Unknown.
const (
	Standard Support = iota
	Extended
	Ended
	Unknown
)

// SupportOn returns a version's support on a day, and the day on which all support for it ends, if the table has it.
func (v Version) SupportOn(day time.Time) (support Support, ends string) {
	standardEnd, err := time.Parse(time.DateOnly, standardEnds[v])
	if err != nil && v < oldest {
		return Ended, ""
	} else if err != nil {
		return Unknown, ""
	}
	extendedEnd := standardEnd.AddDate(1, 0, 0)
	switch {
	case !day.Before(extendedEnd):
		support = Ended
	case !day.Before(standardEnd):
		support = Extended
	}
	return support, extendedEnd.Format(time.DateOnly)
}

// StandardEnds returns the day on which a version's standard support ends, or "" if the table lacks it.
func (v Version) StandardEnds() string { return standardEnds[v] }

// CheckChange says why a control plane cannot go from one version to another in one step, and what to set instead.
// Whether it can go back one version depends on its history, so that is not refused here.
func CheckChange(from, to Version) (fix string, err error) {
	switch {
	case to < from-1:
		return fmt.Sprintf("set it to %q", from), fmt.Errorf("the cluster runs %s, and going to %s would be a downgrade by more than one minor version", from, to)
	case to > from+1:
		return fmt.Sprintf("set it to %q and run up, then go on one version at a time", from+1),
			fmt.Errorf("the cluster runs %s, and going to %s would skip a minor version", from, to)
	}
	return "", nil
}
