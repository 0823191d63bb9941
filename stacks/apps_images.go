package stacks

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/imageref"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/images"
	"github.com/keelson-platform/keelson/internal/render/apps"
	"github.com/keelson-platform/keelson/internal/render/gitops"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

var (
	imageNameFormat  = formats.New(`\w[\w.-]*((:[0-9]+)?(/[\w.-]+)+)?`, "an image's name without a tag", "web")
	constraintFormat = formats.New(`[~^]?v?[0-9]+(\.[0-9x*]+){0,2}(-0)?`, "a range of versions", `"^1.2" or 1.2.x`)
	// fixedRevision matches what is a commit or a release's tag in all likelihood.
	fixedRevision = regexp.MustCompile(`^([0-9a-f]{40}|(.+@)?v?[0-9]+\.[0-9]+\.[0-9]+.*|refs/tags/.*)$`)
)

func (l *loader) resolveImages(a *apps.App, spec AppSpec) {
	section := l.file.At("apps", a.Name, "images")
	if a.Type == apps.Directory && len(spec.Images) > 0 {
		section.Refuse("add a kustomization.yaml, and set type: kustomize", "Argo CD cannot change a plain folder's images")
		return
	}
	written := map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(spec.Images)) {
		entry, at := spec.Images[alias], section.At(alias)
		if !checkFormat(at, alias, nameFormat) {
			continue
		}
		ref, err := imageref.Parse(entry.Image)
		if err != nil {
			at.At("image").Refuse("write it like registry.example.com/web:main", "%v", err)
			continue
		}
		image := apps.Image{Alias: alias, Ref: ref, Name: entry.Name, Values: entry.Values, Update: entry.Update}
		if a.Type == apps.Helm {
			l.checkImagePaths(a, image, at, written)
		} else if at.At("values").IsFilled() && a.Type == apps.Kustomize {
			at.At("values").Refuse("remove it: Kustomize finds an image by its name", "is for Helm charts")
		}
		checkOptional(at.At("name"), image.Name, imageNameFormat)
		checkOneWriter(a, image, at)
		if image.Update != nil {
			l.checkUpdate(a, image, at.At("update"))
		}
		a.Images = append(a.Images, image)
	}
	l.checkWriteBack(a)
}

func checkOneWriter(a *apps.App, image apps.Image, at stackfile.Cursor) {
	manifestName := func(i apps.Image) string {
		if i.Name != "" {
			return i.Name
		}
		return i.Ref.Repository
	}
	for _, other := range a.Images {
		switch mixed := (other.Update == nil) != (image.Update == nil); {
		case mixed && other.Ref.Repository == image.Ref.Repository:
			at.Refuse("give both an update, or neither", "%s is this image too, so Keelson and Image Updater would both write it", other.Alias)
		case mixed && a.Type == apps.Kustomize:
			at.Refuse("give all of this application's images an update, or none",
				"Image Updater's file replaces all of a Kustomize application's images, so this one and %s need the same writer", other.Alias)
		case a.Type == apps.Kustomize && manifestName(other) == manifestName(image):
			at.Refuse("remove one, or give each its own name", "%s replaces the same image", other.Alias)
		}
	}
}

// checkImagePaths adds the image's paths to written, which holds the alias of each path's image.
func (l *loader) checkImagePaths(a *apps.App, image apps.Image, entry stackfile.Cursor, written map[string]string) {
	paths, at := image.Values, entry.At("values")
	if image.Name != "" {
		entry.At("name").Refuse("remove it", "is for Kustomize")
	}
	switch whole := paths == (apps.ImagePaths{Reference: paths.Reference}); {
	case image.Update != nil && (!whole || paths.Reference == "") && (paths.Repository == "" || paths.Tag == "" || paths.Digest+paths.Reference != ""):
		at.Refuse("name repository and tag, or reference alone", "Image Updater writes either an image's repository and tag, or its whole reference")
	case paths.Digest+paths.Reference != "" || image.Update != nil:
	case paths.Tag == "" || image.Ref.Tag == "":
		at.Refuse("name the chart's values, as in {repository: image.repository, digest: image.digest}", "no value of the chart would get the digest")
	default:
		at.At("tag").Warn("name the chart's digest or reference value too, if it has one", "gets TAG@DIGEST, which breaks a chart that also uses it as a label")
	}
	for _, named := range [][2]string{{"repository", paths.Repository}, {"tag", paths.Tag}, {"digest", paths.Digest}, {"reference", paths.Reference}} {
		at, path := at.At(named[0]), named[1]
		if path == "" || !checkFormat(at, path, valuePathFormat) {
			continue
		}
		for other, alias := range written {
			if strings.HasPrefix(other+".", path+".") || strings.HasPrefix(path+".", other+".") {
				at.Refuse("give each a value of its own", "image %s writes %s too", alias, other)
			}
		}
		written[path] = image.Alias
		for _, p := range a.Placements {
			if keys := strings.Split(path, "."); tree.Get[any](p.Values, keys...) != nil {
				layers{l.file.At("apps", a.Name), l.file.At("clusters", p.Cluster, "apps", a.Name)}.below("values").at(keys...).
					Refuse("remove it", "image %s writes this value", image.Alias)
			}
		}
	}
}

