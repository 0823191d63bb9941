package chartcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/stacks"
)

// Description is what the entry of a chart of one's own has to say, going by what the chart renders.
type Description struct {
	Provides, Needs []string
	CRDSwitch       string
	DisposableCRDs  bool
	// ServiceAccounts are those that its pods run as, in its namespace.
	ServiceAccounts []string
	TolerationsAt   []string
	// Tolerations are the chart's own at those paths. They have to be repeated in the values, since Helm merges no lists.
	Tolerations addon.Values
	ProxyAt     []addon.Outbound
	// Notes say what the entry cannot settle.
	Notes []string
}

// Describe renders one add-on, whose entry says no more than where its chart is and which values it gets, for each of
// its clusters. If the values keep the chart from rendering, it returns that problem.
func Describe(ctx context.Context, stack *stacks.Stack, catalogue []*addon.Addon, charts, name string) (Description, []stacks.Problem, error) {
	var d Description
	var present, taken []string
	renderer := newRenderer(charts)
	renderer.skipImages = true
	releases := releasesOf(stack, catalogue, renderer, []string{name})
	for _, r := range releases {
		out, rendered := r.describeCRDs(ctx, &d)
		if r.skipped != nil {
			return d, nil, fmt.Errorf("render the chart: %w", r.skipped)
		}
		if !rendered {
			continue
		}
		d.Provides = append(d.Provides, out.Kinds...)
		taken = append(taken, slices.DeleteFunc(slices.Clone(out.Kinds), func(kind string) bool { return !r.providedByOthers(kind) })...)
		present = append(present, r.describeNeeds(out, catalogue, &d)...)
		for _, a := range out.Accounts {
			if !a.OfHook && a.Namespace == r.Addon.Namespace && a.Name != "default" {
				d.ServiceAccounts = append(d.ServiceAccounts, a.Name)
			}
		}
		r.describeNamespaces(out, &d)
		r.describeTolerations(ctx, out, &d)
		r.describeProxy(ctx, out, &d)
	}
	if len(taken) > 0 {
		d.Notes = append(d.Notes, "The chart also holds CRDs that another add-on provides: "+few(sortedSet(taken))+". Switch them off in its values, if it has a way.")
	}
	for _, r := range releases { // All clusters share the entry, so it can wait only for what they all have.
		present = slices.DeleteFunc(present, func(name string) bool { return !r.alongside(name) })
	}
	d.Provides, d.Needs = without(sortedSet(d.Provides), taken), sortedSet(append(d.Needs, present...))
	d.ServiceAccounts, d.Notes = sortedSet(d.ServiceAccounts), sortedSet(d.Notes)
	return d, problemsOf(stack, releases), nil
}

// describeCRDs returns what the chart renders with its CRDs on. A switch is needed where the chart leaves them out by
// default, or where Helm would delete them with the release.
func (r *release) describeCRDs(ctx context.Context, d *Description) (out output, rendered bool) {
	if r.skipped != nil {
		return out, false
	}
	out, err := r.renderWith(ctx, "", false, false)
	held, heldErr := r.renderWith(ctx, "", false, true)
	if err := cmp.Or(err, heldErr); err != nil {
		r.reportFailure(err)
		return out, false
	}
	if len(out.Kinds) == 0 {
		path := r.findSwitch(ctx, true, func(on output) bool {
			return len(on.Kinds) > 0 && !slices.ContainsFunc(on.Kinds, r.providedByOthers)
		})
		if path == "" || tree.Get[any](r.RawValues, strings.Split(path, ".")...) == false { // which the user has asked for
			return out, true
		}
		d.CRDSwitch = path
		if out, err = r.renderWith(ctx, path, true, false); err != nil {
			r.reportFailure(err)
		}
		return out, err == nil
	}
	if len(held.Unkept) > 0 {
		d.CRDSwitch = r.findSwitch(ctx, false, func(off output) bool { return len(off.Unkept) == 0 })
		d.DisposableCRDs = d.DisposableCRDs || d.CRDSwitch == "" && r.byHelm
	}
	return out, true
}

// describeNeeds adds the catalogue's add-ons that the cluster lacks for the chart's objects. It returns those that the
// chart should wait for if they are there.
func (r *release) describeNeeds(out output, catalogue []*addon.Addon, d *Description) (present []string) {
	installed := Installed(r.cluster)
	for _, object := range out.objects {
		kind := addon.KindOf(object)
		if kind.Name == "Ingress" || kind.Name == "Service" && tree.Get[string](object, "spec", "type") == "LoadBalancer" {
			present = append(present, catalog.AWSLoadBalancerController.Name)
		}
		// A webhook for another add-on's kinds shows a controller whose CRDs are in a chart of their own.
		for _, group := range guardedGroups(object) {
			present = append(present, providers(installed, func(k addon.Kind) bool { return k.Group == group })...)
		}
		if kind.BuiltIn() || slices.Contains(out.Kinds, kind.String()) {
			continue
		}
		same := func(k addon.Kind) bool { return k.String() == kind.String() }
		if names := providers(installed, same); len(names) > 0 {
			present = append(present, names...)
		} else if names := providers(catalogue, same); len(names) > 0 {
			d.Needs = append(d.Needs, names[0])
		} else {
			d.Notes = append(d.Notes, fmt.Sprintf("The chart renders a %s, which no add-on provides. Add the chart that holds its CRD, and list it under needs.", kind))
		}
	}
	return present
}

// Installed returns a cluster's add-ons, with those that Auto Mode takes the place of.
func Installed(c *stacks.Cluster) []*addon.Addon {
	return slices.Concat(c.Helm.Cluster.Earlier, c.Helm.Cluster.Addons, c.Helm.Cluster.Later)
}

func (r *release) alongside(name string) bool {
	return slices.ContainsFunc(Installed(r.cluster), func(a *addon.Addon) bool { return a.Name == name })
}

func providers(addons []*addon.Addon, wanted func(addon.Kind) bool) (names []string) {
	for _, a := range addons {
		if slices.ContainsFunc(a.Provides, wanted) {
			names = append(names, a.Name)
		}
	}
	return names
}

// guardedGroups returns the API groups that a webhook configuration names.
func guardedGroups(object addon.Object) (groups []string) {
	for _, webhook := range tree.Get[[]any](object, "webhooks") {
		for _, rule := range tree.Get[[]any](webhook, "rules") {
			for _, group := range tree.Get[[]any](rule, "apiGroups") {
				groups = append(groups, tree.Get[string](group))
			}
		}
	}
	return groups
}

// describeNamespaces notes the namespaces that the chart puts objects in, and that nothing is known to create.
func (r *release) describeNamespaces(out output, d *Description) {
	known := []string{"", "default", "kube-system", "kube-public"}
	for _, other := range r.cluster.Addons() {
		known = append(known, other.Addon.Namespace)
	}
	var used []string
	for _, object := range out.objects {
		used = append(used, tree.Get[string](object, "metadata", "namespace"))
		if addon.KindOf(object).String() == "Namespace." {
			known = append(known, tree.Get[string](object, "metadata", "name"))
		}
	}
	for _, namespace := range without(used, known) {
		d.Notes = append(d.Notes, fmt.Sprintf("The chart puts objects in the namespace %s, which no add-on creates. If it belongs there, give its entry namespace: %[1]s.", r.withoutSecrets(namespace)))
	}
}
