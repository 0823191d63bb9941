// Package accounted passes the account of an update to one run of a program.
package accounted

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/operate/ledger"
)

type (
	contextKey struct{}
	refreshKey struct{}
	deployKey  struct{}
)

// With returns a context for a program whose caller has made the account, has shown it, and sees to its refusals.
func With(ctx *pulumi.Context, a *ledger.Account) *pulumi.Context {
	return ctx.WithValue(contextKey{}, a)
}

// From returns the account that the program's caller has made, or nil.
func From(ctx *pulumi.Context) *ledger.Account {
	a, _ := ctx.Value(contextKey{}).(*ledger.Account)
	return a
}

// WithRefresh returns a context that says whether Pulumi reads the resources first. The account is of the state before that.
func WithRefresh(ctx *pulumi.Context, refresh bool) *pulumi.Context {
	return ctx.WithValue(refreshKey{}, refresh)
}

// Refreshes reports whether the program's caller has Pulumi read the resources first.
func Refreshes(ctx *pulumi.Context) bool { return ctx.Value(refreshKey{}) == true }

// WithDeploy returns a context that says whether a preview is the first step of an update.
func WithDeploy(ctx *pulumi.Context, deploys bool) *pulumi.Context {
	return ctx.WithValue(deployKey{}, deploys)
}

// Deploys reports whether this run is an update, or the preview that starts one. That preview may be all that runs.
func Deploys(ctx *pulumi.Context) bool { return !ctx.DryRun() || ctx.Value(deployKey{}) == true }

// Import returns the options of a release or an object, by its name in Pulumi. One that is being taken over is imported,
// and is retained until its first update has succeeded. A preview imports nothing, since it would print what it reads.
func Import(ctx *pulumi.Context, name string) pulumi.ResourceOption {
	id := From(ctx).Imports()[name]
	if id == "" || ctx.DryRun() {
		return pulumi.Composite()
	}
	return pulumi.Composite(pulumi.Import(pulumi.ID(id)), pulumi.RetainOnDelete(true))
}
