package flux

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

const sourceAPI = "source.toolkit.fluxcd.io/v1"

var (
	privateECR = regexp.MustCompile(`^oci://[0-9]{12}\.dkr\.ecr(-fips)?\.[-a-z0-9]+\.amazonaws\.com(\.cn)?(/|$)`)
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
	commitHash = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	versionTag = regexp.MustCompile(`^(.+@)?v?[0-9]+\.[0-9]+\.[0-9]+([-+][\w.+-]+)?$`)
)

// chartRepository returns the source of every chart in a repository. An OCIRepository would hold the chart's version
// too, and so upgrade a release before the HelmReleases that it depends on have been told to.
func chartRepository(url string) addon.Object {
	spec := addon.Values{"url": url}
	if strings.HasPrefix(url, "oci://") {
		spec["type"] = "oci"
	} else {
		spec["interval"] = "10m"
	}
	if privateECR.MatchString(url) {
		spec["provider"] = "aws"
	}
	_, address, _ := strings.Cut(url, "://")
	readable := fmt.Sprintf("%.50s", notInName.ReplaceAllString(strings.ToLower(address), "-"))
	return object(sourceAPI, "HelmRepository", strings.Trim(readable, "-")+"-"+shortHash(url), spec)
}

func (c Cluster) gitRepository() addon.Object {
	spec := addon.Values{"url": gitURL(c.Repo), "ref": gitRef(c.Revision), "interval": "1m"}
	if c.Secret != "" {
		spec["secretRef"] = addon.Values{"name": c.Secret}
	}
	return object(sourceAPI, "GitRepository", ownName, spec)
}

// gitURL rewrites USER@HOST:PATH, which Flux refuses.
func gitURL(repo string) string {
	if parsed, _ := formats.ParseRepo(repo); parsed.Short {
		// That form's path is sent as it is written, and a URL's is decoded first.
		return "ssh://" + parsed.User + "@" + parsed.Host + "/" + strings.ReplaceAll(strings.TrimPrefix(parsed.Path, "/"), "%", "%25")
	}
	return repo
}

// gitRef goes by the revision's form: Flux must be told which kind of reference it is, and does not try one after another.
func gitRef(revision string) addon.Values {
	field := "branch"
	switch {
	case strings.HasPrefix(revision, "refs/"):
		field = "name"
	case commitHash.MatchString(revision):
		field = "commit"
	case versionTag.MatchString(revision):
		field = "tag"
	}
	return addon.Values{field: revision}
}

// reference points at an object in the same namespace.
func reference(to addon.Object) addon.Values {
	return addon.Values{"kind": to["kind"], "name": tree.Get[string](to, "metadata", "name")}
}

func shortHash(s string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(s))) }
