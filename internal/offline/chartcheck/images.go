package chartcheck

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/imageref"
	"github.com/keelson-platform/keelson/internal/base/memo"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/stacks"
)

// imageInText finds an image in a flag, a variable or a configuration file. It wants a registry's host, or the word
// image, before it. It also wants a digest or a likely tag, which tells it from a taint such as nvidia.com/gpu:NoSchedule.
var imageInText = regexp.MustCompile(`(?:(?:^|[\s="',])([a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?/[a-z0-9._/-]+` + imageVersion + `)` +
	`|(?i:image)["']?(?:=|:\s*)["']?([a-z0-9._/-]+` + imageVersion + `))`)

const imageVersion = `(?:(?::[\w.-]+)?@sha256:[0-9a-f]{64}|:(?:latest|[\w.-]*\d)[\w.-]*)`

// ImagesByCluster returns the images of the add-ons that Helm and Argo CD deliver, by the cluster's name. It renders their
// charts with the helm at a path, and names those that it cannot render. It fails only when it is interrupted.
func ImagesByCluster(ctx context.Context, stack *stacks.Stack, charts string, cache *memo.Cache, helm string) (map[string][]string, []Skipped, error) {
	renderer := newRenderer(charts)
	renderer.charts.UseHelm(helm)
	renderer.charts.UseCache(ctx, cache)
	releases, err := examineAll(ctx, stack, nil, renderer)
	releases = slices.DeleteFunc(releases, func(r *release) bool { return r.cluster.Delivery == stacks.Flux && !r.byHelm })
	images := map[string][]string{}
	for _, r := range releases {
		images[r.cluster.Name] = sortedSet(append(images[r.cluster.Name], r.images()...))
	}
	return images, skippedOf(releases), err
}

// imagesOf returns the images that objects name: those of their containers, and those that they hand to a controller.
func imagesOf(objects ...addon.Object) (images []string) {
	for _, object := range objects {
		if addon.KindOf(object).String() != "Secret." { // Nothing of a Secret may be printed.
			images = append(images, imagesIn(object, "")...)
		}
	}
	return images
}

func imagesIn(node any, key string) (images []string) {
	switch node := node.(type) {
	case map[string]any:
		for below, value := range node {
			images = append(images, imagesIn(value, below)...)
		}
	case []any:
		for _, item := range node {
			images = append(images, imagesIn(item, key)...)
		}
	case string:
		if key == "image" && isImage(node) {
			return []string{node}
		}
		if key == "image" && isImage(node+":latest") {
			return []string{node + ":latest"}
		}
		for _, match := range imageInText.FindAllStringSubmatch(node, -1) {
			if image := match[1] + match[2]; isImage(image) {
				images = append(images, image)
			}
		}
	}
	return images
}

func isImage(text string) bool {
	_, err := imageref.Parse(text)
	return err == nil && !strings.Contains(text, unknown)
}

// images returns those that the add-on's chart and objects name, or none if its chart is not rendered.
func (r *release) images() (images []string) {
	if !r.rendered() {
		return nil
	}
	if r.HasChart() {
		images = slices.Clone(r.output.Images)
	}
	for _, object := range r.Objects {
		images = append(images, imagesOf(tree.Get[addon.Object](tree.MapStrings(object, withStandIns)))...)
	}
	return sortedSet(images)
}

// rendered reports whether all of the add-on's images are known.
func (r *release) rendered() bool { return r.output != nil || !r.HasChart() }

// checkImages warns of the images that nodes would not pull from the mirror.
func (r *release) checkImages() {
	mirror := r.cluster.Helm.Cluster.ImageMirror
	if mirror == "" {
		return
	}
	elsewhere := slices.DeleteFunc(r.images(), func(image string) bool { return strings.HasPrefix(image, mirror+"/") })
	if len(elsewhere) == 0 {
		return
	}
	fix := "name their copies in its values and objects, or remove the values that name them"
	if r.inFile && r.HasChart() {
		fix = "say where its values name them, as in imagesAt: {image.repository: docker.io/library/redis}, or name their copies"
	}
	r.warn(fix, fmt.Sprintf("these images are not on the mirror: %s", r.withoutSecrets(strings.Join(elsewhere, ", "))))
}