func (l *loader) checkUpdate(a *apps.App, image apps.Image, at stackfile.Cursor) {
	update := image.Update
	oneOf(at.At("strategy"), update.Strategy, apps.Semver, apps.Newest, apps.Digest)
	checkOptional(at.At("constraint"), update.Constraint, constraintFormat)
	checkOptional(at.At("pullSecret"), update.PullSecret, formats.ObjectName)
	if _, err := regexp.Compile(update.Tags); err != nil {
		at.At("tags").Refuse("write it like ^main-[0-9a-f]+$", "%v", err)
	}
	if update.Constraint != "" && update.Strategy != apps.Semver {
		at.At("constraint").Refuse("remove it", "is for the strategy semver")
	}
	if image.Ref.Digest != "" {
		at.Refuse("remove either the image's digest or this", "an image cannot be both pinned and updated")
	}
	if a.Chart != "" {
		at.Refuse("keep the chart in Git, or a chart there that depends on it", "Image Updater commits to the application's repository, and this one is not Git")
	}
	installed, registries := l.imageUpdater()
	if !installed {
		at.Refuse("add argocd-image-updater: {} to the hub's add-ons", "the hub does not run Image Updater")
	}
	host, _, _ := strings.Cut(image.Ref.Repository, "/")
	if registries != "" && strings.Contains(host, ".dkr.ecr.") && !strings.Contains(registries, `"`+host+`"`) {
		at.Refuse("add its account and region to the registries of argocd-image-updater", "Image Updater cannot sign in to %s", host)
	}
}

// imageUpdater reports whether the hub may have the add-on and, if the hub is the stack's own, its registries as JSON.
func (l *loader) imageUpdater() (installed bool, registries string) {
	name := catalog.ArgoCDImageUpdater.Name
	if l.Spec.Hub.Joins() {
		return l.host == nil || l.hostAddon(name).at().Exists(), ""
	}
	for _, c := range l.Clusters {
		for _, r := range c.Helm.Addons {
			if r.Addon.Name == name {
				registries, _ = tree.JSON(tree.Get[any](r.Values, "config", "registries")) // resolved add-ons hold only what encodes
				return true, registries
			}
		}
	}
	return false, ""
}

// hostAddon points at an add-on of the hub that the stack joins, in that stack's file.
func (l *loader) hostAddon(name string) layers {
	return layers{l.host.file.At("addons", name), l.host.file.At("clusters", l.host.Spec.Hub.Cluster, "addons", name)}
}

func (l *loader) checkWriteBack(a *apps.App) {
	for _, p := range a.Placements {
		entry := layers{l.file.At("apps", a.Name), l.file.At("clusters", p.Cluster, "apps", a.Name)}
		switch file := apps.WriteBackFile(l.Name, a.InstalledName(), p); {
		case a.Chart != "":
		case a.Follows() && fixedRevision.MatchString(p.Revision):
			at := entry[0].At("revision")
			if entry[1].At("revision").IsSet() {
				at = entry[1].At("revision")
			}
			at.Refuse("name a branch", "Image Updater commits to the revision, and %s is a tag or a commit", p.Revision)
		case !a.Follows() && len(a.Images) > 0 && gitops.SameRepo(a.Repo, l.ownRepo):
			fromProject, _ := filepath.Rel(l.Spec.GitOps.Path, file) // it fails only for paths that are refused
			if _, err := os.Stat(filepath.Join(l.dir, fromProject)); err == nil && fromProject != "" {
				entry[0].At("images").Refuse("delete that file", "%s, which Image Updater writes, would override the pinned images", file)
			}
		}
	}
}

// checkLock reads a locked stack's digests.
func (l *loader) checkLock() {
	if !l.Spec.Images.Locked {
		return
	}
	lock, err := images.ReadLock(l.dir)
	if err != nil {
		l.file.At("images", "locked").Refuse("restore the file from Git", "%v", err)
		return
	}
	l.digests = map[string]string{}
	pinned := apps.Pinned(l.Apps)
	for _, a := range l.Apps {
		for _, image := range a.Images {
			switch ref := image.Ref; {
			case image.Update != nil || !slices.Contains(pinned, ref):
			case ref.Digest != "":
				l.digests[ref.String()] = ref.Digest
			case lock[ref.String()] != "":
				l.digests[ref.String()] = lock[ref.String()]
			default:
				l.file.At("apps", a.Name, "images", image.Alias, "image").Refuse(
					"run `keelson lock` on a stack that runs it, and commit the file", "%s has no digest for %s", images.LockFile, ref)
			}
		}
	}
}
