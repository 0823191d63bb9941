package diff

import (
	"strings"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// giveManifests gives clusters the objects of one rendering. They share those that do not name a cluster.
func (s Side) giveManifests(keys []string, rendered things) {
	named, nameless := map[Subject]bool{}, s.renamer(chartdir.AnyCluster, "")
	for subject, o := range rendered {
		named[subject] = changedBy(o, nameless)
	}
	for _, key := range keys {
		own := s.renamer(chartdir.AnyCluster, s.names[key])
		for subject, o := range rendered {
			if named[subject] {
				o = replaceIn(o, own)
			}
			subject.Name = own.Replace(subject.Name)
			s.clusters[key][subject] = o
		}
	}
}

// sameInput spares most add-ons the encoding of their values.
func sameInput(base, head Side, key, addon string) bool {
	values := Subject{Kind: Values, Addon: addon}
	return base.names[key] == head.names[key] && base.release(key, addon) == head.release(key, addon) &&
		tree.Equal(base.clusters[key][values], head.clusters[key][values])
}

func (s Side) rendering(key, addon string) chartdir.Rendering {
	r, values := s.release(key, addon), s.clusters[key][Subject{Kind: Values, Addon: addon}]
	if r.Chart == "" {
		return chartdir.Rendering{}
	}
	if name := s.names[key]; name != "" {
		values = replaceIn(values, s.renamer(name, chartdir.AnyCluster))
	}
	r.Values, _ = tree.JSON(values) // they were decoded from it
	return r
}

// release returns a rendering without its values.
func (s Side) release(key, addon string) chartdir.Rendering {
	has := s.clusters[key]
	release := has[Subject{Kind: Addon, Addon: addon}]
	return chartdir.Rendering{
		Release: addon, Chart: tree.Get[string](release, "chart"), Version: tree.Get[string](release, "version"),
		Namespace: tree.Get[string](release, "namespace"), Dir: s.dirs[tree.Get[string](release, "path")],
		Kubernetes: tree.Get[string](has[Subject{Kind: Cluster}], "version"), APIs: s.apis[key],
	}
}

// renamer puts one cluster's name for another's, and so for the names in AWS that end in a hash of it. Otherwise Karpenter
// and Velero would be rendered for each cluster.
func (s Side) renamer(from, to string) *strings.Replacer {
	return strings.NewReplacer(
		s.account.BackupBucket(from), s.account.BackupBucket(to), names.InterruptionQueue(from), names.InterruptionQueue(to), from, to)
}
