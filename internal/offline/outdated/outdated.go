// Package outdated finds newer versions of the add-ons' charts, and writes them into a stack file.
package outdated

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// Row is one key of a stack file that decides a chart's version, whether or not the file has it, with the clusters that
// it holds for. One version must suit them all.
type Row struct {
	Stack    string   `json:"stack"`
	Addon    string   `json:"addon"`
	Key      string   `json:"key"`
	Clusters []string `json:"clusters"`
	// Kubernetes holds the clusters' versions, as far as the stack file has them.
	Kubernetes []string `json:"kubernetes,omitempty"`
	Current    string   `json:"current"`
	// Newest is the version on offer. It is empty if there is no other than Current.
	Newest string `json:"newest,omitempty"`
	// Suitable is the version to write. It is empty if none that is on offer can be installed.
	Suitable string   `json:"suitable,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	// Error says why the row could not be settled.
	Error string `json:"error,omitempty"`

	// path leads to Key.
	path     []string
	selected addon.Selection
	// leaders is set for a chart that holds the CRDs of another, and is released in step with it. It holds the rows of
	// that chart on the same clusters.
	leaders []*Row
}

func (r *Row) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// rowsOf returns a row for each version in a stack, sorted by add-on.
func rowsOf(stack *stacks.Stack) (rows []*Row) {
	byKey := map[string]*Row{}
	for _, c := range stack.Clusters {
		for _, r := range c.Addons() {
			if !r.HasChart() {
				continue
			}
			path := placeOf(stack, c, r.Addon.Name)
			key := stackfile.KeyAt(stack, path...).Key()
			row := byKey[key]
			if row == nil {
				row = &Row{Stack: stack.Name, Addon: r.Addon.Name, Key: key, Current: r.Chart.Version, path: path, selected: r.Selection}
				byKey[key], rows = row, append(rows, row)
			}
			row.Clusters = append(row.Clusters, c.FileKey)
			if c.Version != "" && !slices.Contains(row.Kubernetes, c.Version) {
				row.Kubernetes = append(row.Kubernetes, c.Version)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return strings.Compare(a.Addon, b.Addon) })
	for _, row := range rows {
		slices.Sort(row.Kubernetes)
		for _, other := range rows {
			if row.holdsCRDsOf(other) {
				row.leaders = append(row.leaders, other)
			}
		}
	}
	return rows
}

// placeOf returns the path at which a version takes effect on a cluster. That is keelson:addons, unless the cluster has a
// version or a chart of its own, or an entry there would give the add-on to the other clusters.
func placeOf(stack *stacks.Stack, c *stacks.Cluster, name string) []string {
	own := stackfile.KeyAt(stack, "clusters", c.FileKey, "addons", name)
	differs := slices.ContainsFunc([]string{"version", "repo", "chart", "path"}, func(key string) bool { return own.At(key).IsSet() })
	if differs || !stackfile.KeyAt(stack, "addons", name).Exists() {
		return []string{"clusters", c.FileKey, "addons", name, "version"}
	}
	return []string{"addons", name, "version"}
}

// holdsCRDsOf recognises pairs such as karpenter-crd and karpenter by their names, and by having one source and version.
func (r *Row) holdsCRDsOf(other *Row) bool {
	name, main := r.selected.Chart.Name, other.selected.Chart.Name
	return (name == main+"-crd" || name == main+"-crds") && r.selected.Origin != "" && r.selected.Origin == other.selected.Origin &&
		r.Current == other.Current && slices.ContainsFunc(r.Clusters, func(key string) bool { return slices.Contains(other.Clusters, key) })
}

// ParseAddons reads add-ons' names, each of which may end in @VERSION. It returns the versions by name.
func ParseAddons(given []string) (map[string]string, error) {
	addons := map[string]string{}
	for _, text := range given {
		name, version, pinned := strings.Cut(text, "@")
		if _, err := semver.NewVersion(version); pinned && (err != nil || !formats.Version.Matches(version)) {
			return nil, fmt.Errorf("%q has no exact version: write it like %s@1.2.3", text, name)
		}
		if _, twice := addons[name]; twice {
			return nil, fmt.Errorf("%q is named twice: keep one", name)
		}
		addons[name] = version
	}
	return addons, nil
}

// only keeps the rows of these add-ons, and of their CRDs' charts. Without any, it keeps all.
func only(rows []*Row, addons map[string]string) ([]*Row, error) {
	var known []string
	for _, row := range rows {
		known = append(known, row.Addon)
	}
	for _, name := range slices.Sorted(maps.Keys(addons)) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no cluster has a chart as the add-on %q: %s", name, stackfile.Choose(name, slices.Compact(slices.Sorted(slices.Values(known)))))
		}
	}
	named := func(row *Row) bool {
		_, found := addons[row.Addon]
		return found || len(addons) == 0
	}
	for _, row := range rows {
		row.leaders = slices.DeleteFunc(row.leaders, func(leader *Row) bool { return !named(leader) })
	}
	return slices.DeleteFunc(rows, func(row *Row) bool { return !named(row) && len(row.leaders) == 0 }), nil
}

// compare orders two versions. It takes them for equal if one is no semantic version.
func compare(a, b string) int {
	first, firstErr := semver.NewVersion(a)
	second, secondErr := semver.NewVersion(b)
	if firstErr != nil || secondErr != nil {
		return 0
	}
	return first.Compare(second)
}
