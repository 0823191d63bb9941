package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/offline/comment"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/internal/operate/rollout"
)

// placeRings makes the rollout a thing of the stack, and each cluster's ring one of its fields.
func (s *Side) placeRings(p *plan.Plan) {
	if p.Rollout == nil {
		return
	}
	s.rings = p.Rollout.Rings
	about := object{"soak": p.Rollout.Soak}
	for _, ring := range s.rings {
		about[fmt.Sprint("ring", ring.Number)] = ring.Picks()
	}
	s.stack[Subject{Kind: Rollout}] = about
	for key, c := range p.Clusters {
		s.clusters[key][Subject{Kind: Cluster}]["ring"] = c.Ring
	}
}

// changedRings returns the rings that have clusters among the groups, each with only those. It leaves out the hub's ring,
// since the changes do not tell which of them Argo CD needs.
func changedRings(rings []rollout.Ring, groups []Group) (changed []rollout.Ring) {
	for _, ring := range rings {
		ring.Clusters = slices.DeleteFunc(slices.Clone(ring.Clusters), func(key string) bool {
			return !slices.ContainsFunc(groups, func(g Group) bool { return slices.Contains(g.Clusters, key) })
		})
		if len(ring.Clusters) > 0 && ring.Number != rollout.HubRing {
			changed = append(changed, ring)
		}
	}
	return changed
}

func ringsSection(rings []rollout.Ring) comment.Section {
	section := comment.Section{Heading: comment.Say("In this order")}
	for _, ring := range rings {
		line := fmt.Sprintf("  %s: %s", ring, strings.Join(ring.Clusters, ", "))
		section.Entries = append(section.Entries, comment.Entry{Line: line, Class: comment.Class{Rank: 2, Name: "changes"}})
	}
	return section
}
