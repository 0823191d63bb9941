// Package examples puts the examples together, as a team's own project would.
package examples

import (
	"github.com/keelson-platform/keelson/examples/database"
	"github.com/keelson-platform/keelson/examples/operator"
	"github.com/keelson-platform/keelson/stacks"
)

// Program is Keelson with an add-on, an extension, a changed environment and a new one.
func Program() stacks.Program {
	p := stacks.New()
	p.Addons = append(p.Addons, operator.Addon)
	p.Extensions["database"] = database.New

	prod := stacks.Prod()
	prod.LogDays = 731
	p.Profiles["prod"] = prod

	scratch := stacks.Dev()
	scratch.NodeGroup.Spot = true
	p.Profiles["scratch"] = scratch
	return p
}
