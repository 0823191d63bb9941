package chartcheck

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/imageref"
	"github.com/keelson-platform/keelson/stacks"
)

// Copies is what a stack's mirrors must hold.
type Copies struct {
	Charts []Copy `json:"charts"`
	Images []Copy `json:"images"`
	// Unmoved are the images that are not pulled from where the mirror would keep a copy of them.
	Unmoved []string `json:"unmoved,omitempty"`
	// NotRendered are the add-ons whose images are missing from the list.
	NotRendered []Skipped `json:"notRendered,omitempty"`
}

// Copy is one chart or image. It has no destination in a stack without a mirror.
type Copy struct {
	Source      string `json:"source"`
	Destination string `json:"destination,omitempty"`
}

var errNotRendered = errors.New("their templates fail: `keelson check` says why")

// List renders the add-ons of a stack that is in order, and returns their charts and images. It fails only when it is
// interrupted.
func List(ctx context.Context, stack *stacks.Stack, charts string) (Copies, error) {
	releases, err := examineAll(ctx, stack, nil, newRenderer(charts))
	if err != nil {
		return Copies{}, err
	}
	var copies Copies
	for _, r := range releases {
		if r.Origin != "" { // A chart in the project comes from no repository.
			copies.Charts = append(copies.Charts, r.chartCopy(stack.Spec.Charts.Mirror))
		}
		for _, image := range r.images() {
			if c, moved := imageCopy(image, stack.Spec.Images.Mirror); moved {
				copies.Images = append(copies.Images, c)
			} else {
				copies.Unmoved = append(copies.Unmoved, r.withoutSecrets(image))
			}
		}
		if r.skipped == nil && !r.rendered() {
			r.skipped = errNotRendered
		}
	}
	return Copies{sortedCopies(copies.Charts), sortedCopies(copies.Images), sortedSet(copies.Unmoved), skippedOf(releases)}, nil
}

func (r *release) chartCopy(mirror string) Copy {
	chart := "/" + r.Chart.Name + ":" + r.Chart.Version
	if mirror == "" {
		return Copy{Source: r.Origin + chart}
	}
	return Copy{r.Origin + chart, mirror + chart}
}

// imageCopy works out an image's origin from its name on the mirror, which starts with the origin's host.
func imageCopy(image, mirror string) (c Copy, moved bool) {
	if mirror == "" {
		return Copy{Source: image}, true
	}
	ref, err := imageref.Parse(image)
	origin, onMirror := strings.CutPrefix(ref.Repository, mirror+"/")
	if host, _, hasPath := strings.Cut(origin, "/"); err != nil || !onMirror || !hasPath || !strings.Contains(host, ".") {
		return Copy{}, false
	}
	source := ref
	source.Repository = origin
	if ref.Tag != "" && ref.Digest != "" { // The digest says what to copy, and the tag what to call the copy.
		source.Tag, ref.Digest = "", ""
	}
	return Copy{source.String(), ref.String()}, true
}

func sortedCopies(copies []Copy) []Copy {
	slices.SortFunc(copies, func(a, b Copy) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Destination, b.Destination))
	})
	return append([]Copy{}, slices.Compact(copies)...)
}
