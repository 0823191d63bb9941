package chartdir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/helmcli"
)

// pullWithHelm downloads from a private repository with the credentials that the user gave to helm.
func pullWithHelm(ctx context.Context, repo *url.URL, ref Ref, denied error) ([]byte, error) {
	login := "helm repo add NAME " + repo.String() + " --username USER"
	if repo.Scheme == "oci" {
		login = "helm registry login " + repo.Host
	}
	helm, err := helmcli.Find("")
	if err != nil {
		return nil, fmt.Errorf("%w: check the address; if the repository is private, install helm and run `%s`", denied, login)
	}
	archive, err := helmPull(ctx, helm, repo, ref)
	if err != nil {
		return nil, fmt.Errorf("%w, and %w: check the address; if the repository is private, run `%s`", denied, err, login)
	}
	return archive, nil
}

func helmPull(ctx context.Context, helm helmcli.Helm, repo *url.URL, ref Ref) ([]byte, error) {
	source := repo.String()
	if repo.Scheme != "oci" {
		// Helm uses a classic repository's credentials only when it is called by its local name.
		var err error
		if source, err = helmRepoName(ctx, helm, source); err != nil {
			return nil, err
		}
		if _, err := helm.Run(ctx, "repo", "update", "--", source); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "keelson-pull-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := helm.Run(ctx, "pull", "--version", ref.Version, "--destination", dir, "--", source+"/"+ref.Name); err != nil {
		return nil, err
	}
	written, err := os.ReadDir(dir)
	if err != nil || len(written) != 1 {
		return nil, errors.New("helm wrote no single archive")
	}
	return os.ReadFile(filepath.Join(dir, written[0].Name()))
}

func helmRepoName(ctx context.Context, helm helmcli.Helm, address string) (string, error) {
	// Some versions of helm fail when the list is empty, which comes to the same here.
	list, _ := helm.Run(ctx, "repo", "list", "--output", "json")
	var repos []struct{ Name, URL string }
	if json.Unmarshal(list, &repos) == nil {
		for _, r := range repos {
			if strings.TrimRight(r.URL, "/") == address {
				return r.Name, nil
			}
		}
	}
	return "", errors.New("helm does not know the repository")
}
