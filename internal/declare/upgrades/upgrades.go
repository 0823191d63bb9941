// Package upgrades tells the Helm releases of one run of a program which of them a repair wants upgraded, even though
// their inputs are the same.
package upgrades

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

// Releases holds the revision that each release has in its cluster, by the release's name in Pulumi.
type Releases map[string]int

type contextKey struct{}

// With returns a context in which these releases are upgraded.
func With(ctx *pulumi.Context, releases Releases) *pulumi.Context {
	return ctx.WithValue(contextKey{}, releases)
}

// Forced reports whether a release must be upgraded, and from which revision.
func Forced(ctx *pulumi.Context, name string) (revision int, forced bool) {
	releases, _ := ctx.Value(contextKey{}).(Releases)
	revision, forced = releases[name]
	return revision, forced
}
