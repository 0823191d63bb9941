package chartcheck

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

var (
	tolerationsKey = regexp.MustCompile(`^tolerations$`)
	variablesKey   = regexp.MustCompile(`^(env|(extra|additional)Env)(s|Vars|ironmentVars)?$`)
)

// describeTolerations finds the values that reach the pods which stay off the nodes for add-ons.
func (r *release) describeTolerations(ctx context.Context, out output, d *Description) {
	if len(r.cluster.Helm.Cluster.Tolerations) == 0 || len(out.Repelled) == 0 || d.TolerationsAt != nil {
		return
	}
	candidates := slices.DeleteFunc(append(r.chart.PathsOf(tolerationsKey), "tolerations"), func(path string) bool {
		list, isList := r.valueAt(path).([]any)
		return slices.ContainsFunc(list, toleratesAddonNodes) || !isList && r.valueAt(path) != nil
	})
	d.TolerationsAt = r.probe(ctx, candidates, func(_, mark string) any { return []any{addon.Values{"key": mark, "operator": "Exists"}} })
	for _, path := range d.TolerationsAt {
		if own := tree.Get[[]any](r.valueAt(path)); len(own) > 0 && tree.Get[any](r.RawValues, strings.Split(path, ".")...) == nil {
			d.Tolerations = tree.Merge(d.Tolerations, tree.Nest(path, own))
		}
	}
}

// describeProxy finds the values that hold the pods' environment variables.
func (r *release) describeProxy(ctx context.Context, out output, d *Description) {
	proxy := r.cluster.Helm.Cluster.Proxy
	if len(out.Accounts) == 0 || d.ProxyAt != nil {
		return
	}
	if proxy.CA != "" {
		d.Notes = append(d.Notes, "Its pods trust keelson:proxy.ca only once proxyAt names their annotations, volumes and mounts.")
	}
	if proxy.URL == "" {
		return
	}
	isMap := func(path string) bool { return tree.Get[addon.Values](r.valueAt(path)) != nil }
	// A list that has items would lose them, and a text is no place for variables.
	candidates := slices.DeleteFunc(r.chart.PathsOf(variablesKey), func(path string) bool {
		list, isList := r.chart.Default(strings.Split(path, ".")...).([]any)
		return len(list) > 0 || !isList && !isMap(path) && r.valueAt(path) != nil
	})
	found := r.probe(ctx, candidates, func(path, mark string) any {
		if isMap(path) {
			return addon.Values{mark: "set"}
		}
		return []any{addon.Values{"name": mark, "value": "set"}}
	})
	for _, path := range found {
		if isMap(path) {
			d.ProxyAt = append(d.ProxyAt, addon.Outbound{EnvMap: path})
		} else {
			d.ProxyAt = append(d.ProxyAt, addon.Outbound{Env: path})
		}
	}
	if len(found) == 0 {
		d.Notes = append(d.Notes, "Its pods use keelson:proxy only once proxyAt says where its values take environment variables.")
	}
}

func (r *release) valueAt(dotted string) any {
	path := strings.Split(dotted, ".")
	if given := tree.Get[any](r.values, path...); given != nil {
		return given
	}
	return r.chart.Default(path...)
}

// probe renders the chart with a mark of its own at each path, and returns paths whose marks reach its workloads: those
// that reach most come first, and no workload is reached twice. It returns none if the chart refuses the marks.
func (r *release) probe(ctx context.Context, paths []string, marked func(path, mark string) any) (found []string) {
	mark := func(path string) string { return fmt.Sprintf("KEELSON_%d_PROBE", slices.Index(paths, path)) }
	values, in := r.values, r.input
	for _, path := range paths {
		values = tree.Merge(values, tree.Nest(path, marked(path, mark(path))))
	}
	var err error
	if in.Values, err = tree.JSON(values); err != nil {
		return nil
	}
	out, err := r.renderer.render(ctx, in)
	if err != nil {
		return nil
	}
	reached := map[string][]string{}
	for _, object := range out.objects {
		if _, isWorkload := podPaths[addon.KindOf(object).String()]; isWorkload && len(flawsOf(object)) == 0 {
			text := fmt.Sprint(object["spec"])
			for _, path := range sortedSet(paths) {
				if strings.Contains(text, mark(path)) {
					reached[path] = append(reached[path], addon.ObjectID(object))
				}
			}
		}
	}
	var covered []string
	for _, path := range slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return len(reached[b]) - len(reached[a]) }) {
		if fresh := without(reached[path], covered); len(fresh) > 0 && len(fresh) == len(reached[path]) {
			found, covered = append(found, path), append(covered, fresh...)
		}
	}
	return sortedSet(found)
}
