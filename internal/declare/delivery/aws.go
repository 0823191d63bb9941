// Package delivery declares what a cluster's add-ons need in AWS, and installs them as Helm releases.
package delivery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/components/podidentity"
	"github.com/keelson-platform/keelson/internal/base/chartrepo"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/declare/rings"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
)

// Target is a cluster that add-ons are delivered to.
type Target struct {
	// Name is the cluster's key in the stack file, and starts the Pulumi names of what is declared for it.
	Name    string
	Cluster *cluster.Cluster
	// Late fills the marks in values, objects and policies.
	Late pending.Values
	// Logins open the private chart repositories.
	Logins chartrepo.Logins
	// AWS is the option that selects the AWS provider.
	AWS pulumi.ResourceOption
	// Account tells under which names the cluster's objects are deployed.
	Account *ledger.Account
	// Roles collects the roles that Prepare declares, by ADDON/ROLE.
	Roles map[string]*podidentity.Identity
	// TurnOf returns the place of a step in the stack's rollout.
	TurnOf func(*addon.Step) rings.Turn

	// turn is that of what is being declared.
	turn rings.Turn
}

// In returns the target for what takes a turn in a rollout.
func (t Target) In(turn rings.Turn) Target {
	t.turn = turn
	return t
}

// provisioner is stacks.Provisioner, which this layer cannot import.
type provisioner interface {
	Provision(ctx *pulumi.Context, name string, c addon.Cluster, opts ...pulumi.ResourceOption) ([]pulumi.Resource, error)
}

// Prepare declares an add-on's roles and other AWS resources, and returns what its release must wait for. They are the
// same whichever way the add-on is delivered.
func (t Target) Prepare(ctx *pulumi.Context, facts addon.Cluster, r *addon.Resolved) ([]pulumi.Resource, error) {
	owner, installed := t.roleOwner(facts, r)
	prefix := t.Name + "/" + installed
	var ready []pulumi.Resource
	for _, role := range r.Roles {
		policy, err := t.Policy(role.Statements)
		if err != nil {
			return nil, err
		}
		roleName := cmp.Or(role.Name, role.ServiceAccounts[0])
		identity, err := podidentity.New(ctx, prefix+"/"+roleName, podidentity.Args{
			RoleName:          names.Role(owner, installed, roleName),
			ClusterARN:        t.Cluster.ARN,
			ClusterName:       t.Cluster.Name,
			Namespace:         r.Addon.Namespace,
			ServiceAccounts:   role.ServiceAccounts,
			Policy:            policy,
			ManagedPolicyARNs: role.ManagedPolicies,
		}, t.AWS, t.turn.Hold())
		if err != nil {
			return nil, err
		}
		t.Roles[r.Addon.Name+"/"+roleName] = identity
		assumed, err := t.declareAssumed(ctx, prefix, facts, names.Role(owner, installed, roleName), role.Assumes)
		if err != nil {
			return nil, err
		}
		ready = slices.Concat(ready, identity.Ready, assumed)
	}
	provisioned, err := t.provision(ctx, prefix, facts, r)
	return append(ready, provisioned...), err
}

// roleOwner returns the cluster and the add-on that start the names of an add-on's roles.
func (t Target) roleOwner(facts addon.Cluster, r *addon.Resolved) (owner, installed string) {
	if r.Addon.Name == catalog.ArgoCD.Name { // Members trust its role, and know the hub only by its name in EKS.
		return facts.Name, catalog.ArgoCD.Name
	}
	return names.Cluster(facts.Stack, t.Name), r.Addon.InstalledName()
}

// provision turns a panic into an error. In the keelson command it would end the process in the middle of an update.
func (t Target) provision(ctx *pulumi.Context, name string, facts addon.Cluster, r *addon.Resolved) (_ []pulumi.Resource, err error) {
	p, provisions := r.Settings.(provisioner)
	if !provisions {
		return nil, nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("add-on %s: panic: %v\n%s", r.Addon.Name, cause, debug.Stack())
		}
	}()
	created := pulumi.DependsOn(t.Cluster.Created)
	if t.turn.Waits() { // A team's component that waited for its ring would block the program, so only its resources do.
		waits := pending.ForCustom{ResourceOption: pulumi.Composite(created, t.turn.Hold())}
		return p.Provision(ctx, name, facts, t.AWS, waits, t.Late.FillInputs(waits))
	}
	return p.Provision(ctx, name, facts, t.AWS, created, t.Late.FillInputs())
}

func compactJSON(node any) (string, error) {
	encoded, err := json.Marshal(node)
	return string(encoded), err
}
