package delivery

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/helm"
	"github.com/keelson-platform/keelson/internal/base/chartrepo"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/declare/component"
	"github.com/keelson-platform/keelson/internal/declare/object"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// Helm installs add-ons as Helm releases, with one Pulumi dependency for each edge between their steps.
// It returns the resources of each step.
func (t Target) Helm(ctx *pulumi.Context, set *addon.Set) (map[*addon.Step][]pulumi.Resource, error) {
	charts := map[*addon.Resolved]*helm.Release{}
	for _, first := range set.Steps {
		r := first.Of
		if !r.HasChart() || charts[r] != nil {
			continue
		}
		username, password := t.httpsLogin(r.Chart.Repo)
		var err error
		charts[r], err = helm.New(ctx, urns.ChartName(t.Name, r.Addon.InstalledName()), helm.Args{
			Name:           r.Addon.InstalledName(),
			Namespace:      r.Addon.Namespace,
			Chart:          r.Chart,
			Folder:         r.Folder,
			Username:       username,
			Password:       password,
			Values:         t.Late.Encode(r.Values, tree.JSON),
			CRDSwitch:      r.Addon.CRDSwitch,
			CRDStep:        len(r.Addon.Provides) > 0,
			DisposableCRDs: r.Addon.DisposableCRDs,
			Timeout:        r.Timeout,
			Provider:       t.Cluster.Provider,
			Kubeconfig:     t.Cluster.Kubeconfig,
		}, t.TurnOf(first).Hold())
		if err != nil {
			return nil, err
		}
	}

	done := map[*addon.Step][]pulumi.Resource{}
	for _, step := range set.Steps {
		t := t.In(t.TurnOf(step))
		after := t.turn.After(t.Cluster.Provider) // On a hub, a chart's steps may be in different rings.
		for _, needed := range step.Needs {
			after = append(after, done[needed]...)
		}
		var err error
		switch r := step.Of; {
		case step.Phase == addon.CRDs:
			done[step] = []pulumi.Resource{charts[r].CRDs}
		case step.Phase == addon.Release:
			done[step] = make([]pulumi.Resource, 1)
			done[step][0], err = t.release(ctx, set.Cluster, r, charts[r], after)
		case r.HasChart():
			done[step], err = t.objects(ctx, r, charts[r], after)
		default:
			done[step], err = t.objectsAlone(ctx, set.Cluster, r, after)
		}
		if err != nil {
			return nil, err
		}
		t.turn.Add(done[step]...)
	}
	return done, nil
}

// objectsAlone declares an add-on that has no chart. It does what a release would: it waits for the roles and the
// cluster, and creates the namespace.
func (t Target) objectsAlone(ctx *pulumi.Context, facts addon.Cluster, r *addon.Resolved, after []pulumi.Resource) ([]pulumi.Resource, error) {
	name := urns.ChartName(t.Name, r.Addon.InstalledName())
	var parent pulumi.ResourceState
	if err := ctx.RegisterComponentResource(urns.Chart, name, &parent, t.turn.Hold()); err != nil {
		return nil, err
	}
	prepared, err := t.Prepare(ctx, facts, r)
	if err != nil {
		return nil, err
	}
	namespace, err := object.Keep(ctx, name+"/namespace", namespaceObject(r.Addon.Namespace),
		pulumi.Parent(&parent), pulumi.Provider(t.Cluster.Provider), pulumi.DependsOn(t.Cluster.Ready))
	if err != nil {
		return nil, err
	}
	declared, err := t.objects(ctx, r, &parent, slices.Concat(after, prepared, []pulumi.Resource{namespace}))
	if err != nil {
		return nil, err
	}
	component.Finish(ctx, &parent, pulumi.Map{})
	return declared, nil
}

// httpsLogin returns nil for a public repository, and for a registry, whose login is in a file.
func (t Target) httpsLogin(repo string) (username, password pulumi.StringInput) {
	name, login := t.Logins.For(repo)
	if name == "" || chartrepo.IsOCI(repo) {
		return nil, nil
	}
	return t.Late.Text(login.Username), t.Late.Text(login.Password)
}

func (t Target) release(ctx *pulumi.Context, facts addon.Cluster, r *addon.Resolved, chart *helm.Release, after []pulumi.Resource) (pulumi.Resource, error) {
	prepared, err := t.Prepare(ctx, facts, r)
	if err != nil {
		return nil, err
	}
	return chart.Install(ctx, slices.Concat(after, prepared, t.Cluster.Ready)...)
}

// objects annotates each object with a value that is unknown in a preview while one of its releases has yet to change.
// Otherwise the provider tries the object against the old CRD and webhook, and fails the preview of a sound update.
func (t Target) objects(ctx *pulumi.Context, r *addon.Resolved, parent pulumi.Resource, after []pulumi.Resource) ([]pulumi.Resource, error) {
	var statuses pulumi.Array
	for _, release := range after {
		if installed, ok := release.(*helm.Installed); ok {
			statuses = append(statuses, installed.Status)
		}
	}
	owner := pending.While(ctx.Context(), statuses.ToArrayOutput(), r.Addon.InstalledName())
	annotated := tree.Nest("metadata.annotations", addon.Values{gitops.AddonLabel: owner})
	var declared []pulumi.Resource
	for _, lasting := range []bool{true, false} { // Namespaces and CRDs come before what may need them.
		declare, needs := object.New, slices.Concat(after, declared)
		if lasting {
			declare = object.Keep
		}
		for _, o := range r.Objects {
			if addon.Outlives(o) != lasting {
				continue
			}
			name := urns.ObjectName(urns.ChartName(t.Name, r.Addon.InstalledName()), addon.ObjectID(o))
			inputs := tree.Merge(t.Late.Fill(o), annotated)
			if ctx.DryRun() && t.Account.Imports()[name] != "" { // Its old owner still holds its fields.
				inputs = tree.Merge(inputs, tree.Nest("metadata.annotations", addon.Values{gitops.AddonLabel: pulumi.UnsafeUnknownOutput(nil)}))
			}
			one, err := declare(ctx, name, inputs,
				pulumi.Parent(parent), pulumi.Provider(t.Cluster.Provider), pulumi.DependsOn(needs), t.TakeOver(name, o), accounted.Import(ctx, name))
			if err != nil {
				return nil, err
			}
			declared = append(declared, one)
		}
	}
	return declared, nil
}
