package chartcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// repelled reports whether an object is a workload whose pods stay off the nodes that are kept for add-ons.
func repelled(object addon.Object) bool {
	path, isWorkload := podPaths[addon.KindOf(object).String()]
	return isWorkload && !slices.ContainsFunc(tree.Get[[]any](tree.Get[any](object, path...), "spec", "tolerations"), toleratesAddonNodes)
}

func toleratesAddonNodes(toleration any) bool {
	field := func(name string) string { return tree.Get[string](toleration, name) }
	if effect := field("effect"); effect != "" && effect != "NoSchedule" {
		return false
	}
	if field("operator") == "Exists" {
		return field("key") == "" || field("key") == names.AddonsTaint
	}
	return field("key") == names.AddonsTaint && field("value") == "true"
}

// checkTolerations warns of workloads that would stay pending.
func (r *release) checkTolerations(out output) {
	if len(out.Repelled) == 0 || !r.cluster.NeedsToleration(r.Resolved) {
		return
	}
	fix := "add the toleration to its values, or their paths to the add-on's Tolerations"
	if r.inFile {
		fix = "say where its values take tolerations, as in tolerationsAt: [tolerations], or give it Karpenter's nodes with needs: [karpenter]"
	}
	r.warn(fix, fmt.Sprintf("these have nowhere to run, since they do not tolerate %s: %s",
		names.AddonsTaint, r.withoutSecrets(strings.Join(sortedSet(out.Repelled), ", "))))
}
