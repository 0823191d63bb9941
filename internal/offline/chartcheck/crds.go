package chartcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// maxGuesses bounds the renderings that look for a chart's CRD switch.
const maxGuesses = 6

// checkCRDs compares a chart's CRDs with what its add-on says of them.
func (r *release) checkCRDs(ctx context.Context, out output) {
	var declared []string
	for _, kind := range r.Addon.Provides {
		declared = append(declared, kind.String())
	}
	// The CRDs of a kind that another add-on provides are that one's to declare.
	own := slices.DeleteFunc(sortedSet(out.Kinds), func(kind string) bool { return r.providedByOthers(kind) })
	missing, unlisted := without(declared, own), without(own, declared)
	var provides []string
	if r.inFile && len(missing)+len(unlisted) > 0 {
		provides = []string{"provides: [" + strings.Join(own, ", ") + "]"}
	}

	if r.refuseDeletableCRDs(ctx, out, provides) {
		return
	}
	if !r.inFile { // Its kinds cannot be edited in the file, and values may leave out those that nothing needs.
		if needed := slices.DeleteFunc(missing, func(kind string) bool { return !r.needed(kind) }); len(needed) > 0 {
			r.warn("restore the values or the version that render it", "the chart renders no CRD for "+strings.Join(needed, ", ")+", which the cluster's add-ons use", "values")
		}
		return
	}
	if len(missing) > 0 {
		message := "the chart renders no CRD for " + strings.Join(missing, ", ")
		if path := r.findSwitch(ctx, true, func(on output) bool { return len(without(missing, on.Kinds)) == 0 }); path != "" {
			r.warn(paste(r.switchLine(path)), message, "provides")
			return
		}
		r.warn("unless its controller creates that CRD, "+paste(provides...), message, "provides")
	} else if len(unlisted) > 0 {
		r.warn(paste(provides...), "the chart has CRDs that provides does not list, so nothing can wait for them: "+few(unlisted), "provides")
	}
	r.checkSwitch(ctx, out)
}

// refuseDeletableCRDs refuses what components/helm would in the middle of an update: a release that holds CRDs which
// would go when it does. Argo CD and Flux keep them in any case.
func (r *release) refuseDeletableCRDs(ctx context.Context, out output, provides []string) (refused bool) {
	if !r.byHelm || r.Addon.DisposableCRDs || len(out.Unkept) == 0 {
		return false
	}
	held, err := r.renderWith(ctx, r.Addon.CRDSwitch, false, true)
	if err != nil {
		r.reportFailure(err)
		return true
	}
	if len(held.Unkept) == 0 {
		return false
	}
	line := "disposableCRDs: true # accepts that, unless values can annotate them with helm.sh/resource-policy: keep"
	if path := r.findSwitch(ctx, false, func(off output) bool { return len(off.Unkept) == 0 }); path != "" {
		line = r.switchLine(path)
	}
	fix := paste(slices.Concat([]string{line}, provides)...)
	if !r.inFile {
		fix = "remove the values that render these CRDs, or correct the add-on's CRDSwitch or DisposableCRDs"
	}
	var doubt string
	if r.traits.CRDsDependOnAPIs {
		doubt = "the chart leaves out the CRDs that the cluster has"
	}
	r.fail(doubt, fix, "removing it would delete its CRDs, and every object of their kinds: "+few(sortedSet(held.Unkept)), "crdSwitch")
	return true
}

// checkSwitch warns of a crdSwitch that leaves the chart's CRDs as they are.
func (r *release) checkSwitch(ctx context.Context, out output) {
	if r.Addon.CRDSwitch == "" {
		return
	}
	fewer := func(off output) bool { return len(off.Kinds) < len(out.Kinds) }
	if off, err := r.renderWith(ctx, r.Addon.CRDSwitch, false, false); err != nil || fewer(off) {
		return
	}
	fix := "remove it"
	if path := r.findSwitch(ctx, false, func(off output) bool { return len(off.Unkept) < len(out.Unkept) && len(off.Kinds) == 0 }); path != "" {
		fix = paste(r.switchLine(path))
	}
	r.warn(fix, r.Addon.CRDSwitch+" switches none of the chart's CRDs", "crdSwitch")
}

// findSwitch returns the first of the chart's booleans that has the wanted effect on the release, or "".
func (r *release) findSwitch(ctx context.Context, value bool, wanted func(output) bool) string {
	for _, path := range r.traits.CRDSwitches[:min(maxGuesses, len(r.traits.CRDSwitches))] {
		if out, err := r.renderWith(ctx, path, value, true); err == nil && wanted(out) {
			return path
		}
	}
	return ""
}

// renderWith renders the chart with a boolean set, unless its path is empty.
func (r *release) renderWith(ctx context.Context, path string, value, skipCRDs bool) (_ output, err error) {
	in := r.input
	in.SkipCRDs = skipCRDs
	if path != "" {
		if in.Values, err = tree.JSON(tree.Merge(r.values, tree.Nest(path, value))); err != nil {
			return output{}, fmt.Errorf("encode the values: %w", err)
		}
	}
	return r.renderer.render(ctx, in)
}

func (r *release) switchLine(path string) string {
	if tree.Get[any](r.RawValues, strings.Split(path, ".")...) != nil {
		return "crdSwitch: " + path + " # and take it out of values"
	}
	return "crdSwitch: " + path
}

func (r *release) providedByOthers(kind string) bool {
	name, group, _ := strings.Cut(kind, ".")
	return slices.ContainsFunc(r.cluster.Addons(), func(other *addon.Resolved) bool {
		return other != r.Resolved && slices.ContainsFunc(other.Addon.Provides, func(k addon.Kind) bool { return k.Name == name && k.Group == group })
	})
}

// needed reports whether one of the cluster's add-ons waits for a kind, or declares an object of it.
func (r *release) needed(kind string) bool {
	return slices.ContainsFunc(r.cluster.Addons(), func(other *addon.Resolved) bool {
		return slices.ContainsFunc(other.NeedsKinds, func(k addon.Kind) bool { return k.String() == kind }) ||
			slices.ContainsFunc(other.Objects, func(o addon.Object) bool { return addon.KindOf(o).String() == kind })
	})
}

// paste returns a fix with lines for the add-on's entry.
func paste(lines ...string) string {
	return "write this in the add-on's entry:\n      " + strings.Join(lines, "\n      ")
}

func few(kinds []string) string {
	const shown = 3
	if len(kinds) <= shown {
		return strings.Join(kinds, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(kinds[:shown], ", "), len(kinds)-shown)
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}
