package chartdir

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/keelson-platform/keelson/internal/base/chartrepo"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/client/images"
)

// Version is one version of a chart in a repository.
type Version struct {
	// Name is the version as a stack file has it, such as v1.2.3+a.
	Name string
	// KubeVersion returns what Chart.yaml has under that key. In a registry, the first call downloads the chart.
	KubeVersion func() (string, error)

	chart string
	// lazy is true if KubeVersion costs a download.
	lazy bool
}

// Versions lists the versions of a chart that are newer than ref.Version, or all if that is empty, the newest first.
// Pre-releases are left out unless ref.Version is one. It signs in as Pull does. The context must outlive the result.
func Versions(ctx context.Context, ref Ref) ([]Version, error) {
	repo, err := parseRepo(ref.Repo)
	if err != nil {
		return nil, err
	}
	list := versionsInIndex
	if repo.Scheme == "oci" {
		list = versionsInRegistry
	}
	web := newFetcher(repo)
	versions, err := list(ctx, web, repo, ref)
	denied := isDenied(err)
	if denied && chartrepo.IsECR(repo.String()) {
		web.login = &authn.Basic{}
		if *web.login, err = images.ECRLogin(ctx, repo.Host); err == nil {
			versions, err = list(ctx, web, repo, ref)
			denied = isDenied(err)
		}
	}
	if denied && repo.Scheme == "oci" {
		if web.login = helmLogin(ctx, repo.Host); web.login != nil {
			versions, err = list(ctx, web, repo, ref)
			denied = isDenied(err)
		}
	}
	if denied {
		versions, err = versionsWithHelm(ctx, repo, ref, err)
	}
	if err != nil {
		return nil, fmt.Errorf("list the versions of %s in %s: %w", ref.Name, ref.Repo, err)
	}
	versions = slices.DeleteFunc(versions, func(v Version) bool { return !follows(v.Name, ref.Version) })
	// A registry may have a version both with and without a leading v. Then only the spelling of ref.Version stays.
	listed := map[string]bool{}
	for _, v := range versions {
		listed[v.Name] = true
	}
	versions = slices.DeleteFunc(versions, func(v Version) bool {
		return strings.HasPrefix(v.Name, "v") != strings.HasPrefix(ref.Version, "v") && listed[spellings(v.Name)[1]]
	})
	slices.SortStableFunc(versions, func(a, b Version) int { return semver.MustParse(b.Name).Compare(semver.MustParse(a.Name)) })
	return versions, nil
}

// Lookup downloads one version of a chart, whatever a folder holds. Its Name has a leading v if the chart's own does.
func Lookup(ctx context.Context, ref Ref) (Version, error) {
	archive, remove, err := Borrow(ctx, ref, nil)
	if err != nil {
		return Version{}, err
	}
	defer remove()
	chart, err := openChart(archive, true)
	if err != nil {
		return Version{}, err
	}
	return knownVersion(chart.Name, chart.Version, chart.KubeVersion), nil
}

// follows reports whether a version is an exact one that may be offered to those who have another, or none.
func follows(version, current string) bool {
	offered, err := semver.NewVersion(version)
	if err != nil || !formats.Version.Matches(version) || isPreRelease(version) && !isPreRelease(current) {
		return false
	}
	have, err := semver.NewVersion(current)
	return err != nil || offered.GreaterThan(have)
}

func isPreRelease(version string) bool {
	parsed, err := semver.NewVersion(version)
	return err == nil && parsed.Prerelease() != ""
}

func knownVersion(chart, version, kubeVersion string) Version {
	return Version{Name: version, chart: chart, KubeVersion: func() (string, error) { return kubeVersion, nil }}
}

func versionsInIndex(ctx context.Context, web *fetcher, repo *url.URL, ref Ref) (versions []Version, err error) {
	text, err := web.get(ctx, repo.JoinPath("index.yaml"))
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(text, ref.Name)
	for _, entry := range entries {
		versions = append(versions, knownVersion(ref.Name, entry.Version, entry.KubeVersion))
	}
	return versions, err
}

func versionsInRegistry(ctx context.Context, web *fetcher, repo *url.URL, ref Ref) (versions []Version, err error) {
	location, err := tagAt(repo.Host, repo.Path+"/"+ref.Name)
	if err != nil {
		return nil, fmt.Errorf("read the chart's address: %w", err)
	}
	listing, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	tags, err := remote.List(location.Repository, remote.WithContext(listing), remote.WithTransport(web), remote.WithAuth(web.loginFor(repo.Host)))
	if statusOf(err) == http.StatusNotFound {
		return nil, errors.New("the registry has no such chart: check the address")
	}
	for _, tag := range tags {
		one := Ref{Repo: ref.Repo, Name: ref.Name, Version: strings.ReplaceAll(tag, "_", "+")}
		versions = append(versions, Version{Name: one.Version, chart: ref.Name, lazy: true, KubeVersion: sync.OnceValues(func() (string, error) {
			archive, err := pullOCI(ctx, web, repo, one)
			if err != nil {
				return "", fmt.Errorf("read %s %s in %s: %w", one.Name, one.Version, one.Repo, err)
			}
			meta, err := metadataOf(archive)
			return meta.KubeVersion, err
		})})
	}
	return versions, err
}
