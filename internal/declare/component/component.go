// Package component holds what Keelson's components do alike.
package component

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

// Finish registers a component's outputs once Pulumi has the component. The SDK's own function blocks until then, which
// would stop the whole program at a component that waits for a later ring of a rollout.
func Finish(ctx *pulumi.Context, c pulumi.Resource, outputs pulumi.Map) {
	// The call fails only if the component has failed or the program has ended, and Pulumi reports both itself.
	c.URN().ApplyT(func(urn pulumi.URN) (pulumi.URN, error) { return urn, ctx.RegisterResourceOutputs(c, outputs) })
}
