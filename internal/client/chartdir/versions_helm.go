package chartdir

import (
	"context"
	"net/url"
	"os"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/keelson-platform/keelson/internal/client/helmcli"
)

// helmLogin returns what `helm registry login` has stored for a host, or nil. Helm itself cannot list a registry's tags,
// and its search for a range of versions skips those that start with a v.
func helmLogin(ctx context.Context, host string) *authn.Basic {
	helm, err := helmcli.Find("")
	if err != nil {
		return nil
	}
	path, _ := helm.Run(ctx, "env", "HELM_REGISTRY_CONFIG") // Without a path, there is no file either.
	file, err := os.Open(strings.TrimSpace(string(path)))
	if err != nil {
		return nil
	}
	defer file.Close()
	logins, err := config.LoadFromReader(file)
	if err != nil {
		return nil
	}
	if login, err := logins.GetAuthConfig(host); err == nil && login.Password != "" {
		return &authn.Basic{Username: login.Username, Password: login.Password}
	}
	return nil
}

// versionsWithHelm asks helm, which has the login, for one version below the other.
// Without a version to stop at, it asks only for the newest.
func versionsWithHelm(ctx context.Context, repo *url.URL, ref Ref, denied error) (versions []Version, err error) {
	lowest := ">=0.0.0"
	if isPreRelease(ref.Version) {
		lowest += "-0"
	}
	for wanted := lowest; len(versions) < maxDownloads; {
		archive, err := pullWithHelm(ctx, repo, Ref{Repo: ref.Repo, Name: ref.Name, Version: wanted}, denied)
		if err != nil && len(versions) > 0 { // Helm also fails when no version is left.
			return versions, ctx.Err()
		} else if err != nil {
			return nil, err
		}
		meta, err := metadataOf(archive)
		if err != nil {
			return nil, err
		}
		versions = append(versions, knownVersion(ref.Name, meta.Version, meta.KubeVersion))
		if ref.Version == "" || !follows(meta.Version, ref.Version) {
			break
		}
		wanted = lowest + ", <" + meta.Version
	}
	return versions, nil
}
