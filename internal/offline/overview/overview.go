// Package overview compares the versions that the stack files give their clusters.
package overview

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/stacks"
)

// Fleet is the clusters of several stacks.
type Fleet struct {
	Clusters []Cluster `json:"clusters"`
	Unread   []Unread  `json:"unread"`
}

// Unread is a stack whose file is not in order.
type Unread struct {
	Stack string `json:"stack"`
	Error string `json:"error"`
}

// Cluster is the versions of one cluster.
type Cluster struct {
	Stack string `json:"stack"`
	Key   string `json:"cluster"`
	// Kubernetes is empty for an existing cluster whose version the file does not give.
	Kubernetes Version `json:"kubernetes"`
	Support    Support `json:"support"`
	// Addons holds the charts' versions, and EKSAddons those of the EKS add-ons that are pinned.
	Addons    map[string]*Version `json:"addons"`
	EKSAddons map[string]*Version `json:"eksAddons"`
}

// Version is what a cluster has of one thing.
type Version struct {
	Version string `json:"version,omitempty"`
	// Differs is true unless this is the version that most clusters have. Of equally common ones, that is the newest.
	Differs bool `json:"differs,omitempty"`
}

// Support is how EKS supports a Kubernetes version.
type Support struct {
	// State is standard, extended, ended or unknown, and Until the day on which that state ends.
	State string `json:"state"`
	Until string `json:"until,omitempty"`
	// Due is true once standard support has ended, or ends within noticeDays.
	Due bool `json:"due,omitempty"`
}

const noticeDays = 90

// Of compares the clusters of stacks that are in order, and judges their support on a day.
func Of(all []*stacks.Stack, today time.Time) Fleet {
	fleet := Fleet{Clusters: []Cluster{}}
	for _, stack := range all {
		for _, c := range stack.Clusters {
			fleet.Clusters = append(fleet.Clusters, describe(stack.Name, c, today))
		}
	}
	for _, r := range fleet.rows() {
		var versions []*Version
		for i := range fleet.Clusters {
			if v := r.of(&fleet.Clusters[i]); v != nil && v.Version != "" {
				versions = append(versions, v)
			}
		}
		markDifferences(versions)
	}
	return fleet
}

func describe(stack string, c *stacks.Cluster, today time.Time) Cluster {
	described := Cluster{
		Stack: stack, Key: c.FileKey, Kubernetes: Version{Version: c.Version}, Support: supportOf(c.Version, today),
		Addons: map[string]*Version{}, EKSAddons: map[string]*Version{},
	}
	for _, r := range c.Addons() {
		described.Addons[r.Addon.Name] = &Version{Version: r.Chart.Version}
	}
	for name, pinned := range c.EKSAddons {
		described.EKSAddons[name] = &Version{Version: pinned}
	}
	return described
}

func supportOf(text string, today time.Time) Support {
	version, ok := eksversion.Parse(text)
	if !ok {
		return Support{State: "unknown"}
	}
	switch support, ends := version.SupportOn(today); support {
	case eksversion.Standard:
		soon, _ := version.SupportOn(today.AddDate(0, 0, noticeDays))
		return Support{State: "standard", Until: version.StandardEnds(), Due: soon != eksversion.Standard}
	case eksversion.Extended:
		return Support{State: "extended", Until: ends, Due: true}
	case eksversion.Ended:
		return Support{State: "ended", Due: true}
	case eksversion.Unknown:
	}
	return Support{State: "unknown"}
}

// row is one thing that clusters have a version of. Its function returns nil for a cluster that lacks it.
type row struct {
	name string
	of   func(*Cluster) *Version
}

// rows starts with Kubernetes.
func (f Fleet) rows() []row {
	addons, eksAddons := map[string]*Version{}, map[string]*Version{}
	for _, c := range f.Clusters {
		maps.Copy(addons, c.Addons)
		maps.Copy(eksAddons, c.EKSAddons)
	}
	rows := []row{{"Kubernetes", func(c *Cluster) *Version { return &c.Kubernetes }}}
	for _, name := range slices.Sorted(maps.Keys(addons)) {
		rows = append(rows, row{name, func(c *Cluster) *Version { return c.Addons[name] }})
	}
	for _, name := range slices.Sorted(maps.Keys(eksAddons)) {
		rows = append(rows, row{name + " (EKS, pinned)", func(c *Cluster) *Version { return c.EKSAddons[name] }})
	}
	return rows
}

func markDifferences(versions []*Version) {
	if len(versions) == 0 {
		return
	}
	counts := map[string]int{}
	for _, v := range versions {
		counts[strings.TrimPrefix(v.Version, "v")]++ // Both spellings name the same chart.
	}
	usual := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[a]-counts[b], byAge(a, b)) })
	for _, v := range versions {
		v.Differs = strings.TrimPrefix(v.Version, "v") != usual
	}
}

func byAge(a, b string) int {
	first, errA := semver.NewVersion(a)
	second, errB := semver.NewVersion(b)
	if errA != nil || errB != nil {
		return cmp.Compare(a, b)
	}
	return first.Compare(second)
}
